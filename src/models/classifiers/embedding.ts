// Multinomial logistic regression on a frozen sentence encoder, solved to a fixed tolerance.
import { sum } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import type { Labelled } from '../../data/example.js';
import { Graph } from '../../nn/graph.js';
import { minimise } from '../../nn/lbfgs.js';
import { add, linear, multiply, softCrossEntropy, total } from '../../nn/ops.js';
import { compile, releasing } from '../../nn/program.js';
import type { Floats } from '../../nn/values.js';
import type { SentenceEncoder } from '../sentence-encoder.js';
import { labelsIn, type Trained } from './classifier.js';
import { encoderClassifier } from './encoder-classifier.js';
import { embedRows, softTargets } from './linear-head.js';

/** The inverse strength of the L2 penalty, as scikit-learn's C. Unit vectors need a large one. */
const COST = 30;

/** Minimises the cross-entropy against `targets [rows, labels]`, plus the penalty on the weights. */
export async function fitLogistic(vectors: Floats, targets: Floats): Promise<{ weight: Floats; bias: Floats }> {
  const [width, classes] = [vectors.shape[1], targets.shape[1]];
  const g = new Graph();
  const weight = g.parameter('weight', [classes, width]);
  const logits = linear(g.input('vectors', 'float32', vectors.shape), weight, g.parameter('bias', [classes]), true);
  const fit = softCrossEntropy(logits, g.input('targets', 'float32', targets.shape));
  const penalty = multiply(total(multiply(weight, weight)), g.scalar(1 / (2 * COST)));
  const loss = multiply(add(fit, penalty), g.scalar(1 / sum(targets.data)));
  const gradients = g.gradients(loss);
  const unpack = (point: Float32Array) => ({
    weight: { data: point.subarray(0, -classes), shape: [classes, width] },
    bias: { data: point.subarray(-classes), shape: [classes] },
  });
  const program = await compile(g, { loss, dWeight: gradients.get('weight')!, dBias: gradients.get('bias')! });
  return releasing(program, async () => {
    const objective = async (point: Float32Array) => {
      const results = await program.run({ vectors, targets, ...unpack(point) });
      const gradient = new Float32Array(point.length);
      gradient.set(results.dWeight.data);
      gradient.set(results.dBias.data, classes * width);
      return { loss: results.loss.data[0], gradient };
    };
    return unpack(await minimise(objective, new Float32Array(classes * (width + 1))));
  });
}

export async function trainEmbedding(rows: readonly Labelled[], encoder: SentenceEncoder, job: Job): Promise<Trained> {
  const labels = labelsIn(rows);
  const { weight, bias } = await fitLogistic(await embedRows(rows, encoder, job.progress), softTargets(rows, labels));
  const tensors = new Map(Object.entries({ 'head.weight': weight, 'head.bias': bias }));
  return encoderClassifier({ labels, scale: 1 }, tensors, encoder);
}
