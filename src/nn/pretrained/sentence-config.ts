// How the files that sentence-transformers saves beside a model turn a text into one vector.
import { posix } from 'node:path';
import { InputError } from '../../base/errors.js';
import type { Edition } from '../../base/pretrained.js';
import { readOptional } from './json-file.js';
import { TOKENIZER_CONFIG } from './tokenizer.js';

export const MODULES_FILE = 'modules.json';
export const POOLING_FILE = '1_Pooling/config.json';
export const LENGTH_FILE = 'sentence_bert_config.json';
export const PROMPTS_FILE = 'config_sentence_transformers.json';

export type Pooling = 'first' | 'mean' | 'rootMean';
export type Activation = (typeof ACTIVATIONS)[number];
export type SentenceLayer = { type: 'Normalize' } | { type: 'Dense'; weights: string; activation: Activation };

export interface SentenceConfig {
  pooling: Pooling;
  mostTokens: number;
  lowerCase: boolean;
  /** Stands before every text. */
  prompt: string;
  poolsPrompt: boolean;
  /** What follows the pooling, up to the last dense layer. Heads bring vectors to length 1 themselves. */
  layers: SentenceLayer[];
}

const ACTIVATIONS = ['Identity', 'Tanh', 'ReLU', 'GELU'] as const;
const MODES: Record<string, Pooling | undefined> = {
  cls: 'first',
  cls_token: 'first',
  mean: 'mean',
  mean_tokens: 'mean',
  mean_sqrt_len_tokens: 'rootMean',
};

const classOf = (path: string) => path.slice(path.lastIndexOf('.') + 1);

/** The modules after the transformer, each with the places of its files. */
export function modulesOf(folder: string, model = folder) {
  const listed = readOptional<{ type: string; path: string }[]>(folder, MODULES_FILE) ?? [];
  return listed.slice(1).map(({ type, path }) => {
    if (!['Pooling', 'Dense', 'Normalize', 'Dropout'].includes(classOf(type)) || !/^\w+$/.test(path)) {
      throw new InputError(`${model} has a module ${classOf(type)} in "${path}", which is not supported.`);
    }
    return {
      type: classOf(type),
      config: posix.join(path, 'config.json'),
      weights: posix.join(path, 'model.safetensors'),
    };
  });
}

function poolingIn(config: Record<string, unknown>, model: string): Pooling {
  const flagged = Object.keys(config).flatMap(
    (key) => (config[key] === true && /^pooling_mode_(.*)/.exec(key)?.[1]) || [],
  );
  const mode = [(config.pooling_mode as string | string[] | undefined) ?? flagged].flat().join(' and ') || 'mean';
  const pooling = MODES[mode];
  if (!pooling) throw new InputError(`${model} pools by ${mode}. --encoder takes the mean or the first token.`);
  return pooling;
}

function layersOf(folder: string, model: string): SentenceLayer[] {
  const layers = modulesOf(folder, model).flatMap(({ type, config, weights }): SentenceLayer[] => {
    if (type !== 'Dense') return type === 'Normalize' ? [{ type }] : [];
    const dense = readOptional<{ activation_function?: string; use_residual?: boolean }>(folder, config) ?? {};
    const named = classOf(dense.activation_function ?? 'Tanh');
    const activation = ACTIVATIONS.find((each) => each === named);
    if (activation && !dense.use_residual) return [{ type, weights, activation }];
    throw new InputError(
      `${model} has a dense layer with ${activation ? 'a residual' : named}, which is not supported.`,
    );
  });
  return layers.slice(0, layers.findLastIndex(({ type }) => type === 'Dense') + 1);
}

function defaultPrompt(folder: string): string | undefined {
  const config = readOptional<{ prompts?: Record<string, string>; default_prompt_name?: string }>(folder, PROMPTS_FILE);
  return config?.prompts?.[config.default_prompt_name ?? ''];
}

/** Without these files, a text is the mean of its tokens. `model` names the folder in errors. */
export function readSentenceConfig(folder: string, { whole, prompt }: Edition, model = folder): SentenceConfig {
  const module = whole && modulesOf(folder, model).find(({ type }) => type === 'Pooling');
  const pooling = readOptional<Record<string, unknown>>(folder, module?.config ?? POOLING_FILE) ?? {};
  const input = readOptional<{ max_seq_length?: number; do_lower_case?: boolean }>(folder, LENGTH_FILE);
  const basic: SentenceConfig = {
    pooling: poolingIn(pooling, model),
    mostTokens: input?.max_seq_length ?? Infinity,
    lowerCase: false,
    prompt: '',
    poolsPrompt: true,
    layers: [],
  };
  if (!whole) return basic;
  const tokenizer = readOptional<{ model_max_length?: number }>(folder, TOKENIZER_CONFIG);
  return {
    pooling: basic.pooling,
    mostTokens: input?.max_seq_length ?? tokenizer?.model_max_length ?? Infinity,
    lowerCase: Boolean(input?.do_lower_case),
    prompt: defaultPrompt(folder) ?? prompt ?? '',
    poolsPrompt: pooling.include_prompt !== false,
    layers: layersOf(folder, model),
  };
}
