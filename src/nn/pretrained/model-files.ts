// Which files of a Hugging Face model folder Tenfold reads.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../base/errors.js';
import type { Edition } from '../../base/pretrained.js';
import { readOptional } from './json-file.js';
import { LENGTH_FILE, MODULES_FILE, modulesOf, POOLING_FILE, PROMPTS_FILE } from './sentence-config.js';
import { TOKENIZER_CONFIG, TOKENIZER_FILE, VOCABULARY_FILE } from './tokenizer.js';
import type { NetworkRole } from './config.js';

export const CONFIG_FILE = 'config.json';
export const GENERATION_CONFIG = 'generation_config.json';
export const CHAT_TEMPLATE_FILE = 'chat_template.jinja';
const WEIGHTS_FILE = 'model.safetensors';
const SHARDS_FILE = 'model.safetensors.index.json';

const SETTINGS: Record<NetworkRole, string[]> = {
  encoder: [MODULES_FILE, LENGTH_FILE, PROMPTS_FILE, TOKENIZER_CONFIG],
  generator: [TOKENIZER_CONFIG, GENERATION_CONFIG, CHAT_TEMPLATE_FILE],
};

/** Of its `choices`, the first that the model has is read. */
export interface Wanted {
  choices: string[];
  optional?: boolean;
}

/** Whether a name stays within a model's folder, or that of one of its modules. */
export const isModelFile = (name: string) => /^(\w+\/)?\w[\w.-]*$/.test(name);

/** The file of a model's weights, or its shards. */
export function weightFiles(folder: string): string[] {
  if (existsSync(join(folder, WEIGHTS_FILE))) return [WEIGHTS_FILE];
  const index = readOptional<{ weight_map?: Record<string, string> }>(folder, SHARDS_FILE);
  if (!index) return [WEIGHTS_FILE];
  const shards = [...new Set(Object.values(index.weight_map ?? {}))].sort();
  if (shards.length > 0 && shards.every(isModelFile)) return shards;
  throw new InputError(`${join(folder, SHARDS_FILE)} does not list shards in its own folder.`);
}

/** The small files. Later ones depend on what earlier ones say, so a download fetches each before it asks for more. */
export function* settingFiles(
  folder: string,
  role: NetworkRole,
  { whole }: Edition,
  model = folder,
): Generator<Wanted> {
  yield { choices: [CONFIG_FILE] };
  for (const file of whole ? SETTINGS[role] : [LENGTH_FILE]) yield { choices: [file], optional: true };
  const modules = whole ? modulesOf(folder, model).filter(({ type }) => type === 'Pooling' || type === 'Dense') : [];
  for (const { config } of modules) yield { choices: [config] };
  if (modules.length === 0) yield { choices: [POOLING_FILE], optional: true };
}

export const TOKENIZER: Wanted = { choices: [TOKENIZER_FILE, VOCABULARY_FILE] };

/** The weights, likewise. */
export function* dataFiles(folder: string, { whole }: Edition): Generator<Wanted> {
  for (const { type, weights } of whole ? modulesOf(folder) : []) if (type === 'Dense') yield { choices: [weights] };
  yield { choices: [WEIGHTS_FILE, SHARDS_FILE] };
  for (const shard of weightFiles(folder)) if (shard !== WEIGHTS_FILE) yield { choices: [shard] };
}

/** The names of the files that a folder has, in the order in which its hash reads them. Refuses one that lacks any. */
export function modelFiles(folder: string, role: NetworkRole, edition: Edition): string[] {
  const wanted = [...settingFiles(folder, role, edition), TOKENIZER, ...dataFiles(folder, edition)];
  const found = wanted.map(({ choices }) => choices.find((file) => existsSync(join(folder, file))));
  const missing = wanted.filter(({ optional }, i) => !optional && !found[i]).map(({ choices }) => choices[0]);
  if (missing.length > 0) throw new InputError(`The model folder ${folder} lacks ${missing.join(', ')}.`);
  const files = found.filter((file) => file !== undefined);
  if (edition.whole) return files;
  return [CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE, POOLING_FILE, LENGTH_FILE].filter((file) => files.includes(file));
}
