import { candidateCount, wantedCounts, type PerClass } from '../augmenters/lambada/counts.js';
import { InputError } from '../base/errors.js';
import type { Labelled } from '../data/example.js';
import { formatCount, LIMITS } from '../data/limits.js';
import { counted } from '../data/problems.js';
import { AUGMENTERS, countingOf } from '../spec/augmenters.js';
import type { Options } from '../spec/options.js';
import type { Choices } from '../planning/choices.js';
import type { DrawnSample } from '../planning/samples.js';

export function assertCellCount(count: number, limit: number, of: string): void {
  if (count > limit)
    throw new InputError(`${of} has ${counted(count, 'cell')}, over the limit of ${formatCount(limit)}; split it`);
}

/** Before any sample is drawn. */
export function checkGridSize({ models, augmenters }: Choices, { shots = ['all'], seeds = 1 }: Options): void {
  const cells = models.length * augmenters.length;
  assertCellCount(cells, LIMITS.sampleCells, 'Each sample of this grid');
  assertCellCount(cells * shots.length * seeds, LIMITS.gridCells, 'This grid');
}

export function checkSamples(samples: DrawnSample[], { augmenters }: Choices, options: Options): void {
  const counts = augmenters.flatMap(({ name, variant }) => {
    const perClass = (variant?.perClass ?? options.perClass) as PerClass | undefined;
    return perClass !== undefined && AUGMENTERS[name].takes?.includes('perClass')
      ? [{ recipe: countingOf(name), perClass }]
      : [];
  });
  for (const { train } of samples) {
    if (train.length > LIMITS.trainingRows) {
      const limit = formatCount(LIMITS.trainingRows);
      throw new InputError(
        `${counted(train.length, 'training row')} are over the limit of ${limit}; draw fewer with --shots`,
      );
    }
    if (train.every(({ label, spans }) => label === undefined && spans?.length === 0)) {
      throw new InputError(
        `No mention is among the ${counted(train.length, 'sentence')} of a training sample; give more rows or --shots`,
      );
    }
    for (const { recipe, perClass } of counts) {
      const count = candidateCount(wantedCounts(train as Labelled[], recipe, perClass), recipe);
      if (count === 0) throw new InputError('--per-class asks for no rows');
      if (count <= LIMITS.candidates) continue;
      throw new InputError(
        `--per-class needs ${counted(count, 'candidate')}, over the limit of ${formatCount(LIMITS.candidates)}`,
      );
    }
  }
}
