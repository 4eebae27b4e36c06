import { augmenterFor } from '../augmenters/index.js';
import { InputError } from '../base/errors.js';
import { namesIn } from '../data/example.js';
import { formatCount, LIMITS } from '../data/limits.js';
import { counted } from '../data/problems.js';
import type { Options } from '../options/index.js';
import type { TaskName } from '../spec/names.js';
import { TASKS } from '../tasks/index.js';
import { givenTo, type Choices } from './choices.js';
import type { DrawnSample } from './samples.js';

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

export function checkSamples(task: TaskName, samples: DrawnSample[], { augmenters }: Choices, options: Options): void {
  const { row, label } = TASKS[task].words;
  for (const { train: rows } of samples) {
    const limit = formatCount(LIMITS.trainingRows);
    const problems = [
      rows.length > LIMITS.trainingRows &&
        `${counted(rows.length, 'training row')} are over the limit of ${limit}; draw fewer with --shots`,
      rows.every((each) => namesIn(each).length === 0) &&
        `No ${label} is among the ${counted(rows.length, row)} of a training sample; give more rows or --shots`,
      ...augmenters.flatMap(
        (each) =>
          augmenterFor(each.name, task).check?.(givenTo(each, options), { rows, hasDev: options.dev !== undefined }) ??
          [],
      ),
    ].filter(Boolean);
    if (problems.length > 0) throw new InputError([...new Set(problems)].join('\n'));
  }
}
