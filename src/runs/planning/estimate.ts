// A rough forecast of a run's time, from the costs that the tables declare. It knows nothing of the steps already stored.
import { augmenterFor } from '../../augmenters/index.js';
import { tokensIn } from '../../augmenters/lambada/counts.js';
import { judgingUse } from '../../augmenters/llm-labeller/entry.js';
import { endpointsOf } from '../../augmenters/spec.js';
import { groupBy, sum } from '../../base/collections.js';
import { areLong, OPENING } from '../../data/boilerplate.js';
import type { Example } from '../../data/example.js';
import { TASKS } from '../../data/tasks/index.js';
import { totalUse, type Use } from '../../llm/use.js';
import type { Workload } from '../../models/entry.js';
import { MODELS } from '../../models/index.js';
import type { ModelSpec } from '../../models/spec.js';
import { methodsOf } from '../../pipelines/cells.js';
import type { RunSpec } from '../../pipelines/spec.js';
import type { Options } from '../options/index.js';
import { byRank } from '../report/best.js';
import { givenTo } from './choices.js';
import type { DrawnSample, Sampling } from './samples.js';

/** Without a `final` sample, no model is trained but an augmenter's own. */
type Methods = Pick<RunSpec, 'task' | 'models' | 'augmenters'> & Pick<Sampling, 'final'>;

const costOf = (model: ModelSpec, work: Workload) => MODELS[model.name].cost(work, model);

export function sampleSeconds(spec: Methods, sample: DrawnSample, options: Options): number {
  const isCut = !TASKS[spec.task].heads.includes('spans') && areLong(sample.train);
  const tokensRead = (rows: Example[] = []) =>
    tokensIn(isCut ? rows.map(({ text }) => ({ text: text.slice(0, OPENING) })) : rows);
  const own = tokensRead(sample.train.filter(({ origin }) => origin !== 'label-names'));
  const read = tokensRead(sample.dev) + tokensRead(sample.test);
  const all = methodsOf(spec, sample);
  const trained = spec.final ? [...new Set(all.map(({ model }) => spec.models[model].name))] : [];

  /** A judge that a cell trains anyway has only its reading left. */
  function judgeSeconds(judge: ModelSpec, judged: number): number {
    const reading = (tokens: number) => costOf(judge, { own, added: 0, read: tokens });
    return reading(judged) - (trained.includes(judge.name) ? reading(0) : 0);
  }

  const byAugmenter = groupBy(all, ({ augmenter }) => spec.augmenters[augmenter]);
  const seconds = Array.from(byAugmenter, ([settings, methods]) => {
    const entry = augmenterFor(settings.name, spec.task);
    const estimate = entry.cost(settings, sample.train, givenTo(settings, options), sample.unlabelled);
    const { added, trusted = 0, judged = 0, trainings = 1 } = estimate;
    const judging = settings.judge ? judgeSeconds(settings.judge, judged) : 0;
    const work = { own: own + trusted, added, read: read + (settings.judge ? 0 : judged) };
    const cells = methods.map(({ model }) => costOf(spec.models[model], work));
    return estimate.seconds + judging + (spec.final ? trainings * sum(cells) : 0);
  });
  const shared = trained.map((name) => MODELS[name].sharedCost?.({ own, added: 0, read }) ?? 0);
  return sum(seconds) + sum(shared);
}

/** Where every sample is a fold, the likely best method is then trained on the `final` one. */
export function estimateSeconds(spec: Methods & Sampling, options: Options): number {
  const { samples, final } = spec;
  const alike = groupBy(samples, ({ shots, fold }) => `${shots} ${fold}`);
  const seconds = Array.from(alike.values(), (group) => group.length * sampleSeconds(spec, group[0], options));
  if (!final || samples.some(({ fold }) => !fold)) return sum(seconds);
  const methods = methodsOf(spec).toSorted(byRank(spec)).slice(0, 1);
  return sum(seconds) + sampleSeconds(spec, { ...final, methods }, options);
}

/** About what a run asks of endpoints. */
export function estimateUse(spec: Methods & Sampling, options: Options): Use | undefined {
  const asked = spec.samples.flatMap((sample, position) => {
    const rows = sample.train;
    const augmenters = new Set(methodsOf(spec, sample).map(({ augmenter }) => spec.augmenters[augmenter]));
    return [...augmenters].flatMap((settings) => {
      const entry = augmenterFor(settings.name, spec.task);
      const { judged = 0, texts, writing } = entry.cost(settings, rows, givenTo(settings, options), sample.unlabelled);
      const countOf = (tokens: number) => (tokens * rows.length) / tokensIn(rows);
      const id = JSON.stringify([settings, position]);
      return endpointsOf([settings]).map(({ role }) => ({
        id: id + role,
        ...(role ? judgingUse(rows, texts ?? countOf(judged), judged) : writing!),
      }));
    });
  });
  return totalUse(asked);
}
