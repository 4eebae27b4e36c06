// What the static model learns from: texts, each with a teacher's probabilities.
import { range } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import { USER, type Example } from '../../data/example.js';
import { softmaxRows } from '../../inference/decoders.js';
import { dot, rowOf, zeros, type Floats } from '../../nn/values.js';
import { classMeans } from '../centroids.js';
import type { Transformer } from '../encoders/transformer.js';
import { softTargets } from '../heads/label.js';

/** Logits are this times a cosine. */
export const SCALE = 20;
/** The student's logits are flattened by this in training, and so are the frozen encoder's. */
export const TEMPERATURE = 2;
/** The user's rows are learnt again with some of their words left out, up to about this many texts. */
const PIECES = { most: 2000, perRow: 4, perRowIfTaught: 1, keptWords: 0.65 };
/** With this many rows a class, their labels count as much as the frozen encoder's opinion of them. */
const EVEN_ROWS = 40;

export interface SoftLabels {
  texts: string[];
  /** `[texts, labels]` */
  targets: Floats;
}

function piecesOf(rows: readonly Example[], perRow: number, random: Random): Example[] {
  const own = rows.filter(({ origin }) => origin === USER);
  const all = range(perRow).flatMap(() => random.shuffled(own));
  return all.slice(0, PIECES.most).map((row) => {
    const words = row.text.split(/\s+/).filter(() => random.float() < PIECES.keptWords);
    return { ...row, text: words.join(' ') || row.text };
  });
}

/**
 * `taught` rows have the soft labels of the run's teacher, which are flat enough as they are. For the `plain` ones the
 * frozen encoder is the teacher.
 */
export async function softLabelsOf(
  { plain, taught }: Record<'plain' | 'taught', readonly Example[]>,
  labels: string[],
  encoder: Transformer,
  seed: number,
): Promise<SoftLabels> {
  const perRow = taught.length > plain.length ? PIECES.perRowIfTaught : PIECES.perRow;
  const rows = plain.concat(piecesOf(plain, perRow, new Random(seed, 'static pieces')));
  const vectors = await encoder.embed(rows.map(({ text }) => text));
  const means = classMeans(vectors, softTargets(plain, labels));
  const cosines = zeros([rows.length, labels.length]);
  rows.forEach((_, i) => rowOf(cosines, i).set(labels.map((_, k) => dot(rowOf(vectors, i), rowOf(means, k)))));
  const opinions = softmaxRows(cosines, SCALE / TEMPERATURE);

  const perClass = plain.filter(({ origin }) => origin === USER).length / labels.length;
  const trust = perClass / (perClass + EVEN_ROWS);
  const all = rows.concat(taught);
  const targets = softTargets(
    all.map((row) => ({ ...row, weight: 1 })),
    labels,
  );
  opinions.data.forEach((share, i) => (targets.data[i] = trust * targets.data[i] + (1 - trust) * share));
  return { texts: all.map(({ text }) => text), targets };
}
