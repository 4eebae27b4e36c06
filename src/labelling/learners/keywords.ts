// A label is often told by one word. This finds the word of a row that speaks most for each label, going by the other rows.
import { groupBy, range } from '../../base/collections.js';
import { nearestNeighbours } from '../../nn/neighbours.js';
import { addTo, centred, meanOfRows, rowOf, toUnitRows, zeros, type Floats } from '../../nn/values.js';
import { matrixOf, type Encoded } from '../encoded.js';

/** Only the commonest words count, so that time grows no faster than the file. */
const MOST_WORDS = 5_000;
/** The rows of so many like words count too, each by a power of its cosine. */
const ALIKE = { words: 8, power: 3 };
/** Each word is taken to be in so many more rows that have no label. */
const SMOOTHING = 0.3;

/** `[rows, labels]`, as `targets` is: the largest share that a label has among the other rows with one of the row's words. */
export async function keywordShares(rows: readonly Encoded[], targets: Floats): Promise<Floats> {
  const uses = rows.flatMap((text, row) => [...new Set(text.lexical())].map((word) => ({ row, word })));
  const vocabulary = [...groupBy(uses, ({ word }) => word)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_WORDS)
    .map(([vector, own]) => ({ vector, rows: new Set(own.map(({ row }) => row)) }));
  const shares = zeros(targets.shape);
  if (vocabulary.length === 0) return shares;

  const vectors = matrixOf(vocabulary.map(({ vector }) => vector));
  const neighbours = await nearestNeighbours(toUnitRows(centred(vectors, meanOfRows(vectors))), ALIKE.words);
  const counts = zeros([vocabulary.length, targets.shape[1]]);
  vocabulary.forEach((word, i) => word.rows.forEach((row) => addTo(rowOf(counts, i), rowOf(targets, row))));

  for (const i of range(vocabulary.length)) {
    const alike = [{ row: i, cosine: 1 }, ...neighbours[i]].map(({ row: word, cosine }) => ({
      word,
      weight: Math.max(0, cosine) ** ALIKE.power,
    }));
    const labelled = new Float32Array(targets.shape[1]);
    let all = SMOOTHING;
    for (const { word, weight } of alike) {
      addTo(labelled, rowOf(counts, word), weight);
      all += weight * vocabulary[word].rows.size;
    }
    for (const row of vocabulary[i].rows) {
      const own = alike.reduce((total, { word, weight }) => total + (vocabulary[word].rows.has(row) ? weight : 0), 0);
      const best = rowOf(shares, row);
      rowOf(targets, row).forEach((has, k) => (best[k] = Math.max(best[k], (labelled[k] - own * has) / (all - own))));
    }
  }
  return shares;
}
