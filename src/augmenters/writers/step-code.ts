import type { BlobId } from '../../base/hash.js';
import type { ModelRef } from '../../base/pretrained.js';
import type { StepContext } from '../../base/step.js';
import { labelsIn } from '../../data/example.js';
import { openLanguageModel } from '../../nn/architectures/open-language-model.js';
import { loadNamed, type NamedRows } from '../stored-rows.js';
import { trainGenerator, type Lines } from './fine-tune.js';
import { loadGenerator, type Order } from './generate.js';
import { loadWriter } from './instructed.js';
import { promptsFor } from './prompts.js';

export interface Shard {
  orders: BlobId;
  shard: number;
  seed: number;
}

const ordersOf = async ({ blobs }: StepContext, { orders, shard }: Shard) =>
  (await blobs.getJson<Order[][]>(orders))[shard];
const languageModel = async ({ locate }: StepContext, ref: ModelRef) =>
  openLanguageModel(await locate(ref, 'generator'));

/** What the generator learns: each class's rows after its name. */
export async function writePrompts(inputs: NamedRows, { blobs }: StepContext) {
  const { rows, names } = await loadNamed(blobs, inputs);
  const lines: Lines = { rows, prompts: [...promptsFor(labelsIn(rows), names)] };
  return { lines: await blobs.putJson(lines) };
}

/** With `unlessChat`, a model that follows instructions is left as it is. */
export async function fineTune(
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
    adapters: await blobs.put(
      await trainGenerator(model, { ...(await blobs.getJson<Lines>(lines)), ...settings }, job),
    ),
  };
}

export async function generate(inputs: Shard & { generator: ModelRef; adapters: BlobId }, context: StepContext) {
  const { blobs, keep, job } = context;
  const generator = await keep([inputs.generator, inputs.adapters], async () =>
    loadGenerator(await languageModel(context, inputs.generator), await blobs.get(inputs.adapters)),
  );
  return {
    candidates: await blobs.putJson(await generator.generate(await ordersOf(context, inputs), inputs.seed, job)),
  };
}

export async function write(inputs: Shard & NamedRows & { generator: ModelRef }, context: StepContext) {
  const { blobs, keep, job } = context;
  const writer = await keep(inputs.generator, async () => loadWriter(await languageModel(context, inputs.generator)));
  const asking = { ...(await loadNamed(blobs, inputs)), orders: await ordersOf(context, inputs), seed: inputs.seed };
  return { candidates: await blobs.putJson(await writer.write(asking, job)) };
}
