// Judges each label of a row by a regression that did not learn the row, by the row's words, and by how common the label
// is. A second regression over all labels learns how much each of those tells.
import { argmax, range } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import { labelsIn } from '../../data/example.js';
import { sigmoid } from '../../inference/decoders.js';
import { fitLogistic } from '../../models/embedding/embedding.js';
import { dot, floats, meanOfRows, rowOf } from '../../nn/values.js';
import { featuresIn, matrixOf, type Taught } from '../encoded.js';
import { keywordShares } from './keywords.js';
import { chanceOfSlip, type Audit } from './learner.js';
import { leaveOneOut } from './ridge.js';

/** The share of true labels that is expected to be left out, and of rows to have one too many, before any is looked at. */
const SLIPS = { lacking: 0.01, extra: 0.1 };
/** Fewer other rows of a label than this cannot show that a row should not have it. */
const LEAST_ROWS = 3;
/** The second regression learns from about so many pairs of a row and a label. */
const MOST_PAIRS = 20_000;

export async function auditLabelSets(rows: readonly Taught[], names: readonly Taught[]): Promise<Audit[]> {
  const all = [...rows, ...names];
  const labels = labelsIn(all);
  if (labels.length === 0 || rows.length <= LEAST_ROWS)
    return rows.map((row) => ({ predicted: { labels: row.labels }, score: 0 }));
  const targets = matrixOf(all.map((row) => Float32Array.from(labels, (label) => Number(row.labels!.includes(label)))));
  const uses = meanOfRows(targets).data.map((share) => Math.round(share * all.length));
  const fitted = await leaveOneOut(featuresIn(all), targets);
  const keywords = await keywordShares(all, targets);

  const evidenceOf = (row: number) =>
    Array.from(rowOf(targets, row), (has, k) => {
      const frequency = Math.log(uses[k] - has + 1);
      const score = rowOf(fitted, row)[k];
      return Float32Array.of(score, frequency, score * frequency, rowOf(keywords, row)[k]);
    });
  const some = new Random('audit').shuffled(range(rows.length)).slice(0, Math.ceil(MOST_PAIRS / labels.length));
  const answers = some.flatMap((row) => [...rowOf(targets, row)].flatMap((has) => [1 - has, has]));
  const { weight, bias } = await fitLogistic(
    matrixOf(some.flatMap(evidenceOf)),
    floats(answers, [answers.length / 2, 2]),
  );
  const logitOf = (evidence: Float32Array) =>
    dot(evidence, rowOf(weight, 1)) - dot(evidence, rowOf(weight, 0)) + bias.data[1] - bias.data[0];

  return rows.map(({ labels: own = [] }, row) => {
    const probabilities = evidenceOf(row).map(logitOf).map(sigmoid);
    const scores = probabilities.map((probability, k) => {
      if (!own.includes(labels[k])) return chanceOfSlip(1 - probability, SLIPS.lacking);
      return uses[k] <= LEAST_ROWS ? 0 : chanceOfSlip(probability, SLIPS.extra / labels.length);
    });
    const worst = labels[argmax(scores)];
    return {
      predicted: { labels: labels.filter((_, k) => probabilities[k] > 0.5) },
      score: Math.max(...scores),
      suggested: { labels: own.includes(worst) ? own.filter((label) => label !== worst) : [...own, worst] },
    };
  });
}
