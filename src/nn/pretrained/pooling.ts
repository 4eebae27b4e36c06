import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../base/errors.js';

export const POOLING_FILE = '1_Pooling/config.json';
export const LENGTH_FILE = 'sentence_bert_config.json';

/** Vectors are brought to length 1, so dividing by the root of the length is the mean too. */
const MODES: Record<string, 'first' | 'mean' | undefined> = {
  cls: 'first',
  cls_token: 'first',
  mean: 'mean',
  mean_tokens: 'mean',
  mean_sqrt_len_tokens: 'mean',
};

function readOptional(path: string): Record<string, unknown> {
  return existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as Record<string, unknown>) : {};
}

/** How the sentence-transformers files of a model folder read a text. Without them, it is the mean of all tokens. */
export function readPooling(folder: string, model = folder): { pooling: 'first' | 'mean'; mostTokens: number } {
  const config = readOptional(join(folder, POOLING_FILE));
  const flagged = Object.keys(config).flatMap(
    (key) => (config[key] === true && /^pooling_mode_(.*)/.exec(key)?.[1]) || [],
  );
  const mode = [(config.pooling_mode as string | string[] | undefined) ?? flagged].flat().join(' and ') || 'mean';
  const pooling = MODES[mode];
  if (!pooling) throw new InputError(`${model} pools by ${mode}. --encoder takes the mean or the first token.`);
  return { pooling, mostTokens: Number(readOptional(join(folder, LENGTH_FILE)).max_seq_length ?? Infinity) };
}
