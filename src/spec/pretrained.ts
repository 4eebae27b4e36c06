/** A pretrained model, fixed: a Hugging Face name with its commit, or a folder's absolute path with its files' hash. */
export interface ModelRef {
  name: string;
  revision: string;
}

export const DEFAULT_GENERATOR = 'distilbert/distilgpt2';
export const LARGE_GENERATOR = 'HuggingFaceTB/SmolLM2-135M';
export const SENTENCE_ENCODER = 'sentence-transformers/all-MiniLM-L6-v2';
export const LARGE_ENCODER = 'sentence-transformers/all-mpnet-base-v2';
export const MULTILINGUAL_ENCODER = 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2';

/** The commits that the tests and the published figures use. Any other name is pinned when it is first downloaded. */
export const PINNED_COMMITS = new Map([
  [DEFAULT_GENERATOR, '2290a62682d06624634c1f46a6ad5be0f47f38aa'],
  ['openai-community/gpt2', '607a30d783dfa663caf39e06633721c8d4cfcd7e'],
  [SENTENCE_ENCODER, '1110a243fdf4706b3f48f1d95db1a4f5529b4d41'],
  [LARGE_GENERATOR, '93efa2f097d58c2a74874c7e644dbc9b0cee75a2'],
  [LARGE_ENCODER, 'e8c3b32edf5434bc2275fc9bab85f82640a19130'],
  [MULTILINGUAL_ENCODER, 'e8f8c211226b894fcb81acc59f3b34ba3efd5f42'],
  ['google-bert/bert-base-cased', 'cd5ef92a9fb2f889e972770a36d4ed042daf221e'],
  ['distilbert/distilbert-base-uncased', '12040accade4e8a0f71eabdb258fecc2e7e948be'],
  ['distilbert/distilbert-base-cased', '6ea81172465e8b0ad3fddeed32b986cdcdcffcf0'],
  ['FacebookAI/roberta-base', 'e2da8e2f811d1448a5b465c236feacd80ffbac7b'],
  ['FacebookAI/xlm-roberta-base', 'e73636d4f797dec63c3081bb6ed5c7b0bb3f2089'],
]);
