import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Weights } from '../layers.js';
import { TensorFile, type Table } from '../safetensors.js';
import { addTo, rowOf, type Floats } from '../values.js';
import { parseConfig, type NetworkRole } from './config.js';
import { weightFiles } from './model-files.js';
import { loadTokenizer, type Tokenizer } from './tokenizer.js';

export interface Checkpoint<Config> {
  config: Config;
  tokenizer: Tokenizer;
  tensors: Omit<Weights, 'transposed'> & { table: (name: string) => Table };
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
  const inFile =
    <T>(use: (file: TensorFile, name: string) => T) =>
    (plainName: string) => {
      const { file, name } = places.get(plainName) ?? { file: files[0], name: plainName };
      return use(file, name);
    };
  return {
    config,
    tokenizer: loadTokenizer(folder, lowerCase),
    tensors: {
      has: (name) => places.has(name),
      get: inFile((file, name) => file.get(name)),
      table: inFile((file, name) => file.table(name)),
      shapeOf: inFile((file, name) => file.shapeOf(name)),
    },
  };
}

/** Adds position embeddings to the `words [tokens, width]`. Those are looked up outside, so no graph holds their table. */
export function withPlaces(words: Floats, places: Floats, positions: readonly number[]): Floats {
  positions.forEach((position, token) => addTo(rowOf(words, token), rowOf(places, position)));
  return words;
}
