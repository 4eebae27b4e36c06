import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Weights } from '../layers.js';
import { TensorFile } from '../safetensors.js';
import { addTo, rowOf, rowsOf, type Floats } from '../values.js';
import { parseConfig, type NetworkRole } from './config.js';
import { weightFiles } from './model-files.js';
import { loadTokenizer, type Tokenizer } from './tokenizer.js';

export interface Checkpoint<Config> {
  config: Config;
  tokenizer: Tokenizer;
  tensors: Omit<Weights, 'transposed'>;
}

/** The files of a Hugging Face model folder. Weights are named without the prefix that a task's head adds. */
export function openCheckpoint<Config>(folder: string, role: NetworkRole, lowerCase = false): Checkpoint<Config> {
  const config = parseConfig<Config>(readFileSync(join(folder, 'config.json'), 'utf8'), folder, role);
  const files = weightFiles(folder).map((file) => TensorFile.open(join(folder, file)));
  const plain = (name: string) =>
    name
      .replace(/^(transformer(?=\.(h|wte|wpe|ln_f)\.)|bert|distilbert|roberta|mpnet|model)\./, '')
      .replace(/\.gamma$/, '.weight')
      .replace(/\.beta$/, '.bias');
  const places = new Map(files.flatMap((file) => file.names().map((name) => [plain(name), { file, name }] as const)));
  const placeOf = (name: string) => places.get(name) ?? { file: files[0], name };
  return {
    config,
    tokenizer: loadTokenizer(folder, lowerCase),
    tensors: {
      has: (name) => places.has(name),
      get(plainName) {
        const { file, name } = placeOf(plainName);
        return file.get(name);
      },
      shapeOf(plainName) {
        const { file, name } = placeOf(plainName);
        return file.entry(name).shape;
      },
    },
  };
}

/** Token plus position embeddings, `[tokens, width]`. They are looked up here, so no graph holds the large table. */
export function embed(words: Floats, places: Floats, ids: readonly number[], positions: readonly number[]): Floats {
  const result = rowsOf(words, ids);
  positions.forEach((position, token) => addTo(rowOf(result, token), rowOf(places, position)));
  return result;
}
