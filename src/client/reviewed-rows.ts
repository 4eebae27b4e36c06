import { counted } from '../base/messages.js';
import type { Example } from '../data/example.js';
import { isSameLabelling, labelledAs, labellingOf, type Review } from '../data/review.js';
import { labelsOf, type Row } from '../data/row.js';
import type { Dataset, ReadOptions } from '../formats/dataset.js';
import { contentKey } from '../formats/provenance.js';
import { reviewFor } from '../runs/reviews.js';
import type { Store } from '../store/store.js';

/** The rows that Tenfold added to the file earlier and that must leave it. Those with a `correction` come back as that. */
function overruledIn({ file }: Dataset, review: Review): { row: Row; correction?: Example }[] {
  return file.rows.flatMap((row) => {
    const listed = file.added.get(contentKey(row.text));
    if (!listed) return [];
    const { rejected, label } = review.on(listed);
    if (rejected || review.on(row).rejected) return [{ row }];
    // A label that the user has changed in the file stands.
    if (label === undefined || !isSameLabelling(labelsOf(row), labellingOf(listed))) return [];
    return [{ row, correction: { ...listed, id: String(row.line), ...labelledAs(label), score: undefined } }];
  });
}

/**
 * Applies all that reviews have decided by now: to new rows, and to those that Tenfold added to the file earlier.
 * `originals` are what the new rows were made from, which may have classes that the file has no row of.
 */
export async function asReviewed(
  store: Store,
  dataset: Dataset,
  added: Example[],
  options: ReadOptions,
  originals: Example[] = [],
) {
  const review = await reviewFor(store, [...dataset.examples, ...originals, ...added]);
  if (review.isEmpty) return { dataset, added, notes: [] };
  const earlier = overruledIn(dataset, review);
  const returning = earlier.flatMap(({ correction }) => correction ?? []);
  const { kept, rejected, corrected } = review.apply(added);
  const note = (count: number, sentence: (rows: string) => string) =>
    count > 0 ? [sentence(counted(count, 'row'))] : [];
  const { withoutRows } = await import('../formats/without-rows.js');
  const leaving = earlier.map(({ row }) => row);
  return {
    dataset: await withoutRows(dataset, leaving, options),
    added: [...returning, ...kept],
    notes: [
      ...note(rejected.length, (rows) => `Left out ${rows} that a review has rejected since.`),
      ...note(
        earlier.length - returning.length,
        (rows) => `Took out ${rows} that Tenfold added earlier and a review rejected.`,
      ),
      ...note(corrected.length + returning.length, (rows) => `Relabelled ${rows} that a review has corrected since.`),
    ],
  };
}
