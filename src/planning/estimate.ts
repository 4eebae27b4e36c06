// A rough forecast of a run's time, from rates measured on two cores. It knows nothing of the steps already stored.
import { sentenceCounts } from '../augmenters/entities/counts.js';
import { candidateCount, expectedTokens, wantedCounts, type PerClass } from '../augmenters/lambada/counts.js';
import { EPOCH_TOKENS, EPOCHS } from '../augmenters/lambada/fine-tune.js';
import { clamp, groupBy, sum } from '../base/collections.js';
import type { Example, Labelled } from '../data/example.js';
import { AUGMENTERS, countingOf, isRule, isSelfTaught, tuningGrid } from '../spec/augmenters.js';
import { pairingsOf } from '../spec/cells.js';
import type { ModelName } from '../spec/models.js';
import type { AugmenterSpec, RunSpec } from '../spec/run-spec.js';
import type { DrawnSample } from '../planning/samples.js';

const TOKENS_A_SECOND = { fineTuning: 800, sampling: 1_400, embedding: 4_000 };

export const tokensIn = (rows: Example[] = []) => sum(rows.map(({ text }) => text.length / 4 + 2));

type Seconds = (own: number, added: number, read: number) => number;

const prototype: Seconds = (own, added, read) =>
  clamp(own / 450, 10, 35) + Math.min(added / 1_600, 80) + (own + read) / TOKENS_A_SECOND.embedding;

/** To train on the tokens of the user's rows and of added ones, and to read others. */
const MODEL_SECONDS: Record<ModelName, Seconds> = {
  svm: (own, added, read) => (own + 3 * added + read) / 30_000,
  embedding: (own, added, read) => (own + added + read) / TOKENS_A_SECOND.embedding,
  prototype,
  ensemble: (...tokens) => 7 * prototype(...tokens),
  bert: (own, _, read) => clamp(own / 110, 20, 370) + read / 1_200,
  lstm: (own) => clamp(own / 900, 8, 40),
  'bilstm-crf': (own) => clamp(own / 800, 10, 100),
  'bert-crf': (own, _, read) => clamp(own / 190, 35, 350) + read / 1_200,
};

function sampleSeconds(spec: RunSpec, { train, dev, test }: DrawnSample, perClass?: PerClass): number {
  const [own, read] = [tokensIn(train), tokensIn(dev) + tokensIn(test)];
  const meanTokens = sum(train.map(({ text }) => expectedTokens(text))) / train.length;
  const candidateTokens = spec.augmenters.map(({ name, variant, share }) => {
    if (!AUGMENTERS[name].takes?.includes('perClass')) return 0;
    if (spec.task === 'ner') return (meanTokens * sum(Object.values(sentenceCounts(train, share)))) / 3;
    const recipe = countingOf(name);
    return (
      meanTokens *
      candidateCount(
        wantedCounts(train as Labelled[], recipe, (variant?.perClass as number) ?? perClass, share),
        recipe,
      )
    );
  });
  const making = ({ name, generator, epochs }: AugmenterSpec, tokens: number) => {
    if (!generator) return { cvae: 10, cbert: 20 + tokens / 4_000 }[name as string] ?? 0;
    const tuned = 'url' in generator ? 0 : epochs ? epochs * own : EPOCHS * Math.min(own, EPOCH_TOKENS);
    return 8 + tuned / TOKENS_A_SECOND.fineTuning + tokens / TOKENS_A_SECOND.sampling;
  };
  // Recipes with one generator share its candidates.
  const makers = groupBy(spec.augmenters.entries(), ([, { name, generator, epochs }]) =>
    JSON.stringify([generator ?? name, epochs]),
  );
  const made = Array.from(makers.values(), (group) =>
    Math.max(...group.map(([i, each]) => making(each, candidateTokens[i]))),
  );
  const judged = spec.augmenters.map(({ judge }, i) =>
    // The judge of entities has twice the layers.
    judge ? (spec.task === 'ner' ? 2 : 1) * MODEL_SECONDS[judge.name](own, 0, candidateTokens[i]) : 0,
  );
  const cells = pairingsOf(spec).map(({ augmenter, model }) => {
    const [{ name, rule }, tokens] = [spec.augmenters[augmenter], candidateTokens[augmenter]];
    const seconds = MODEL_SECONDS[spec.models[model].name];
    const picking = isSelfTaught(name) ? seconds(0, 0, tokens) - seconds(0, 0, 0) : 0;
    if (spec.command === 'augment') return picking;
    const count = isRule(name) && rule === 'tuned' ? tuningGrid(name).length : 1;
    return picking + count * seconds(own, tokens / (name === 'lambada' ? 2 : 10), read);
  });
  return sum([...made, ...judged, ...cells]);
}

export function estimateSeconds(spec: RunSpec, samples: DrawnSample[], perClass?: PerClass): number {
  const alike = groupBy(samples, ({ shots, fold }) => `${shots} ${fold}`);
  return sum(Array.from(alike.values(), (group) => group.length * sampleSeconds(spec, group[0], perClass)));
}
