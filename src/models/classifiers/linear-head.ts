import { groupBy, range } from '../../base/collections.js';
import type { Progress } from '../../base/job.js';
import { USER, type Labelled } from '../../data/example.js';
import { dot, rowOf, zeros, type Floats } from '../../nn/values.js';
import type { SentenceEncoder } from '../sentence-encoder.js';

/** `vectors [texts, width]` against `weight [labels, width]`. */
export function headScores(vectors: Floats, weight: Floats, bias?: Floats): Floats {
  const scores = zeros([vectors.shape[0], weight.shape[0]]);
  const labels = range(weight.shape[0]);
  for (const i of range(vectors.shape[0])) {
    rowOf(scores, i).set(labels.map((k) => dot(rowOf(weight, k), rowOf(vectors, i)) + (bias?.data[k] ?? 0)));
  }
  return scores;
}

/** The user's rows are embedded as a list of their own, which the encoder remembers for the next training on them. */
export async function embedRows(
  rows: readonly Labelled[],
  encoder: SentenceEncoder,
  progress?: Progress,
): Promise<Floats> {
  const vectors = zeros([rows.length, encoder.bert.width]);
  for (const group of groupBy(range(rows.length), (i) => rows[i].origin === USER).values()) {
    const part = await encoder.embed(
      group.map((i) => rows[i].text),
      progress,
    );
    group.forEach((row, i) => rowOf(vectors, row).set(rowOf(part, i)));
  }
  return vectors;
}

/** Each row's weight spread over the labels, `[rows, labels]`: by its soft label if it has one. */
export function softTargets(rows: readonly Labelled[], labels: readonly string[]): Floats {
  const positions = new Map(labels.map((label, k) => [label, k]));
  const targets = zeros([rows.length, labels.length]);
  rows.forEach(({ label, weight = 1, soft = [[label, 1]] }, i) => {
    for (const [name, share] of soft) rowOf(targets, i)[positions.get(name)!] = weight * share;
  });
  return targets;
}
