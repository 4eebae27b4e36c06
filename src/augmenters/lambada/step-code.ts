import type { BlobId } from '../../base/hash.js';
import type { StepContext } from '../../base/step.js';
import { namesIn, type Example } from '../../data/example.js';
import type { TaskName } from '../../data/tasks/task.js';
import { teach } from '../../models/heads/index.js';
import { shortfallNote } from '../account.js';
import type { Logits } from '../entry.js';
import { loadList, loadLogits, loadMap, loadPerClass, loadShards, loadSources, saveAdded } from '../stored-rows.js';
import type { Candidate } from '../writers/generate.js';
import { shardsOf, wantedCounts } from './counts.js';
import { filterCandidates, type SelectionName } from './filter.js';
import { screenCandidates, type RejectedCandidate, type ValidCandidate } from './screen.js';

/** `oversampling` is the number of candidates for each row wanted. */
export async function planGeneration(
  {
    train,
    oversampling,
    perClass,
    share,
  }: { train: BlobId; oversampling: number; perClass?: number | BlobId; share?: number },
  { blobs }: StepContext,
) {
  const given = await loadPerClass(blobs, perClass);
  const wanted = [...wantedCounts(await blobs.getJson<Example[]>(train), oversampling, given, share)];
  const shards = shardsOf(new Map(wanted.map(([label, rows]) => [label, oversampling * rows])));
  return {
    wanted: await blobs.putJson(wanted),
    orders: await blobs.putJson(shards),
    shards: shards.length,
    candidates: wanted.reduce((total, [, rows]) => total + oversampling * rows, 0),
  };
}

/** `names` are rows too, which a candidate may not copy. `most` of the unlabelled texts join the valid candidates. */
export async function screen(
  inputs: { train: BlobId; names?: BlobId; shards: BlobId[]; unlabelled?: BlobId; most?: number },
  { blobs }: StepContext,
) {
  const rows = [...(await loadSources(blobs, inputs.train)), ...(await loadList<Example>(blobs, inputs.names))];
  const unlabelled = (await loadList<string>(blobs, inputs.unlabelled)).slice(0, inputs.most);
  const { valid, rejected } = screenCandidates(await loadShards<Candidate>(blobs, inputs.shards), rows, unlabelled);
  return { valid: await blobs.putJson(valid), rejected: await blobs.putJson(rejected) };
}

export interface FilterInputs {
  name: string;
  task: TaskName;
  selection: SelectionName;
  train: BlobId;
  valid: BlobId;
  rejected: BlobId;
  /** ValidCandidate texts that a language model gave no label. */
  unanswered?: BlobId;
  logits: Logits;
  /** Rows that are added beside the kept ones. */
  names?: BlobId;
  wanted: BlobId;
  seed: number;
}

export async function filter(inputs: FilterInputs, { blobs }: StepContext) {
  const outputs = await loadLogits(blobs, inputs.logits);
  const valid = await blobs.getJson<ValidCandidate[]>(inputs.valid);
  const unanswered = (await loadList<ValidCandidate>(blobs, inputs.unanswered)).flatMap(
    ({ text, label }): RejectedCandidate[] =>
      label === undefined ? [] : [{ text, label, reason: 'judge gave no label' }],
  );
  const { kept, classes, dropped } = filterCandidates({
    ...inputs,
    own: await loadSources(blobs, inputs.train),
    valid,
    rejected: [...(await blobs.getJson<RejectedCandidate[]>(inputs.rejected)), ...unanswered],
    judged: {
      labels: outputs.labels,
      softLabels: teach(inputs.task, outputs, valid),
      closeness: outputs.scores.closeness?.data,
    },
    wanted: await loadMap<number>(blobs, inputs.wanted),
  });
  // A class that wants no rows does not get its name either.
  const unwanted = new Set(classes.filter((each) => each.wanted === 0).map(({ label }) => label));
  const names = (await loadList<Example>(blobs, inputs.names)).filter((row) => !unwanted.has(namesIn(row)[0]));

  return saveAdded(blobs, names.concat(kept), { classes, notes: shortfallNote(classes) }, dropped);
}
