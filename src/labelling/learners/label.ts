// One label for a text. It is learnt as the model `embedding` learns it, and audited by the classes' centres, which a
// wrong row pulls less than it pulls a regression, and which can leave out one row at a time exactly.
import { argmax, groupBy, range } from '../../base/collections.js';
import { labelsIn } from '../../data/example.js';
import { fitLogistic } from '../../models/embedding/embedding.js';
import { softmaxRows, softTargets } from '../../models/heads/label.js';
import { addTo, centred, dot, meanOfRows, rowOf, toUnitRows, zeros } from '../../nn/values.js';
import { mapProducts, matrixOf, vectorsOf, type Taught } from '../encoded.js';
import { chanceOfSlip, CHOICES, closeCall, ranking, type Audit, type Learner } from './learner.js';
import { mapLogits } from './linear.js';

/** The share of wrong labels that is expected before any row is looked at. */
const SLIPS = 0.05;
/** From cosines to logits. */
const SHARPNESS = 20;

async function audit(rows: readonly Taught[], names: readonly Taught[]): Promise<Audit[]> {
  const all = [...rows, ...names];
  const labels = labelsIn(all);
  const positions = new Map(labels.map((label, k) => [label, k]));
  const members = groupBy(all, ({ label }) => label);
  const raw = matrixOf(vectorsOf(all));
  const vectors = toUnitRows(centred(raw, meanOfRows(raw)));
  const sums = zeros([labels.length, vectors.shape[1]]);
  all.forEach(({ label }, i) => addTo(rowOf(sums, positions.get(label!)!), rowOf(vectors, i)));
  const squares = labels.map((_, k) => dot(rowOf(sums, k), rowOf(sums, k)));

  const own = range(rows.length).map((i) => rowOf(vectors, i));
  return mapProducts(own, sums, (products, i) => {
    const { label } = rows[i];
    // Nothing else says what its class is like.
    if (members.get(label)!.length === 1) return { predicted: { label }, score: 0 };
    const given = positions.get(label!)!;
    const cosines = products.map((product, k) =>
      k === given ? (product - 1) / Math.sqrt(squares[k] - 2 * product + 1) : product / Math.sqrt(squares[k]),
    );
    const shares = softmaxRows({ data: cosines, shape: [1, labels.length] }, SHARPNESS).data;
    const other = argmax(cosines.map((cosine, k) => (k === given ? -Infinity : cosine)));
    return {
      predicted: { label: labels[argmax(cosines)] },
      score: chanceOfSlip(shares[given], SLIPS / (labels.length - 1)) || 0,
      suggested: { label: labels[other] },
    };
  });
}

export const labelLearner: Learner = {
  readsWords: false,
  async fit(rows) {
    const labels = labelsIn(rows);
    const linear = await fitLogistic(matrixOf(vectorsOf(rows)), softTargets(rows, labels));
    return {
      doubt: (texts) => mapLogits(vectorsOf(texts), linear, closeCall),
      guess: (texts) =>
        mapLogits(vectorsOf(texts), linear, (logits) => {
          const best = ranking(logits).slice(0, CHOICES);
          return { label: labels[best[0]], choices: best.map((k) => labels[k]) };
        }),
    };
  },
  audit,
};
