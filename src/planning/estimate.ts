// A rough forecast of a run's time, from the costs that the tables declare. It knows nothing of the steps already stored.
import { augmenterFor } from '../augmenters/index.js';
import { judgingUse } from '../augmenters/judge/counts.js';
import { tokensIn, writingUse } from '../augmenters/lambada/counts.js';
import { groupBy, sum } from '../base/collections.js';
import { totalUse, type Use } from '../endpoints/use.js';
import { MODELS } from '../models/index.js';
import type { Options } from '../options/index.js';
import { methodsOf } from '../spec/cells.js';
import { endpointsOf, type RunSpec } from '../spec/run-spec.js';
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
    const estimate = augmenterFor(settings.name, spec.task).cost(
      settings,
      sample.train,
      givenTo(settings, options),
      sample.unlabelled,
    );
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

/** About what a run asks of endpoints. All samples share a judge's answers on real texts. */
export function estimateUse(spec: RunSpec, samples: DrawnSample[], options: Options): Use | undefined {
  const asked = samples.flatMap((sample, position) => {
    const rows = sample.train;
    const augmenters = new Set(methodsOf(spec, sample).map(({ augmenter }) => spec.augmenters[augmenter]));
    return [...augmenters].flatMap((settings) => {
      const entry = augmenterFor(settings.name, spec.task);
      const {
        judged = 0,
        written = 0,
        texts,
      } = entry.cost(settings, rows, givenTo(settings, options), sample.unlabelled);
      const countOf = (tokens: number) => (tokens * rows.length) / tokensIn(rows);
      const id = JSON.stringify([settings, entry.needsUnlabelled || position]);
      return endpointsOf([settings]).map(({ role }) => ({
        id: id + role,
        ...(role ? judgingUse(rows, texts ?? countOf(judged), judged) : writingUse(rows, countOf(written), written)),
      }));
    });
  });
  return totalUse(asked);
}
