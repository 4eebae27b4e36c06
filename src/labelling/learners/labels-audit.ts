// Judges each label of a row by a regression that did not learn the row, by the row's words, and by how common the label
// is. A second regression over all labels learns how much each of those tells.
import { argmax, range } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import { labelsIn } from '../../data/example.js';
import { sigmoid } from '../../inference/decoders.js';
import { fitLogistic } from '../../models/embedding/embedding.js';
import { binaryTargets } from '../../models/heads/labels.js';
import { dot, floats, meanOfRows, rowOf } from '../../nn/values.js';
import { matrixOf, type Taught } from '../encoded.js';
import { keywordShares } from './keywords.js';
import { chanceOfSlip, type Audit } from './learner.js';
import { crossValidated } from './linear.js';

/** The share of true labels that is expected to be left out, and of rows to have one too many, before any is looked at. */
const SLIPS = { lacking: 0.01, extra: 0.1 };
/** Fewer other rows of a label than this cannot show that a row should not have it. */
const LEAST_ROWS = 3;
/** The second regression learns from about so many pairs of a row and a label. */
const MOST_PAIRS = 20_000;

/** Learns from some rows, and gives each of the `held` rows a logit for each of the `labels`. */
export type SetScorer = (taught: Taught[], held: Taught[], labels: string[]) => Promise<Float32Array[]>;

export async function auditLabelSets(
  rows: readonly Taught[],
  names: readonly Taught[],
  scoreSets: SetScorer,
): Promise<Audit[]> {
  const all = [...rows, ...names];
  const labels = labelsIn(all);
  if (labels.length === 0) return rows.map(() => ({ predicted: { labels }, score: 0 }));
  const targets = binaryTargets(all, labels).positives;
  const uses = meanOfRows(targets).data.map((share) => Math.round(share * all.length));
  const logits = await crossValidated(rows, (others, held) => scoreSets([...others, ...names], held, labels));
  const keywords = await keywordShares(all, targets);

  const evidenceOf = (row: number) =>
    Array.from(rowOf(targets, row), (has, k) => {
      const rarity = Math.log(uses[k] - has + 1);
      const probability = sigmoid(logits[row][k]);
      return Float32Array.of(logits[row][k], probability, rarity, probability * rarity, rowOf(keywords, row)[k]);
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
