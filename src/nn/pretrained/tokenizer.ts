import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer as HubTokenizer } from '@huggingface/tokenizers';

export interface Tokenizer {
  /** Without start and end marks. Text that spells a special token, such as `[SEP]`, stays text. */
  encode(text: string): number[];
  decode(ids: number[]): string;
  /** The marks that an encoder expects around a sequence. */
  marks: number[];
  /** The token that hides a word from a masked language model. */
  mask?: number;
}

interface Library {
  encode(text: string, options: { add_special_tokens: boolean }): { ids: number[] };
  decode(ids: number[], options: { clean_up_tokenization_spaces: boolean }): string;
}

export function loadTokenizer(folder: string): Tokenizer {
  const definition = JSON.parse(readFileSync(join(folder, 'tokenizer.json'), 'utf8')) as {
    added_tokens: { id: number; content: string; special: boolean }[];
  };
  const mask = definition.added_tokens.find(({ content }) => /^(\[MASK\]|<mask>)$/.test(content))?.id;
  definition.added_tokens = definition.added_tokens.filter(({ special }) => !special);
  // The package's declarations do not resolve under NodeNext.
  const tokenizer = new (HubTokenizer as new (definition: object, config: object) => Library)(definition, {});
  return {
    encode: (text) => tokenizer.encode(text, { add_special_tokens: false }).ids,
    decode: (ids) => (ids.length > 0 ? tokenizer.decode(ids, { clean_up_tokenization_spaces: false }) : ''),
    marks: tokenizer.encode('', { add_special_tokens: true }).ids,
    mask,
  };
}
