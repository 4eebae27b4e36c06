// The weight files of an export. Tenfold reads them as it reads any model's, and the ONNX files point into them.
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { sum } from '../base/collections.js';
import type { Precision } from '../base/device.js';
import type { ModelRef } from '../base/pretrained.js';
import { mergeAdapter } from '../nn/merge-adapter.js';
import type { StoredTensors } from '../nn/onnx.js';
import { modelFiles, weightFiles } from '../nn/pretrained/model-files.js';
import { readSentenceConfig } from '../nn/pretrained/sentence-config.js';
import { TOKENIZER_FILE, tokenizerDefinition } from '../nn/pretrained/tokenizer.js';
import { TensorFile } from '../nn/safetensors.js';
import type { Floats, Tensors } from '../nn/values.js';
import { weightFile } from '../nn/weight-file.js';

/** Smaller matrices, and the heads, would save too little. */
const LEAST_QUANTISED = 1024;

const isLarge = (name: string, { data, shape }: Floats) =>
  shape.length === 2 && data.length >= LEAST_QUANTISED && !/^(head|label)\./.test(name);

/** How an export holds its weights. `small` has most of them in 4 bits. */
export type Storage = Precision | 'small';

/** In a small export, an encoder's layers keep 8 bits if they have no more weights than this. */
const MOST_IN_EIGHT_BITS = 12_000_000;

/** Which of an encoder's weights are read. */
export type Wanted = (name: string) => boolean;

/** Those of the first `depth` layers, or with none only the embeddings. A pooler or a masked head is never read. */
export const weightsUpTo =
  (depth: number): Wanted =>
  (name) => {
    if (/^(\w+\.)?embeddings\./.test(name)) return true;
    const layer = Number(/\blayers?\.(\d+)\./.exec(name)?.[1] ?? 0);
    return /^(\w+\.)?(encoder|transformer|layers|final_norm)\./.test(name) && layer < depth;
  };

const isTable = (name: string) => /(word|tok)_embeddings/.test(name);

function tensorsIn(paths: string[], isWanted: Wanted = () => true): Tensors {
  const tensors: Tensors = new Map();
  for (const file of paths.map((path) => TensorFile.open(path))) {
    // Older checkpoints hold their position ids, as integers.
    const names = file.names().filter((name) => isWanted(name) && !name.endsWith('_ids'));
    for (const name of names) tensors.set(name, file.get(name));
  }
  return tensors;
}

/** The files of one member. */
export class WeightFiles {
  readonly stored: StoredTensors = new Map();

  constructor(
    private readonly folder: string,
    readonly storage: Storage,
  ) {}

  /** The large tensors for which `isCoarse` holds may have 4 bits. */
  async write(file: string, tensors: Tensors, info: unknown = {}, isCoarse: Wanted = () => false): Promise<void> {
    const { chunks, contents } = weightFile(tensors, info, (name, value) => {
      if (this.storage === 'float32' || !isLarge(name, value)) return 32;
      return this.storage === 'small' && isCoarse(name) ? 4 : 8;
    });
    await writeFile(await this.placeOf(file), chunks);
    for (const [content, tensor] of contents()) this.stored.set(content, { ...tensor, file });
  }

  /**
   * Copies the encoder in `from` to the subfolder `name`. In float32 its adapters stay in `trained`, so that the export
   * computes the very bits that the run did. In fewer bits they are moved from there into the weights.
   */
  async writeEncoder(from: string, name: string, encoder: ModelRef, wanted: Wanted, trained: Tensors): Promise<void> {
    const shards = weightFiles(from);
    const tensors = tensorsIn(
      shards.map((shard) => join(from, shard)),
      wanted,
    );
    if (this.storage !== 'float32') for (const [layer, weight] of tensors) mergeAdapter(layer, weight, trained);
    const inLayers = sum(Array.from(tensors, ([each, { data }]) => (isTable(each) ? 0 : data.length)));
    const isCoarse = (each: string) => isTable(each) || (inLayers > MOST_IN_EIGHT_BITS && !each.includes('embeddings'));
    await this.write(`${name}/model.safetensors`, tensors, {}, isCoarse);

    const files = modelFiles(from, 'encoder', encoder);
    for (const file of files.filter((each) => !shards.includes(each) && !each.endsWith('.index.json'))) {
      if (file.endsWith('.safetensors')) await this.write(`${name}/${file}`, tensorsIn([join(from, file)]));
      else await copyFile(join(from, file), await this.placeOf(`${name}/${file}`));
    }
    // Other runtimes read this file alone.
    const { lowerCase } = readSentenceConfig(from, encoder);
    await writeFile(join(this.folder, name, TOKENIZER_FILE), JSON.stringify(tokenizerDefinition(from, lowerCase)));
  }

  private async placeOf(file: string): Promise<string> {
    const path = join(this.folder, file);
    await mkdir(dirname(path), { recursive: true });
    return path;
  }
}
