import type { ProviderName } from './providers.js';

/** How a model's folder is read. What was trained on one reading gives wrong answers on another. */
export interface Edition {
  /**
   * All of its files count. The pins of release 0.3.0 and earlier lack this mark, and are read as they were then: with
   * no prompt, dense layer or lower-casing.
   */
  whole?: true;
  /** One that only the model's card states. A prompt in its files comes first. */
  prompt?: string;
  /** It is refused if its files have a setting that would be ignored. Older pins lack this, and so keep their answers. */
  strict?: true;
  /** An emoji or a symbol that its tokenizer does not know is read by its name. Older pins lack this mark. */
  symbolNames?: true;
  /** The top quarter of a deep encoder's layers is left out. Those serve its pretraining, and blur what a word is. */
  lowerLayers?: true;
}

/** A pretrained model, fixed: a Hugging Face name with its commit, or a folder's absolute path with its files' hash. */
export interface ModelRef extends Edition {
  name: string;
  revision: string;
}

export type Role = 'encoder' | 'generator' | 'vectors';

/** An OpenAI-compatible server. Its key comes from the environment, and is never part of a spec. */
export interface Endpoint {
  url: string;
  model?: string;
  /** Absent for a generator. */
  role?: 'judge' | 'fallback';
  /** Set if it was named as `PROVIDER:MODEL`, and so takes that provider's key. */
  provider?: ProviderName;
}

export const isUrl = (generator: string) => /^https?:\/\//i.test(generator);

/** A default for English text, and one for any other. */
export interface Bilingual {
  english: string;
  multilingual: string;
}

/** It is fine-tuned. The writer follows instructions, and is not. */
export const DEFAULT_GENERATOR = 'distilbert/distilgpt2';
export const DEFAULT_WRITER = 'HuggingFaceTB/SmolLM2-360M-Instruct';
export const SENTENCE_ENCODER = 'sentence-transformers/all-MiniLM-L6-v2';

export const PRETRAINED = {
  sentences: { english: SENTENCE_ENCODER, multilingual: 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2' },
  largeSentences: {
    english: 'sentence-transformers/all-mpnet-base-v2',
    multilingual: 'sentence-transformers/paraphrase-multilingual-mpnet-base-v2',
  },
  words: { english: 'distilbert/distilbert-base-uncased', multilingual: 'google-bert/bert-base-multilingual-cased' },
  taggers: { english: 'FacebookAI/roberta-base', multilingual: 'google-bert/bert-base-multilingual-cased' },
  /** The judge of `lambada` for entities. */
  largeWords: { english: 'FacebookAI/roberta-base', multilingual: 'FacebookAI/xlm-roberta-base' },
  /** English encoders that were trained for search. They know tone and form, where those above know topics. */
  queries: { small: 'intfloat/e5-small-v2', large: 'intfloat/e5-base-v2' },
};

/** The commits that the tests and the published figures use. Any other name is pinned when it is first downloaded. */
export const PINNED_COMMITS = new Map([
  [DEFAULT_GENERATOR, '2290a62682d06624634c1f46a6ad5be0f47f38aa'],
  ['openai-community/gpt2', '607a30d783dfa663caf39e06633721c8d4cfcd7e'],
  ['HuggingFaceTB/SmolLM2-135M', '93efa2f097d58c2a74874c7e644dbc9b0cee75a2'],
  [SENTENCE_ENCODER, '1110a243fdf4706b3f48f1d95db1a4f5529b4d41'],
  [PRETRAINED.sentences.multilingual, 'e8f8c211226b894fcb81acc59f3b34ba3efd5f42'],
  [PRETRAINED.largeSentences.english, 'e8c3b32edf5434bc2275fc9bab85f82640a19130'],
  [PRETRAINED.largeSentences.multilingual, '4328cf26390c98c5e3c738b4460a05b95f4911f5'],
  [PRETRAINED.words.english, '12040accade4e8a0f71eabdb258fecc2e7e948be'],
  [PRETRAINED.words.multilingual, '3f076fdb1ab68d5b2880cb87a0886f315b8146f8'],
  ['google-bert/bert-base-cased', 'cd5ef92a9fb2f889e972770a36d4ed042daf221e'],
  ['google-bert/bert-base-uncased', '86b5e0934494bd15c9632b12f734a8a67f723594'],
  ['distilbert/distilbert-base-cased', '6ea81172465e8b0ad3fddeed32b986cdcdcffcf0'],
  [PRETRAINED.largeWords.english, 'e2da8e2f811d1448a5b465c236feacd80ffbac7b'],
  [PRETRAINED.largeWords.multilingual, 'e73636d4f797dec63c3081bb6ed5c7b0bb3f2089'],

  ['intfloat/e5-small-v2', 'ffb93f3bd4047442299a41ebb6fa998a38507c52'],
  ['intfloat/e5-base-v2', 'f52bf8ec8c7124536f0efb74aca902b2995e5bcd'],
  ['sentence-transformers/paraphrase-mpnet-base-v2', '6cc9279c672dc57f94445ef259b28a1b736fec8f'],
  ['HuggingFaceTB/SmolLM2-135M-Instruct', '12fd25f77366fa6b3b4b768ec3050bf629380bac'],
  [DEFAULT_WRITER, 'a10cc1512eabd3dde888204e902eca88bddb4951'],
]);
