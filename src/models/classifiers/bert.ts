// The BERT classifier of Anaby-Tavor et al. (2020). We depart from it in training LoRA adapters in place of all weights,
// and in putting the linear head on the mean of the tokens' states.
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import type { Labelled } from '../../data/example.js';
import type { Graph } from '../../nn/graph.js';
import { filled, zeros } from '../../nn/values.js';
import type { SentenceEncoder } from '../sentence-encoder.js';
import { labelsIn, type Trained } from './classifier.js';
import { encoderClassifier } from './encoder-classifier.js';
import { fineTuneEncoder } from './fine-tuned.js';
import type { Schedule } from './schedule.js';

/** About the length of a state, which the head sees at length 1. */
const SCALE = 10;

export const BERT_SCHEDULE: Schedule = {
  name: 'bert',
  batchLength: 160,
  epochs: 8,
  leastSteps: 100,
  mostSteps: 2000,
  softBatches: 1,
};

export async function trainBert(
  rows: readonly Labelled[],
  encoder: SentenceEncoder,
  seed: number,
  job: Job,
): Promise<Trained> {
  const [labels, random] = [labelsIn(rows), new Random(seed, 'bert head')];
  const weight = filled([labels.length, encoder.bert.width], () => 0.02 * random.normal());
  const parameters = new Map(Object.entries({ 'head.weight': weight, 'head.bias': zeros([labels.length]) }));
  const head = (g: Graph) => ({
    weight: g.parameter('head.weight', weight.shape),
    bias: g.parameter('head.bias', [labels.length]),
    scale: SCALE,
  });
  await fineTuneEncoder(
    rows,
    encoder,
    seed,
    { schedule: BERT_SCHEDULE, parameters, head, rate: 1e-3, headRate: 5e-3 },
    job,
  );
  return encoderClassifier({ labels, scale: SCALE }, parameters, encoder);
}
