// Multinomial logistic regression on a frozen sentence encoder, solved to a fixed tolerance.
import { groupBy, range, sum } from '../../base/collections.js';
import type { Progress } from '../../base/job.js';
import { labelsIn, USER, type Example } from '../../data/example.js';
import { Graph, type Tensor } from '../../nn/graph.js';
import { minimise } from '../../nn/lbfgs.js';
import { add, binaryCrossEntropy, linear, multiply, softCrossEntropy, total } from '../../nn/ops.js';
import { compile, releasing } from '../../nn/program.js';
import { dot, floats, rowOf, rowsOf, zeros, type Floats } from '../../nn/values.js';
import { anchorsOf } from '../centroids.js';
import { crossValidatedCut } from '../cut.js';
import type { Transformer } from '../encoders/transformer.js';
import { softTargets } from '../heads/label.js';
import { binaryTargets } from '../heads/labels.js';
import { loadLinear, saveLinear } from '../heads/linear.js';
import { byHead, type ModelCode } from '../model.js';

/** The inverse strength of the L2 penalty, as scikit-learn's C. Unit vectors need a large one. */
const COST = 30;

/** Minimises a loss of the logits `[rows, classes]`, plus the penalty on the weights. The rows weigh `size` together. */
export async function fitLinear(
  vectors: Floats,
  classes: number,
  size: number,
  lossOf: (logits: Tensor) => Tensor,
  mostSteps?: number,
) {
  const width = vectors.shape[1];
  const g = new Graph();
  const weight = g.parameter('weight', [classes, width]);
  const logits = linear(g.input('vectors', 'float32', vectors.shape), weight, g.parameter('bias', [classes]), true);
  const penalty = multiply(total(multiply(weight, weight)), g.scalar(1 / (2 * COST)));
  const loss = multiply(add(lossOf(logits), penalty), g.scalar(1 / size));
  const gradients = g.gradients(loss);
  const unpack = (point: Float32Array) => ({
    weight: { data: point.subarray(0, -classes), shape: [classes, width] },
    bias: { data: point.subarray(-classes), shape: [classes] },
  });
  const program = await compile(g, { loss, dWeight: gradients.get('weight')!, dBias: gradients.get('bias')! });
  return releasing(program, async () => {
    const objective = async (point: Float32Array) => {
      const results = await program.run({ vectors, ...unpack(point) });
      const gradient = new Float32Array(point.length);
      gradient.set(results.dWeight.data);
      gradient.set(results.dBias.data, classes * width);
      return { loss: results.loss.data[0], gradient };
    };
    return unpack(await minimise(objective, new Float32Array(classes * (width + 1)), mostSteps));
  });
}

/** By the cross-entropy against `targets [rows, labels]`. */
export const fitLogistic = (
  vectors: Floats,
  targets: Floats,
  mostSteps?: number,
): Promise<{ weight: Floats; bias: Floats }> =>
  fitLinear(
    vectors,
    targets.shape[1],
    sum(targets.data),
    (logits) => softCrossEntropy(logits, logits.graph.constant(targets)),
    mostSteps,
  );

/** The user's rows are embedded as a list of their own, which the encoder remembers for the next training on them. */
export async function embedRows(rows: readonly Example[], encoder: Transformer, progress?: Progress): Promise<Floats> {
  const vectors = zeros([rows.length, encoder.width]);
  for (const group of groupBy(range(rows.length), (i) => rows[i].origin === USER).values()) {
    const texts = group.map((i) => rows[i].text);
    const part = await encoder.embed(texts, progress);
    group.forEach((row, i) => rowOf(vectors, row).set(rowOf(part, i)));
  }
  return vectors;
}

const embedding: ModelCode = {
  async train(spec, data, pretrained, job) {
    const rows = data.rows.concat(data.added(0));
    const labels = labelsIn(rows);
    const vectors = await embedRows(rows, await pretrained.transformer(spec), job.progress);
    const { weight, bias } = await fitLogistic(vectors, softTargets(rows, labels));
    const head = { 'head.weight': weight, 'head.bias': bias, 'head.anchors': anchorsOf(rows, vectors) };
    return saveLinear({ labels, scale: 1 }, new Map(Object.entries(head)));
  },
  load: loadLinear,
};

// `embedding` for several labels on a row: a logistic regression for each label.

function fitBinary(vectors: Floats, rows: readonly Example[], labels: readonly string[]) {
  const { positives, negatives } = binaryTargets(rows, labels);
  return fitLinear(vectors, labels.length, rows.length, (logits) =>
    binaryCrossEntropy(logits, logits.graph.constant(positives), logits.graph.constant(negatives)),
  );
}

const trainLabelSets: ModelCode['train'] = async (spec, data, pretrained, job) => {
  const rows = data.rows.concat(data.added(0));
  const labels = labelsIn(data.rows);
  const vectors = await embedRows(rows, await pretrained.transformer(spec), job.progress);
  const cut = await crossValidatedCut(rows, labels, async (kept, held) => {
    const some = kept.map((i) => rows[i]);
    const { weight, bias } = await fitBinary(rowsOf(vectors, kept), some, labels);
    const logits = held.flatMap((i) => labels.map((_, k) => dot(rowOf(vectors, i), rowOf(weight, k)) + bias.data[k]));
    return floats(logits, [held.length, labels.length]);
  });
  const { weight, bias } = await fitBinary(vectors, rows, labels);
  const head = {
    'head.weight': weight,
    'head.bias': floats(bias.data.map((value) => value - cut)),
    'head.anchors': anchorsOf(rows, vectors),
  };
  return saveLinear({ labels, scale: 1 }, new Map(Object.entries(head)));
};

export const code = byHead(
  { label: (...training) => embedding.train(...training), labels: trainLabelSets },
  loadLinear,
);
