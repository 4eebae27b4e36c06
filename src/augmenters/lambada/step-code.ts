import { labelsIn, namesIn, type Example } from '../../data/example.js';
import { chatWith } from '../../endpoints/chat.js';
import { teach } from '../../models/heads/index.js';
import { openLanguageModel } from '../../nn/architectures/open-language-model.js';
import type { TaskName } from '../../spec/names.js';
import type { Endpoint, ModelRef } from '../../spec/pretrained.js';
import type { BlobId } from '../../spec/run-spec.js';
import type { StepContext } from '../../spec/step.js';
import { shortfallNote } from '../account.js';
import type { Reading } from '../entry.js';
import {
  loadList,
  loadMap,
  loadNamed,
  loadReading,
  loadShards,
  loadSources,
  saveAdded,
  type NamedRows,
} from '../stored-rows.js';
import { askForRows } from './ask.js';
import { shardsOf, wantedCounts, type PerClass } from './counts.js';
import { filterCandidates, type SelectionName } from './filter.js';
import { fineTune, type Lines } from './fine-tune.js';
import { loadGenerator, type Candidate, type Order } from './generate.js';
import { promptsFor } from './prompts.js';
import { screenCandidates, type Flawed, type Sound } from './screen.js';
import { loadWriter } from './write.js';

export interface Shard {
  orders: BlobId;
  shard: number;
  seed: number;
}

const ordersOf = async ({ blobs }: StepContext, { orders, shard }: Shard) =>
  (await blobs.getJson<Order[][]>(orders))[shard];
const languageModel = async ({ locate }: StepContext, ref: ModelRef) =>
  openLanguageModel(await locate(ref, 'generator'));

/** `spare` is the number of candidates for each row wanted. */
export async function planGeneration(
  { train, spare, perClass, share }: { train: BlobId; spare: number; perClass?: number | BlobId; share?: number },
  { blobs }: StepContext,
) {
  const given = typeof perClass === 'string' ? await blobs.getJson<PerClass>(perClass) : perClass;
  const wanted = [...wantedCounts(await blobs.getJson<Example[]>(train), spare, given, share)];
  const shards = shardsOf(new Map(wanted.map(([label, rows]) => [label, spare * rows])));
  return {
    wanted: await blobs.putJson(wanted),
    orders: await blobs.putJson(shards),
    shards: shards.length,
    candidates: wanted.reduce((total, [, rows]) => total + spare * rows, 0),
  };
}

/** What the generator learns: each class's rows after its name. */
export async function writePrompts(inputs: NamedRows, { blobs }: StepContext) {
  const { rows, names } = await loadNamed(blobs, inputs);
  const lines: Lines = { rows, prompts: [...promptsFor(labelsIn(rows), names)] };
  return { lines: await blobs.putJson(lines) };
}

/** With `unlessChat`, a model that follows instructions is left as it is. */
export async function fineTuneGenerator(
  {
    generator,
    lines,
    unlessChat,
    ...settings
  }: { generator: ModelRef; lines: BlobId; epochs?: number; seed: number; unlessChat?: boolean },
  context: StepContext,
): Promise<{ adapters?: BlobId }> {
  const { blobs, job } = context;
  const model = await languageModel(context, generator);
  if (unlessChat && model.chat) return {};
  return {
    adapters: await blobs.put(await fineTune(model, { ...(await blobs.getJson<Lines>(lines)), ...settings }, job)),
  };
}

export async function generate(inputs: Shard & { generator: ModelRef; adapters: BlobId }, context: StepContext) {
  const { blobs, keep, job } = context;
  const generator = await keep([inputs.generator, inputs.adapters], async () =>
    loadGenerator(await languageModel(context, inputs.generator), await blobs.get(inputs.adapters)),
  );
  return {
    candidates: await blobs.putJson(
      await generator.generate(await ordersOf(context, inputs), inputs.seed, job.progress),
    ),
  };
}

export async function write(inputs: Shard & NamedRows & { generator: ModelRef }, context: StepContext) {
  const { blobs, keep, job } = context;
  const writer = await keep(inputs.generator, async () => loadWriter(await languageModel(context, inputs.generator)));
  const asking = { ...(await loadNamed(blobs, inputs)), orders: await ordersOf(context, inputs), seed: inputs.seed };
  return { candidates: await blobs.putJson(await writer.write(asking, job.progress)) };
}

/** `lines` are tagged sentences, which are shown in place of the rows. */
export async function ask(inputs: Shard & NamedRows & { endpoint: Endpoint; lines?: BlobId }, context: StepContext) {
  const { blobs, settings, job } = context;
  const tagged = inputs.lines && { rows: (await blobs.getJson<Lines>(inputs.lines)).rows, isTagged: true };
  const asking = {
    ...(await loadNamed(blobs, inputs)),
    ...tagged,
    orders: await ordersOf(context, inputs),
    seed: inputs.seed,
  };
  const { candidates, ...use } = await askForRows(chatWith(inputs.endpoint, settings.generatorKey), asking, job);
  return { candidates: await blobs.putJson(candidates), ...use };
}

/** `names` are rows too, which a candidate may not copy. `most` of the unlabelled texts join the sound candidates. */
export async function screen(
  inputs: { train: BlobId; names?: BlobId; shards: BlobId[]; unlabelled?: BlobId; most?: number },
  { blobs }: StepContext,
) {
  const rows = [...(await loadSources(blobs, inputs.train)), ...(await loadList<Example>(blobs, inputs.names))];
  const unlabelled = (await loadList<string>(blobs, inputs.unlabelled)).slice(0, inputs.most);
  const { sound, flawed } = screenCandidates(await loadShards<Candidate>(blobs, inputs.shards), rows, unlabelled);
  return { sound: await blobs.putJson(sound), flawed: await blobs.putJson(flawed) };
}

export interface FilterInputs {
  name: string;
  task: TaskName;
  selection: SelectionName;
  train: BlobId;
  sound: BlobId;
  flawed: BlobId;
  /** Sound texts that a language model gave no label. */
  unanswered?: BlobId;
  judged: Reading;
  /** Rows that are added beside the kept ones. */
  names?: BlobId;
  wanted: BlobId;
  seed: number;
}

export async function filter(inputs: FilterInputs, { blobs }: StepContext) {
  const outputs = await loadReading(blobs, inputs.judged);
  const sound = await blobs.getJson<Sound[]>(inputs.sound);
  const unanswered = (await loadList<Sound>(blobs, inputs.unanswered)).flatMap(({ text, label }): Flawed[] =>
    label === undefined ? [] : [{ text, label, reason: 'judge gave no label' }],
  );
  const { kept, classes, dropped } = filterCandidates({
    ...inputs,
    own: await loadSources(blobs, inputs.train),
    sound,
    flawed: [...(await blobs.getJson<Flawed[]>(inputs.flawed)), ...unanswered],
    judged: {
      labels: outputs.labels,
      lessons: teach(inputs.task, outputs, sound),
      closeness: outputs.scores.closeness?.data,
    },
    wanted: await loadMap<number>(blobs, inputs.wanted),
  });
  // A class that wants no rows does not get its name either.
  const unwanted = new Set(classes.filter((each) => each.wanted === 0).map(({ label }) => label));
  const names = (await loadList<Example>(blobs, inputs.names)).filter((row) => !unwanted.has(namesIn(row)[0]));

  return saveAdded(blobs, names.concat(kept), { classes, notes: shortfallNote(classes) }, dropped);
}
