import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer as HubTokenizer } from '@huggingface/tokenizers';
import { InputError } from '../../base/errors.js';
import { readOptional } from './json-file.js';
import { wordPieceDefinition } from './word-piece-definition.js';

export const TOKENIZER_FILE = 'tokenizer.json';
export const TOKENIZER_CONFIG = 'tokenizer_config.json';
export const VOCABULARY_FILE = 'vocab.txt';

export interface Tokenizer {
  definition: Definition;
  /** Without start and end marks. Text that spells a special token, such as `[SEP]`, stays text. */
  encode(text: string): number[];
  /** For a template's text, where the spelling of a special token is that token, unless it has been `quoted`. */
  encodeMarkup(markup: string): number[];
  quoted(text: string): string;
  decode(ids: number[]): string;
  /** The special tokens by their spelling. */
  specials: ReadonlyMap<string, number>;
  /** The marks that an encoder expects around a sequence. */
  marks: number[];
  /** The token that hides a word from a masked language model. */
  mask?: number;
}

/** The content of a tokenizer.json. */
export interface Definition {
  added_tokens: { id: number; content: string; special: boolean }[];
  normalizer?: object | null;
}

interface Library {
  encode(text: string, options: { add_special_tokens: boolean }): { ids: number[]; tokens: string[] };
  decode(ids: number[], options: { clean_up_tokenization_spaces: boolean }): string;
}

function fromVocabulary(folder: string): Definition {
  const path = join(folder, VOCABULARY_FILE);
  const definition = wordPieceDefinition(readFileSync(path, 'utf8'), readOptional(folder, TOKENIZER_CONFIG) ?? {});
  if (!definition) throw new InputError(`${path} is not a BERT vocabulary, so the model needs a ${TOKENIZER_FILE}.`);
  return definition;
}

/** The content of a tokenizer.json that reads texts as the model does. */
export function tokenizerDefinition(folder: string, lowerCase = false): Definition {
  const definition = readOptional<Definition>(folder, TOKENIZER_FILE) ?? fromVocabulary(folder);
  if (!lowerCase) return definition;
  const normalizers = [{ type: 'Lowercase' }, definition.normalizer].filter(Boolean);
  return { ...definition, normalizer: { type: 'Sequence', normalizers } };
}

/** Unlike `randomUUID`, this works in a page on plain HTTP. */
const unguessable = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** The library finds special tokens in any text. So they are renamed to start with this, which no text holds. */
const SPECIAL = unguessable();
/** Breaks up the spelling of a special token in a user's text. */
const QUOTE = unguessable();

export const loadTokenizer = (folder: string, lowerCase = false) =>
  tokenizerFrom(tokenizerDefinition(folder, lowerCase));

export function tokenizerFrom(definition: Definition): Tokenizer {
  const added = definition.added_tokens;
  const specials = new Map(added.filter(({ special }) => special).map(({ content, id }) => [content, id]));
  const renamed = added.map((token) => (token.special ? { ...token, content: SPECIAL + token.content } : token));
  // The package's declarations do not resolve under NodeNext.
  const library = HubTokenizer as new (definition: object, config: object) => Library;
  const tokenizer = new library({ ...definition, added_tokens: renamed }, {});
  const encode = (text: string) => tokenizer.encode(text, { add_special_tokens: false }).ids;
  const marks = tokenizer.encode('', { add_special_tokens: true });
  const longestFirst = [...specials.keys()].sort((a, b) => b.length - a.length);
  const spelling = new RegExp(longestFirst.map((each) => each.replace(/\W/g, '\\$&')).join('|') || '(?!)', 'g');
  return {
    definition,
    encode,
    encodeMarkup: (markup) => encode(markup.replace(spelling, `${SPECIAL}$&`).replaceAll(QUOTE, '')),
    quoted: (text) => text.replace(spelling, (found) => [...found].join(QUOTE)),
    decode: (ids) =>
      ids.length > 0 ? tokenizer.decode(ids, { clean_up_tokenization_spaces: false }).replaceAll(SPECIAL, '') : '',
    specials,
    marks: marks.tokens.map((token, i) => specials.get(token) ?? marks.ids[i]),
    mask: added.find(({ content }) => /^(\[MASK\]|<mask>)$/.test(content))?.id,
  };
}
