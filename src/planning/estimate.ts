// A rough forecast of a run's time, from the costs that the tables declare. It knows nothing of the steps already stored.
import { augmenterFor } from '../augmenters/index.js';
import { tokensIn } from '../augmenters/lambada/counts.js';
import { groupBy, sum } from '../base/collections.js';
import { MODELS } from '../models/index.js';
import type { Options } from '../options/index.js';
import { methodsOf } from '../spec/cells.js';
import type { RunSpec } from '../spec/run-spec.js';
import { givenTo } from './choices.js';
import type { DrawnSample } from './samples.js';

export function sampleSeconds(
  spec: Pick<RunSpec, 'command' | 'task' | 'models' | 'augmenters'>,
  sample: DrawnSample,
  options: Options,
): number {
  const own = tokensIn(sample.train);
  const read = tokensIn(sample.dev) + tokensIn(sample.test);
  const byAugmenter = groupBy(methodsOf(spec, sample), ({ augmenter }) => spec.augmenters[augmenter]);
  const seconds = Array.from(byAugmenter, ([settings, methods]) => {
    const estimate = augmenterFor(settings.name, spec.task).cost(settings, sample.train, givenTo(settings, options));
    const { added, judged = 0, trainings = 1 } = estimate;
    const judging = settings.judge ? MODELS[settings.judge.name].cost({ own, added: 0, read: judged }) : 0;
    const cells = methods.map(({ model }) =>
      MODELS[spec.models[model].name].cost({ own, added, read: read + (settings.judge ? 0 : judged) }),
    );
    return estimate.seconds + judging + (spec.command === 'run' ? trainings * sum(cells) : 0);
  });
  return sum(seconds);
}

export function estimateSeconds(spec: RunSpec, samples: DrawnSample[], options: Options): number {
  const alike = groupBy(samples, ({ shots, fold }) => `${shots} ${fold}`);
  return sum(Array.from(alike.values(), (group) => group.length * sampleSeconds(spec, group[0], options)));
}
