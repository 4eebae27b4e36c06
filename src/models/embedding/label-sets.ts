// `embedding` for several labels on a row: a logistic regression for each label.
import { labelsIn, type Example } from '../../data/example.js';
import { binaryCrossEntropy } from '../../nn/binary-cross-entropy.js';
import { dot, floats, rowOf, rowsOf, type Floats } from '../../nn/values.js';
import { anchorsOf } from '../anchors.js';
import { crossValidatedCut } from '../cut.js';
import { binaryTargets } from '../heads/labels.js';
import { saveLinear } from '../heads/linear.js';
import type { ModelCode } from '../model.js';
import { embedRows, fitLinear } from './embedding.js';

function fitBinary(vectors: Floats, rows: readonly Example[], labels: readonly string[]) {
  const { positives, negatives } = binaryTargets(rows, labels);
  return fitLinear(vectors, labels.length, rows.length, (logits) =>
    binaryCrossEntropy(logits, logits.graph.constant(positives), logits.graph.constant(negatives)),
  );
}

export const trainLabelSets: ModelCode['train'] = async (spec, data, pretrained, job) => {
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
