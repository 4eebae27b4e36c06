// The LSTM classifier of Anaby-Tavor et al. (2020): word vectors, an LSTM and two dense layers. Ours is the taggers'
// bidirectional network, and the dense layers read the mean of its states.
import { range, sum } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import type { Labelled } from '../../data/example.js';
import { wordsOf } from '../../data/tokens.js';
import { learned, type Building } from '../../nn/building.js';
import { Graph, type Tensor } from '../../nn/graph.js';
import { gelu, linear } from '../../nn/ops.js';
import { batchesOf } from '../../nn/packing.js';
import { compile, onDemand } from '../../nn/program.js';
import { loadTensors, saveTensors } from '../../nn/safetensors.js';
import { train } from '../../nn/train.js';
import { addTo, filled, rowOf, zeros, type Tensors } from '../../nn/values.js';
import type { Network } from '../taggers/network.js';
import { labelsIn, softmaxRows, type Trained } from './classifier.js';
import { scheduledLoss, scheduleOf, type Schedule } from './schedule.js';

const HIDDEN = 128;
const RATE = 5e-3;

export const LSTM_SCHEDULE: Schedule = {
  name: 'lstm',
  batchLength: 192,
  epochs: 15,
  leastSteps: 600,
  mostSteps: 3000,
  softBatches: 1,
};

/** A text with no word still needs a state. */
function windowsOf({ window }: Network, text: string): string[][] {
  const words = wordsOf(text);
  return words.length > 0 ? batchesOf(words, () => 1, window) : [['']];
}

function feedsOf(network: Network, windows: string[][], dropout?: Random) {
  const pooling = zeros([windows.length, sum(windows.map(({ length }) => length))]);
  let start = 0;
  windows.forEach(({ length }, row) => rowOf(pooling, row).fill(1 / length, start, (start += length)));
  return { ...network.feeds(windows, dropout), pooling };
}

function logitsOf(network: Network, labels: string[], building: Building): Tensor {
  const dense = (x: Tensor, name: string, inputs: number, outputs: number) =>
    linear(
      x,
      learned(building, `${name}.weight`, (random) => filled([inputs, outputs], () => random.normal() / inputs ** 0.5)),
      learned(building, `${name}.bias`, () => zeros([outputs])),
    );
  const mean = linear(building.graph.input('pooling', 'float32', ['windows', 'words']), network.build(building));
  return dense(gelu(dense(mean, 'hidden', network.width, HIDDEN)), 'head', HIDDEN, labels.length);
}

function lstm(network: Network, labels: string[], parameters: Tensors): Trained {
  const program = onDemand(() => {
    const graph = new Graph();
    return compile(graph, { logits: logitsOf(network, labels, { graph, parameters }) });
  });
  return {
    labels,
    async probabilities(texts, progress) {
      const windows = texts.flatMap((text, row) => {
        const parts = windowsOf(network, text);
        return parts.map((words) => ({ row, words, share: words.length / sum(parts.map(({ length }) => length)) }));
      });
      const scores = zeros([texts.length, labels.length]);
      for (const batch of batchesOf(windows, ({ words }) => words.length, 2 * LSTM_SCHEDULE.batchLength)) {
        const { logits } = await program.run(
          feedsOf(
            network,
            batch.map(({ words }) => words),
          ),
        );
        for (const i of range(batch.length)) {
          const weighted = rowOf(logits, i).map((logit) => logit * batch[i].share);
          addTo(rowOf(scores, batch[i].row), weighted);
        }
        progress?.(batch[batch.length - 1].row + 1, texts.length);
      }
      return softmaxRows(scores);
    },
    save: () => saveTensors(parameters, labels),
    release: () => program.release(),
  };
}

export async function trainLstm(rows: readonly Labelled[], network: Network, seed: number, job: Job): Promise<Trained> {
  const [labels, parameters] = [labelsIn(rows), new Map() as Tensors];
  const logits = logitsOf(network, labels, { graph: new Graph(), parameters, random: new Random(seed, 'lstm') });
  const course = scheduleOf(LSTM_SCHEDULE, {
    rows,
    labels,
    seed,
    windowsOf: (text) => windowsOf(network, text),
    feeds: (windows, step) => feedsOf(network, windows, new Random(seed, 'dropout', step)),
  });
  await train({ ...course, loss: scheduledLoss(logits, labels), parameters, rate: () => RATE }, job);
  return lstm(network, labels, parameters);
}

export function loadLstm(saved: Uint8Array, network: Network): Trained {
  const { tensors, info } = loadTensors<string[]>(saved);
  return lstm(network, info, tensors);
}
