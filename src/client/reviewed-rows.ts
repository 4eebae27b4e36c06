import type { Dataset, ReadOptions } from '../data/dataset.js';
import type { Example } from '../data/example.js';
import { counted } from '../data/problems.js';
import { contentKey } from '../data/provenance.js';
import { isListed } from '../data/text-hash.js';
import type { Store } from '../store/store.js';
import { rejectedFor } from '../tracking/reviews.js';

/** Leaves out all that reviews have rejected by now: new rows, and those that Tenfold added to the file earlier. */
export async function lessRejected(store: Store, dataset: Dataset, added: Example[], options: ReadOptions) {
  const rejected = new Set(await rejectedFor(store, dataset.examples));
  if (rejected.size === 0) return { dataset, added, notes: [] };
  const isRejected = ({ text }: { text: string }) => isListed(rejected, text);
  const earlier = dataset.file.rows.filter((row) => {
    const listed = dataset.file.added.get(contentKey(row.text));
    return listed && (isRejected(listed) || isRejected(row));
  });
  const late = added.filter(isRejected);
  const { withoutRows } = await import('../data/without-rows.js');
  return {
    dataset: await withoutRows(dataset, earlier, options),
    added: added.filter((row) => !isRejected(row)),
    notes: [
      ...(late.length > 0 ? [`Left out ${counted(late.length, 'row')} that a review has rejected since.`] : []),
      ...(earlier.length > 0
        ? [`Took out ${counted(earlier.length, 'row')} that Tenfold added earlier and a review rejected.`]
        : []),
    ],
  };
}
