// Training and sampling on random tokens. Each job calls `tick` after every step.
import { range } from '../../src/base/collections.js';
import { UNTRACKED } from '../../src/base/job.js';
import { Random } from '../../src/base/random.js';
import { Bert } from '../../src/nn/architectures/bert.js';
import { packedFeeds, packedLogits } from '../../src/nn/architectures/language-model.js';
import { openLanguageModel } from '../../src/nn/architectures/open-language-model.js';
import { adapted, type Building } from '../../src/nn/building.js';
import { Graph } from '../../src/nn/graph.js';
import { crossEntropy, gather } from '../../src/nn/ops.js';
import { releasing } from '../../src/nn/program.js';
import { Sampler } from '../../src/nn/sampling/sampler.js';
import { train } from '../../src/nn/train.js';
import { filled, indices } from '../../src/nn/values.js';

export interface Size {
  sequences: number;
  /** Of a sequence, or of the prompt that all continue. */
  tokens: number;
  steps: number;
}

/** As many as `lambada` scores. */
export const VOCABULARY = 5000;

const sequenceOf = (tokens: number, seed: number) => range(tokens).map((i) => (7 * i + 31 * seed) % 97);

/** A loss, with the feeds of one batch. An encoder's first states are its logits, and a generator predicts each token. */
export function lossOf(folder: string, role: 'encoder' | 'generator', { sequences, tokens }: Omit<Size, 'steps'>) {
  const graph = new Graph();
  const building: Building = { graph, parameters: new Map(), random: new Random('adapters') };
  const batch = range(sequences).map((i) => sequenceOf(tokens, i));
  const scoring = (count: number) =>
    [
      graph.constant(
        indices(
          sequenceOf(count, 1).map((token) => token % 32),
          [count, 1],
        ),
      ),
      graph.constant(filled([count, 1], () => 1 / count)),
    ] as const;
  if (role === 'encoder') {
    const bert = new Bert(folder);
    const states = bert.forward(graph, adapted(building, bert.weights));
    const logits = gather(states, graph.ints(...range(sequences).map((i) => i * tokens)));
    return { ...building, loss: crossEntropy(logits, ...scoring(sequences)), feeds: () => bert.feeds(batch) };
  }
  const model = openLanguageModel(folder);
  const vocabulary = range(Math.min(VOCABULARY, model.outputLayer.shape[0]));
  const logits = packedLogits(model, graph, adapted(building, model.weights), vocabulary);
  const scored = range(sequences * tokens);
  return {
    ...building,
    loss: crossEntropy(logits, ...scoring(scored.length)),
    feeds: () => packedFeeds(model, batch, scored),
  };
}

export function training(
  folder: string,
  role: 'encoder' | 'generator',
  size: Size,
  tick: () => void = () => undefined,
) {
  const { loss, parameters, feeds } = lossOf(folder, role, size);
  const progress = (done: number) => done > 0 && tick();
  return train({ loss, parameters, steps: size.steps, batch: feeds, rate: () => 1e-3 }, { ...UNTRACKED, progress });
}

/** Reading the prompt takes two steps: its start, then its last token. */
export async function sampling(folder: string, { sequences, tokens, steps }: Size, tick: () => void = () => undefined) {
  const plain = openLanguageModel(folder);
  const feeds: typeof plain.feeds = (...given) => {
    tick();
    return plain.feeds(...given);
  };
  const requests = range(sequences).map((i) => ({ prompt: sequenceOf(tokens, 0), random: new Random(i) }));
  const sampler = await Sampler.create({ ...plain, feeds, endMarks: [] }, { topK: 40, topP: 0.95 });
  return releasing(sampler, () => sampler.sample(requests, steps));
}
