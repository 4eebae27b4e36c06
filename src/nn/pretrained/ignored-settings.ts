// The settings that transformers heeds, and that Tenfold or its tokenizer library would pass over in silence.
import { InputError } from '../../base/errors.js';
import type { NetworkRole } from './config.js';
import { readOptional } from './json-file.js';
import { CONFIG_FILE } from './model-files.js';
import { TOKENIZER_CONFIG, TOKENIZER_FILE, tokenizerDefinition } from './tokenizer.js';

type Settings = Record<string, unknown>;
/** For each setting, the values that are implemented. One that is null or absent always is. */
type Implemented = Record<string, unknown[]>;

const NETWORK: Implemented = { quantization_config: [], scale_attn_weights: [true] };
const ENCODER: Implemented = { is_decoder: [false], is_causal: [false] };
/** Japanese BERT cuts words with MeCab, Sudachi or Juman++ before it looks them up. */
const SPLITTER: Implemented = { word_tokenizer_type: [], subword_tokenizer_type: [] };
const WORD_PIECE_CLASSES = ['Bert', 'DistilBert', 'Electra'].flatMap((name) => [
  `${name}Tokenizer`,
  `${name}TokenizerFast`,
]);

/** The parts of a tokenizer.json, by their type. */
const PARTS: Record<string, Implemented | undefined> = {
  Unigram: { byte_fallback: [false] },
  BPE: { continuing_subword_prefix: [''], dropout: [0] },
  Split: { behavior: ['Isolated', 'Removed'] },
  Punctuation: { behavior: ['Contiguous'] },
  Metaspace: { add_prefix_space: [true] },
};

interface Part extends Settings {
  type?: string;
  pretokenizers?: Part[];
}

interface Definition {
  added_tokens?: { content: string; special: boolean; single_word?: boolean }[];
  normalizer?: Part;
  pre_tokenizer?: Part;
  model?: Part & { vocab?: object };
}

const flattened = (part?: Part): Part[] => part?.pretokenizers?.flatMap(flattened) ?? (part ? [part] : []);

/** Refuses a model that would load and then compute something else than transformers does. */
export function refuseIgnoredSettings(folder: string, role: NetworkRole, model = folder): void {
  const check = (file: string, settings: Settings, implemented: Implemented = {}) => {
    for (const [setting, values] of Object.entries(implemented)) {
      const value = settings[setting] ?? undefined;
      if (value === undefined || values.includes(value)) continue;
      throw new InputError(
        `${model} is not supported: its ${file} sets ${setting} to ${JSON.stringify(value)}. Choose another model.`,
      );
    }
  };
  const config = readOptional<Settings>(folder, CONFIG_FILE) ?? {};
  const tokenizer = readOptional<Settings>(folder, TOKENIZER_CONFIG) ?? {};
  const saved = readOptional<Definition>(folder, TOKENIZER_FILE);
  check(CONFIG_FILE, config, { ...NETWORK, ...(role === 'encoder' && ENCODER) });
  check(TOKENIZER_CONFIG, tokenizer, SPLITTER);

  if (!saved) {
    check(CONFIG_FILE, config, { tokenizer_class: WORD_PIECE_CLASSES });
    check(TOKENIZER_CONFIG, tokenizer, { tokenizer_class: WORD_PIECE_CLASSES });
    const { vocab = {} } = (tokenizerDefinition(folder) as Definition).model!;
    const added = Object.values((tokenizer.added_tokens_decoder ?? {}) as Record<string, { content: string }>);
    const lacking = added.find(({ content }) => !Object.hasOwn(vocab, content));
    return check(TOKENIZER_CONFIG, { added_tokens_decoder: lacking?.content }, { added_tokens_decoder: [] });
  }

  for (const part of [...flattened(saved.pre_tokenizer), ...flattened(saved.model)])
    check(TOKENIZER_FILE, part, PARTS[part.type ?? '']);
  for (const token of saved.added_tokens ?? [])
    if (!token.special) check(TOKENIZER_FILE, token, { single_word: [false] });
  // Where the two files disagree, BertTokenizer follows its config.
  const { normalizer } = saved;
  if (normalizer?.type !== 'BertNormalizer') return;
  check(`${TOKENIZER_CONFIG}, unlike its ${TOKENIZER_FILE},`, tokenizer, {
    do_lower_case: [normalizer.lowercase],
    strip_accents: [normalizer.strip_accents ?? normalizer.lowercase],
    tokenize_chinese_chars: [normalizer.handle_chinese_chars],
  });
}
