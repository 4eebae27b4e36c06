// Conversations as an instruction-tuned model expects them, by the Jinja template in its folder.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Template } from '@huggingface/jinja';
import { InputError } from '../../base/errors.js';
import { readOptional } from './json-file.js';
import { CHAT_TEMPLATE_FILE } from './model-files.js';
import { TOKENIZER_CONFIG, type Tokenizer } from './tokenizer.js';

export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

/**
 * The tokens of a prompt, special ones included. The model starts an answer, or if `continued` it goes on with the last
 * message. A message that spells a special token stays text.
 */
export type Chat = (messages: readonly Message[], options?: { continued?: boolean }) => number[];

type Token = string | { content: string } | null;

interface Config {
  chat_template?: string | { name: string; template: string }[] | null;
  bos_token?: Token;
  eos_token?: Token;
}

/** Qwen3 would reason before it answers, and Llama 3.2 would put today's date in the prompt. */
const VARIABLES = { enable_thinking: false, date_string: '26 Jul 2024' };
/** Shows where the last message ends in the template's output. */
const CUT = randomUUID();

const spellingOf = (token?: Token) => (typeof token === 'string' ? token : token?.content);

/** The spelling of the token that ends a text or a turn, if the folder names one. */
export const endTokenOf = (folder: string) => spellingOf(readOptional<Config>(folder, TOKENIZER_CONFIG)?.eos_token);

function sourceOf(folder: string, { chat_template: listed }: Config): string | undefined {
  const file = join(folder, CHAT_TEMPLATE_FILE);
  if (existsSync(file)) return readFileSync(file, 'utf8');
  return Array.isArray(listed) ? listed.find(({ name }) => name === 'default')?.template : (listed ?? undefined);
}

/** Undefined for a model that has no template. */
export function loadChat(folder: string, tokenizer: Tokenizer): Chat | undefined {
  const config = readOptional<Config>(folder, TOKENIZER_CONFIG) ?? {};
  const source = sourceOf(folder, config);
  if (!source) return undefined;
  const tokens = { bos_token: spellingOf(config.bos_token), eos_token: spellingOf(config.eos_token) };
  let template: Template | undefined;
  return (given, { continued = false } = {}) => {
    const messages = given.map(({ role, content }) => ({ role, content: tokenizer.quoted(content) }));
    if (continued) messages[messages.length - 1].content += CUT;
    let markup: string;
    try {
      template ??= new Template(source);
      markup = template.render({ ...VARIABLES, ...tokens, messages, add_generation_prompt: !continued });
    } catch (error) {
      throw new InputError(`The chat template in ${folder} failed: ${(error as Error).message}`);
    }
    return tokenizer.encodeMarkup(markup.split(CUT)[0]);
  };
}
