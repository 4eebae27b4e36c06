// A rough forecast of a run's time, from rates measured on two cores. It knows nothing of the steps already stored.
import { candidateCount, expectedTokens, wantedCounts, type PerClass } from '../augmenters/lambada/counts.js';
import { sum } from '../base/collections.js';
import type { Example, Labelled } from '../data/example.js';
import { isRecipe, isRule, tuningGrid } from '../spec/augmenters.js';
import type { ModelName } from '../spec/models.js';
import type { RunSpec } from '../spec/run-spec.js';
import type { DrawnSample } from './samples.js';

const TOKENS_A_SECOND = { fineTuning: 550, sampling: 900, embedding: 4_000 };

const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);
const tokensIn = (rows: Example[] = []) => sum(rows.map(({ text }) => text.length / 4 + 2));

/** Seconds to train on some tokens and to read others. */
const MODEL_SECONDS: Record<ModelName, (trained: number, read: number) => number> = {
  svm: (trained, read) => (trained + read) / 30_000,
  embedding: (trained, read) => (trained + read) / TOKENS_A_SECOND.embedding,
  prototype: (trained, read) => clamp(trained / 450, 10, 35) + (trained + read) / TOKENS_A_SECOND.embedding,
  'bilstm-crf': (trained) => clamp(trained / 800, 10, 100),
  'bert-crf': (trained, read) => clamp(trained / 130, 50, 500) + read / 1_200,
};

export function estimateSeconds(spec: Omit<RunSpec, 'samples'>, samples: DrawnSample[], perClass?: PerClass): number {
  const secondsFor = ({ train, dev, test }: DrawnSample) => {
    const [own, read] = [tokensIn(train), tokensIn(dev) + tokensIn(test)];
    const recipes = spec.augmenters.filter(isRecipe);
    const meanTokens = sum(train.map(({ text }) => expectedTokens(text))) / train.length;
    const counts = recipes.map((recipe) => candidateCount(wantedCounts(train as Labelled[], recipe, perClass), recipe));
    const generated = Math.max(0, ...counts) * meanTokens;
    const epochs = spec.lambada?.epochs;
    const generator =
      (epochs ? epochs * own : 4 * Math.min(own, 8_000)) / TOKENS_A_SECOND.fineTuning +
      generated / TOKENS_A_SECOND.sampling;
    const judge = recipes.includes('lambada') ? MODEL_SECONDS.prototype(own, generated) : 0;
    const trainings = spec.augmenters.flatMap((augmenter) => {
      const count = isRule(augmenter) && spec.rules === 'tuned' ? tuningGrid(augmenter).length : 1;
      return spec.models.map(
        ({ name }) => count * MODEL_SECONDS[name](isRecipe(augmenter) ? generated / 2 : own, read),
      );
    });
    return (recipes.length > 0 ? 8 + generator + judge : 0) + (spec.command === 'run' ? sum(trainings) : 0);
  };
  return sum(samples.map(secondsFor));
}
