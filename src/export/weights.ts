// The weight files of an export. Tenfold reads them as it reads any model's, and the ONNX files point into them.
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { mergeAdapter } from '../nn/merge-adapter.js';
import type { StoredTensors } from '../nn/onnx.js';
import { modelFiles, weightFiles } from '../nn/pretrained/model-files.js';
import { readSentenceConfig } from '../nn/pretrained/sentence-config.js';
import { TOKENIZER_FILE, tokenizerDefinition } from '../nn/pretrained/tokenizer.js';
import { TensorFile } from '../nn/safetensors.js';
import type { Floats, Tensors } from '../nn/values.js';
import { weightFile } from '../nn/weight-file.js';
import type { Precision } from '../base/device.js';
import type { ModelRef } from '../base/pretrained.js';

/** What an encoder's checkpoint has besides, such as a pooler or a masked head, is never read. */
export const ENCODER_WEIGHTS = /^(\w+\.)?(embeddings|encoder|transformer|layers|final_norm)\./;
export const EMBEDDING_WEIGHTS = /^(\w+\.)?embeddings\./;

/** Smaller matrices, and the heads, would save too little. */
const LEAST_QUANTISED = 1024;

const isLarge = (name: string, { data, shape }: Floats) =>
  shape.length === 2 && data.length >= LEAST_QUANTISED && !/^(head|label)\./.test(name);

function tensorsIn(paths: string[], wanted = /^/): Tensors {
  const tensors: Tensors = new Map();
  for (const file of paths.map((path) => TensorFile.open(path))) {
    // Older checkpoints hold their position ids, as integers.
    const names = file.names().filter((name) => wanted.test(name) && !name.endsWith('_ids'));
    for (const name of names) tensors.set(name, file.get(name));
  }
  return tensors;
}

/** The files of one member. */
export class WeightFiles {
  readonly stored: StoredTensors = new Map();

  constructor(
    private readonly folder: string,
    readonly precision: Precision,
  ) {}

  async write(file: string, tensors: Tensors, info: unknown = {}): Promise<void> {
    const { chunks, contents } = weightFile(
      tensors,
      info,
      (...tensor) => this.precision === 'int8' && isLarge(...tensor),
    );
    await writeFile(await this.placeOf(file), chunks);
    for (const [content, tensor] of contents()) this.stored.set(content, { ...tensor, file });
  }

  /**
   * Copies the encoder in `from` to the subfolder `name`. In float32 its adapters stay in `trained`, so that the export
   * computes the very bits that the run did. In int8 they are moved from there into the weights.
   */
  async writeEncoder(from: string, name: string, encoder: ModelRef, wanted: RegExp, trained: Tensors): Promise<void> {
    const shards = weightFiles(from);
    const tensors = tensorsIn(
      shards.map((shard) => join(from, shard)),
      wanted,
    );
    if (this.precision === 'int8') for (const [layer, weight] of tensors) mergeAdapter(layer, weight, trained);
    await this.write(`${name}/model.safetensors`, tensors);

    const files = modelFiles(from, 'encoder', encoder);
    for (const file of files.filter((each) => !shards.includes(each) && !each.endsWith('.index.json'))) {
      if (file.endsWith('.safetensors')) await this.write(`${name}/${file}`, tensorsIn([join(from, file)]));
      else await copyFile(join(from, file), await this.placeOf(`${name}/${file}`));
    }
    // Other runtimes read this file alone.
    const { lowerCase } = readSentenceConfig(from, encoder);
    if (lowerCase || !files.includes(TOKENIZER_FILE))
      await writeFile(join(this.folder, name, TOKENIZER_FILE), JSON.stringify(tokenizerDefinition(from, lowerCase)));
  }

  private async placeOf(file: string): Promise<string> {
    const path = join(this.folder, file);
    await mkdir(dirname(path), { recursive: true });
    return path;
  }
}
