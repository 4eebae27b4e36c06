import type { BlobId } from '../../base/hash.js';
import { counted } from '../../base/messages.js';
import type { StepContext } from '../../base/step.js';
import { POOL, USER, type Example } from '../../data/example.js';
import type { TaskName } from '../../data/tasks/task.js';
import { blendOutputs } from '../../inference/outputs.js';
import { teach } from '../../models/heads/index.js';
import type { Account } from '../account.js';
import type { Logits } from '../entry.js';
import { loadList, loadMemberOutputs, saveAdded } from '../stored-rows.js';
import { spread } from './spread.js';

export async function listTexts({ unlabelled, most }: { unlabelled: BlobId; most?: number }, { blobs }: StepContext) {
  const texts = (await blobs.getJson<string[]>(unlabelled)).slice(0, most);
  return { texts: await blobs.putJson(texts.map((text) => ({ text }))) };
}

/** `names` are rows that are added beside the texts, and `account` is that of their writer. */
export async function teachTexts(
  inputs: {
    task: TaskName;
    train: BlobId;
    texts: BlobId;
    logits: Logits;
    unanswered?: BlobId;
    names?: BlobId;
    account?: BlobId;
  },
  { blobs }: StepContext,
) {
  const texts = await blobs.getJson<{ text: string }[]>(inputs.texts);
  const members = await loadMemberOutputs(blobs, inputs.logits);
  const outputs = blendOutputs(inputs.logits.model, members);
  const train = await blobs.getJson<Example[]>(inputs.train);
  // A language model's answers stand as they are.
  if (!inputs.unanswered && train.every(({ label }) => label !== undefined)) {
    const expected = outputs.labels.map((label) => train.filter((row) => row.label === label).length / train.length);
    const vectors = members.flatMap((member) => member.vectors ?? []);
    outputs.scores.logits = await spread(
      outputs.scores.logits!,
      vectors,
      expected,
      train.every(({ origin }) => origin !== USER),
    );
  }
  const softLabels = teach(inputs.task, outputs, texts);
  const rows = texts.map(({ text }, i): Example => ({ id: `${POOL}-${i + 1}`, text, origin: POOL, ...softLabels[i] }));
  const names = await loadList<Example>(blobs, inputs.names);
  const { length: unanswered } = await loadList(blobs, inputs.unanswered);
  const earlier = inputs.account ? await blobs.getJson<Account>(inputs.account) : undefined;
  const notes = [
    ...(earlier?.notes ?? []),
    `The teacher labelled ${counted(rows.length, 'text')}${unanswered > 0 ? `, and gave ${unanswered} no label` : ''}.`,
  ];
  return saveAdded(blobs, names.concat(rows), { classes: earlier?.classes, notes });
}
