import { SENTENCE_ENCODER } from './pretrained.js';

export type Task = 'classification' | 'ner';

interface ModelEntry {
  task: Task;
  summary: string;
  /** The pretrained encoder that it uses unless `--encoder` names another. */
  encoder?: string;
  /** Whether the seed changes its training. */
  seeded?: boolean;
}

const TABLE = {
  svm: { task: 'classification', summary: 'a linear SVM on TF-IDF' },
  embedding: {
    task: 'classification',
    summary: 'logistic regression on a frozen sentence encoder',
    encoder: SENTENCE_ENCODER,
  },
  prototype: {
    task: 'classification',
    summary: 'a fine-tuned sentence encoder under a cosine head',
    encoder: SENTENCE_ENCODER,
    seeded: true,
  },
  'bilstm-crf': {
    task: 'ner',
    summary: 'a BiLSTM over word vectors, under a CRF',
    encoder: SENTENCE_ENCODER,
    seeded: true,
  },
  'bert-crf': {
    task: 'ner',
    summary: 'a fine-tuned BERT-family encoder under a CRF',
    encoder: 'distilbert/distilbert-base-uncased',
    seeded: true,
  },
} satisfies Record<string, ModelEntry>;

export type ModelName = keyof typeof TABLE;
export const MODELS: Record<ModelName, ModelEntry> = TABLE;

export const DEFAULT_MODELS: Record<Task, ModelName[]> = {
  classification: ['svm', 'embedding'],
  ner: ['bert-crf'],
};
