// Where candidates come from: steps 2 and 3 of LAMBADA. A new kind of writer is an entry of `WRITERS`.
import { range } from '../../base/collections.js';
import type { BlobId } from '../../base/hash.js';
import { DEFAULT_WRITER, type Endpoint, type ModelRef } from '../../base/pretrained.js';
import type { Step } from '../../base/step.js';
import type { Asked } from '../../llm/use.js';
import type { AugmenterContext } from '../entry.js';
import { ask, readWritten } from '../large-model/steps.js';
import * as steps from './steps.js';

/** The blob of a file's rows, or of its text if it holds pasted replies. */
export interface GeneratorFile {
  file: BlobId;
}

export interface WritingRequest {
  /** The blobs of each shard's orders, and of the rows that each class wants. A large model can go by `perClass` instead. */
  plan?: { orders: BlobId; shards: number; wanted?: BlobId };
  perClass?: number | BlobId;
  share?: number;
  generator?: ModelRef | Endpoint | GeneratorFile;
  generatorEpochs?: number;
  /** The masked model that edits rows, where there is no generator. Rows with mentions to swap need none. */
  editor?: ModelRef;
  /** Sentences with inline tags, to learn from in place of the rows. */
  lines?: BlobId;
  /** A model that follows instructions is asked, and not fine-tuned. */
  instruct?: boolean;
}

/** The blobs of the candidates, and what it took to write them. */
export interface Written {
  shards: BlobId[];
  losses?: BlobId;
  use: Asked[];
}

/** It gives nothing if the request is not of its kind. */
type Writer = (context: AugmenterContext, request: WritingRequest) => Promise<Written | undefined>;

const shardsOf = (plan: WritingRequest['plan'], seed: number) =>
  range(plan!.shards).map((shard) => ({ orders: plan!.orders, shard, seed }));

const edits: Writer = async ({ step, sample: { train, seed } }, { generator, editor, plan }) => {
  if (generator) return undefined;
  const { candidates } = await step(steps.editRows, { train, wanted: plan!.wanted!, editor, seed });
  return { shards: [candidates], use: [] };
};

const file: Writer = async ({ step, sample, spec }, { generator }) => {
  if (!('file' in generator!)) return undefined;
  const { candidates } = await step(readWritten, {
    task: spec.task,
    train: sample.train,
    names: spec.names,
    file: generator.file,
  });
  return { shards: [candidates], use: [] };
};

const endpoint: Writer = async (
  { step, sample: { train, seed }, spec: { task, names } },
  { generator, plan, perClass, share },
) => {
  if (!('url' in generator!)) return undefined;
  const counts = plan ? { orders: plan.orders } : { perClass, share };
  const { candidates, requests, tokens } = await step(ask, {
    task,
    train,
    names,
    seed,
    endpoint: generator,
    ...counts,
  });
  return { shards: [candidates], use: [{ id: candidates, requests, tokens }] };
};

const fineTuned: Writer = async ({ step, each, sample: { train, seed }, spec }, request) => {
  const { plan, generatorEpochs: epochs } = request;
  const generator = request.generator as ModelRef;
  const unlessChat = (request.instruct && !epochs) || undefined;
  // Whether any other model follows instructions shows only once it has been fetched.
  if (unlessChat && generator.name === DEFAULT_WRITER) return undefined;
  const lines = request.lines ?? (await step(steps.writePrompts, { train, names: spec.names })).lines;
  const { adapters, losses } = await step(steps.fineTune, { generator, lines, epochs, seed, unlessChat });
  if (!adapters) return undefined;
  const shards = await each(
    steps.generate,
    shardsOf(plan, seed).map((shard) => ({ ...shard, generator, adapters })),
  );
  return { shards: shards.map(({ candidates }) => candidates), losses, use: [] };
};

const instructed: Writer = async ({ each, sample, spec }, { generator, plan }) => {
  const asking = { train: sample.train, names: spec.names, generator: generator as ModelRef };
  const shards = await each(
    steps.write,
    shardsOf(plan, sample.seed).map((shard) => ({ ...shard, ...asking })),
  );
  return { shards: shards.map(({ candidates }) => candidates), use: [] };
};

/** The first that takes a request writes for it. */
const WRITERS = [edits, file, endpoint, fineTuned, instructed];

export const WRITER_STEPS: Step<never, unknown>[] = [...Object.values(steps), ask, readWritten];

export async function writeCandidates(context: AugmenterContext, request: WritingRequest): Promise<Written> {
  for (const writer of WRITERS) {
    const written = await writer(context, request);
    if (written) return written;
  }
  throw new Error('No writer took the request.');
}
