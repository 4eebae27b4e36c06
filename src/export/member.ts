// One member of a model in an export: its files, and what the scripts need to know of it.
import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { TASKS } from '../data/tasks/index.js';
import { MOST_PIECES } from '../inference/segments.js';
import { isBiLstm } from '../models/encoders/bilstm.js';
import { unknownSymbols } from '../models/encoders/symbol-names.js';
import type { Transformer } from '../models/encoders/transformer.js';
import { MODELS } from '../models/index.js';
import { codeOf, type ModelSource } from '../models/load.js';
import type { Model } from '../models/model.js';
import type { Network } from '../models/network.js';
import { Pretrained } from '../models/pretrained.js';
import { membersOf, type ModelSpec } from '../models/spec.js';
import { TOKENIZER_FILE, type Tokenizer } from '../nn/pretrained/tokenizer.js';
import { loadTensors } from '../nn/safetensors.js';
import { contentOf } from '../nn/weight-file.js';
import { networkOnnx } from './graphs.js';
import { numbered, weightsFile } from './open.js';
import type { MemberFiles } from './runtime/members.js';
import { WeightFiles, weightsUpTo, type Storage } from './weights.js';

export interface ExportedMember extends Pick<Model, 'labels' | 'tags'> {
  /** With the places of its pretrained parts in the folder. */
  spec: ModelSpec;
  width?: number;
  /** Absent if no script can read it. */
  reading?: Pick<MemberFiles, 'reader'> & Partial<MemberFiles>;
}

/** The files that the script reads for a member. */
export function filesOf({ reading }: ExportedMember): string[] {
  const { trained, symbols, tokenizer, vectors, model, head, weights = [] } = reading!;
  return [trained, symbols, tokenizer, vectors, model, head, ...weights].filter((name) => name !== undefined);
}

const VECTORS_FILE = 'vectors.txt';

/** Writes the member's weights, and returns it with their places. */
async function writeWeights(source: ModelSource, position: number, files: WeightFiles, folder: string) {
  const member = membersOf(source.model)[position];
  const saved = (await codeOf(member)).forExport?.(source.saved[position]) ?? source.saved[position];
  const { tensors, info } = loadTensors(saved);
  const { script, options } = MODELS[member.name];
  const placed = { ...member };
  if (member.vectors) {
    await copyFile(await source.locate(member.vectors, 'vectors'), join(folder, VECTORS_FILE));
    placed.vectors = { ...member.vectors, name: VECTORS_FILE };
  } else if (member.encoder && !script) {
    const name = numbered('encoder', position);
    // A model that could take word vectors reads only its encoder's table.
    const depth = 'vectors' in options ? 0 : (await new Pretrained(source.locate).transformer(member)).bert.depth;
    const wanted = weightsUpTo(depth);
    await files.writeEncoder(await source.locate(member.encoder, 'encoder'), name, member.encoder, wanted, tensors);
    placed.encoder = { ...member.encoder, name };
  }
  // What a script reads may be in 8 bits already, and is not widened.
  if (script && files.storage === 'float32') await writeFile(join(folder, weightsFile(position)), saved);
  else await files.write(weightsFile(position), tensors, info);
  return placed;
}

/** Writes the names by which the member reads the symbols that its tokenizer lacks, and returns the file's name. */
async function writeSymbols(tokenizer: Tokenizer, position: number, folder: string): Promise<string> {
  const file = `${numbered('symbols', position)}.json`;
  await writeFile(join(folder, file), JSON.stringify(unknownSymbols(tokenizer)));
  return file;
}

async function encoderReading({ encoder }: Network, spec: ModelSpec, pretrained: Pretrained, files: WeightFiles) {
  const transformer = spec.vectors ? undefined : await pretrained.transformer(spec);
  const pieces = transformer && {
    tokenizer: `${spec.encoder!.name}/${TOKENIZER_FILE}`,
    marks: transformer.bert.tokenizer.marks,
    mostPieces: MOST_PIECES,
  };
  if (isBiLstm(encoder)) {
    const table = transformer && files.stored.get(contentOf(transformer.bert.words))!;
    const vectors = table ? { ...pieces, table: { file: table.file, name: table.name } } : { vectors: VECTORS_FILE };
    return { reader: 'bilstm' as const, ...encoder.inputs, ...vectors };
  }
  const { prompt, gap, window } = (encoder as Transformer).reading;
  return { reader: 'transformer' as const, ...pieces, prompt, gap, window };
}

export async function exportMember(
  source: ModelSource,
  position: number,
  folder: string,
  storage: Storage,
): Promise<ExportedMember> {
  const files = new WeightFiles(folder, storage);
  const spec = await writeWeights(source, position, files, folder);

  // The graphs are built from what was written, so that they find their weights there.
  const trained = weightsFile(position);
  const pretrained = new Pretrained(({ name }) => Promise.resolve(join(folder, name)));
  const code = await codeOf(spec);
  const model = await code.load(spec, await readFile(join(folder, trained)), pretrained);
  await model.release();
  const { labels, tags, network, excerpt } = model;
  const { script } = MODELS[spec.name];
  const tokenizer =
    spec.encoder?.symbolNames && (model.tokenizer ?? (await pretrained.transformer(spec)).bert.tokenizer);
  const symbols = tokenizer && (await writeSymbols(tokenizer, position, folder));
  if (!network) return { spec, labels, tags, reading: script && { reader: script, trained, symbols, excerpt } };

  const { encoder } = network;
  const isSoftmax = TASKS[source.task].heads.includes('label');
  const onnx = networkOnnx(network, files.stored, isSoftmax ? (source.calibration?.label?.slope ?? 1) : undefined);
  const names: Record<string, string> = {};
  for (const [part, bytes] of Object.entries(onnx)) {
    if (!bytes) continue;
    names[part] = `${numbered(part, position)}.onnx`;
    await writeFile(join(folder, names[part]), bytes);
  }
  const reading = {
    ...(await encoderReading(network, spec, pretrained, files)),
    ...names,
    ruler: network.ruler && trained,
    symbols,
    excerpt,
    weights: [...new Set(Array.from(files.stored.values(), ({ file }) => file))],
    wordWindow: encoder.segmenter.window,
    pooledWidth: encoder.sumWidth ?? encoder.width,
  };
  return { spec, labels, tags, width: encoder.width, reading };
}
