import { PRETRAINED, type Bilingual } from './pretrained.js';
import type { Setting } from './settings.js';

export type Task = 'classification' | 'ner';

interface ModelEntry {
  task: Task;
  summary: string;
  /** The pretrained encoder that it uses unless `--encoder` names another. */
  encoder?: Bilingual;
  takes?: readonly Setting[];
  /** Whether the seed changes its training. */
  seeded?: boolean;
}

const task = 'classification';
const tuned = (encoder: Bilingual) => ({ encoder, takes: ['encoder'], seeded: true }) as const;
const RECURRENT = { ...tuned(PRETRAINED.sentences), takes: ['encoder', 'vectors'] } as const;

const TABLE = {
  svm: { task, summary: 'a linear SVM on TF-IDF' },
  embedding: {
    task,
    summary: 'logistic regression on a frozen sentence encoder',
    encoder: PRETRAINED.sentences,
    takes: ['encoder'],
  },
  prototype: { task, summary: 'a fine-tuned sentence encoder under a cosine head', ...tuned(PRETRAINED.sentences) },
  ensemble: { task, summary: 'prototype on a large and a small encoder', ...tuned(PRETRAINED.largeSentences) },
  bert: { task, summary: 'a fine-tuned BERT-family encoder under a linear head', ...tuned(PRETRAINED.words) },
  lstm: { task, summary: 'a BiLSTM over word vectors, under two dense layers', ...RECURRENT },
  'bilstm-crf': { task: 'ner', summary: 'a BiLSTM over word vectors, under a CRF', ...RECURRENT },
  'bert-crf': { task: 'ner', summary: 'a fine-tuned BERT-family encoder under a CRF', ...tuned(PRETRAINED.words) },
} satisfies Record<string, ModelEntry>;

export type ModelName = keyof typeof TABLE;
export const MODELS: Record<ModelName, ModelEntry> = TABLE;
