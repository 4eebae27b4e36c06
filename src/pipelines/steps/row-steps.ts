import { withReview, type Account, type Dropped } from '../../augmenters/account.js';
import type { Augmentation } from '../../augmenters/spec.js';
import { loadList, saveAdded } from '../../augmenters/stored-rows.js';
import type { BlobId } from '../../base/hash.js';
import type { StepContext } from '../../base/step.js';
import { namesIn, type Example, type Prediction } from '../../data/example.js';
import { Review, type Correction } from '../../data/review.js';
import { seenInTrain } from '../../data/splits.js';
import type { TaskName } from '../../data/tasks/task.js';
import { wordingOf } from '../../evaluation/measures.js';
import { score } from '../../evaluation/scores.js';
import type { Measures } from '../cells.js';
import type { RunSpec } from '../spec.js';

/** It leaves out the rows that occur in train. */
export async function scoreF1(
  inputs: { task: TaskName; train: BlobId; rows: BlobId; predictions: BlobId },
  { blobs }: StepContext,
) {
  const rows = await blobs.getJson<Example[]>(inputs.rows);
  const predicted = await blobs.getJson<Prediction[]>(inputs.predictions);
  const seen = seenInTrain(await blobs.getJson<Example[]>(inputs.train), rows);
  const unseen = (_: unknown, i: number) => !seen[i];
  return { f1: score(inputs.task, rows.filter(unseen), predicted.filter(unseen)).f1 };
}

/** `refereed` is a referee's predictions for the added rows. */
export async function measure(
  inputs: { train: BlobId; added: BlobId; refereed?: BlobId },
  { blobs }: StepContext,
): Promise<Measures> {
  const all = await blobs.getJson<Example[]>(inputs.added);
  const isNew = (_: unknown, i: number) => all[i].origin !== 'label-names';
  const added = all.filter(isNew);
  const textsOf = (rows: Example[]) => rows.map(({ text }) => text);
  const wording = wordingOf(textsOf(added), textsOf(await blobs.getJson<Example[]>(inputs.train)));
  const refereed = (await loadList<Prediction>(blobs, inputs.refereed)).filter(isNew);
  if (refereed.length === 0) return wording;
  // Of several labels, the first is the one that the row counts for.
  const isFaithful = (row: Example, i: number) =>
    [refereed[i].labels ?? refereed[i].label].flat().includes(namesIn(row)[0]);
  return { ...wording, fidelity: (100 * added.filter(isFaithful).length) / added.length };
}

/** Takes out the rows that reviewers have rejected, and corrects labels. If nothing changes, the rows keep their blob. */
export async function applyReview(
  inputs: Pick<Augmentation, 'added' | 'account' | 'dropped'> & Pick<RunSpec, 'rejected' | 'corrected'>,
  { blobs }: StepContext,
) {
  const { rejected, corrected, ...made } = inputs;
  const review = new Review(await loadList<string>(blobs, rejected), await loadList<Correction>(blobs, corrected));
  const reviewed = review.apply(await blobs.getJson<Example[]>(made.added));
  if (reviewed.rejected.length + reviewed.corrected.length === 0) return made;
  const { account, dropped } = withReview(await blobs.getJson<Account>(made.account), reviewed);
  return saveAdded(blobs, reviewed.kept, account, [...(await loadList<Dropped>(blobs, made.dropped)), ...dropped]);
}
