import type { Logits } from '../../augmenters/entry.js';
import { additionsOf } from '../../augmenters/rules/draw.js';
import type { Additions, AugmenterName } from '../../augmenters/spec.js';
import { loadList, loadLogits, loadShards, withTrusted } from '../../augmenters/stored-rows.js';
import { distinct, type BlobId } from '../../base/hash.js';
import type { StepContext } from '../../base/step.js';
import { USER, type Example, type Mention, type Text } from '../../data/example.js';
import type { Synonyms } from '../../data/glossary.js';
import type { TaskName } from '../../data/tasks/task.js';
import type { Fitted } from '../../evaluation/trust.js';
import { decode } from '../../inference/decoders.js';
import { codeOf } from '../../models/load.js';
import { saveOutputs } from '../../models/model.js';
import { fingerprintsOf, packModel, trainingRowsOf } from '../../models/packed-model.js';
import { Pretrained, type Locate } from '../../models/pretrained.js';
import type { ModelSpec } from '../../models/spec.js';

/** The members of a blend take turns. */
const MODELS_KEPT = 3;

/** A model with no members, and the version of its entry. */
export interface Member {
  model: ModelSpec;
  version: number;
}

const encoders = new WeakMap<Locate, Pretrained>();
const pretrainedOf = ({ locate }: StepContext) =>
  encoders.get(locate) ?? encoders.set(locate, new Pretrained(locate)).get(locate)!;

export async function train(
  inputs: Member &
    Additions & { task: TaskName; train: BlobId; seed?: number; brief?: true; regexes?: BlobId; names?: BlobId },
  context: StepContext,
) {
  const { model, task, seed = 0, brief } = inputs;
  const own = await context.blobs.getJson<Example[]>(inputs.train);
  const { rows, added } = withTrusted(own, await additionsOf(context.blobs, inputs, own.length, seed));
  const regexes = await loadList<Mention>(context.blobs, inputs.regexes);
  const names = await loadList<Mention>(context.blobs, inputs.names);
  const code = await codeOf(model);
  const saved = await code.train(
    model,
    { task, rows, added, regexes, names, seed, brief },
    pretrainedOf(context),
    context.job,
  );
  return { saved: await context.blobs.put(saved) };
}

export function loadMember({ model, saved }: Member & { saved: BlobId }, context: StepContext) {
  const load = async () => (await codeOf(model)).load(model, await context.blobs.get(saved), pretrainedOf(context));
  return context.keep([model, saved], load, MODELS_KEPT);
}

export async function infer(
  { texts, vectors, ...member }: Member & { saved: BlobId; texts: BlobId; vectors?: true },
  context: StepContext,
) {
  const { blobs, job } = context;
  const loaded = await loadMember(member, context);
  const outputs = await loaded.infer(await blobs.getJson<Text[]>(texts), job.progress);
  return { outputs: await blobs.put(saveOutputs({ ...outputs, vectors: vectors && outputs.vectors })) };
}

export async function predict(
  { task, logits, texts }: { task: TaskName; logits: Logits; texts: BlobId },
  { blobs }: StepContext,
) {
  const predictions = decode(task, await loadLogits(blobs, logits), await blobs.getJson<Text[]>(texts));
  return { predictions: await blobs.putJson(predictions) };
}

/** The model as a blob of its own, which no tidying up deletes. */
export async function packageModel(
  inputs: {
    task: TaskName;
    model: ModelSpec;
    members: BlobId[];
    augmenter: AugmenterName;
    train: BlobId;
    added?: BlobId;
    /** The texts that taught it silence. */
    strays?: BlobId[];
    synonyms?: BlobId;
    textColumns?: BlobId;
    fitted: BlobId;
  },
  { blobs }: StepContext,
) {
  const { task, model, augmenter } = inputs;
  const train = await blobs.getJson<Example[]>(inputs.train);
  const rows = train.filter(({ origin }) => origin === USER);
  const added = inputs.added === undefined ? undefined : await blobs.getJson<Example[]>(inputs.added);
  const { calibration } = await blobs.getJson<Fitted>(inputs.fitted);
  const combinations = distinct(rows.flatMap(({ labels = [] }) => (labels.length > 1 ? [labels] : [])));
  const facts = {
    task,
    model,
    augmenter,
    rows: rows.length,
    added: added?.length,
    calibration,
    combinations: combinations.length > 0 ? combinations : undefined,
    synonyms: inputs.synonyms === undefined ? undefined : await blobs.getJson<Synonyms>(inputs.synonyms),
    textColumns: inputs.textColumns === undefined ? undefined : await blobs.getJson<string[]>(inputs.textColumns),
    trainingRows: trainingRowsOf(rows),
    ...fingerprintsOf(
      train.concat(
        added?.filter(({ trusted }) => trusted) ?? [],
        await loadShards<Example>(blobs, inputs.strays ?? []),
      ),
    ),
  };
  const saved = await Promise.all(inputs.members.map((id) => blobs.get(id)));
  return { model: await blobs.put(packModel({ ...facts, saved })) };
}
