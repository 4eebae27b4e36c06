import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import type { Labelled } from '../../data/example.js';
import { adapted } from '../../nn/building.js';
import { Graph, type Tensor } from '../../nn/graph.js';
import { train } from '../../nn/train.js';
import type { Tensors } from '../../nn/values.js';
import { pooled, type SentenceEncoder } from '../sentence-encoder.js';
import { labelsIn } from './classifier.js';
import { headLogits, type Head } from './encoder-classifier.js';
import { scheduledLoss, scheduleOf, type Schedule } from './schedule.js';

const WINDOW_TOKENS = 64;

export interface Tuning {
  schedule: Schedule;
  /** The head's starting values. They are updated in place, and the adapters are added to them. */
  parameters: Tensors;
  head: (graph: Graph) => Head<Tensor>;
  rate: number;
  headRate: number;
}

/** Trains LoRA adapters on every linear layer of the encoder, together with a head. */
export async function fineTuneEncoder(
  rows: readonly Labelled[],
  encoder: SentenceEncoder,
  seed: number,
  { schedule, parameters, head, rate, headRate }: Tuning,
  job: Job,
): Promise<void> {
  const [g, labels] = [new Graph(), labelsIn(rows)];
  const random = new Random(seed, schedule.name);
  const layers = adapted({ graph: g, parameters, random }, encoder.bert.weights);
  const course = scheduleOf(schedule, {
    rows,
    labels,
    seed,
    windowsOf: (text) => encoder.windowsOf(text, WINDOW_TOKENS),
    feeds: (windows) => encoder.feeds(windows),
  });
  const loss = scheduledLoss(headLogits(pooled(encoder.bert, g, layers), head(g)), labels);
  await train({ ...course, loss, parameters, rate: (name) => (name.startsWith('head.') ? headRate : rate) }, job);
}
