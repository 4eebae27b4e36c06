import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from '@jest/globals';
import { readDataset, type Dataset, type ReadOptions } from '../../src/formats/dataset.js';
import type { Example } from '../../src/data/example.js';
import { parseMarkup } from '../../src/formats/codecs/rasa-markup.js';
import { planOutput, writeAugmented } from '../../src/formats/output/write-augmented.js';

/** The sample of each format, in test/fixtures/formats. */
export const SAMPLES: Record<string, string> = {
  csv: 'table.csv',
  tsv: 'table.tsv',
  xlsx: 'table.xlsx',
  json: 'records.json',
  jsonl: 'records.jsonl',
  doccano: 'doccano.jsonl',
  prodigy: 'prodigy.jsonl',
  'label-studio': 'label-studio.json',
  fasttext: 'fasttext.train',
  trec: 'trec.label',
  'rasa-yaml': 'nlu.yml',
  'rasa-markdown': 'nlu.md',
  'rasa-json': 'rasa.json',
  'rasa-project': 'rasa',
  folders: 'classes',
  'two-files': 'two-files',
  dialogflow: 'dialogflow',
  parquet: 'rows.parquet',
  brat: 'brat',
  conll: 'tokens.conll',
  conllu: 'tokens.conllu',
  seq: 'seq',
};

export const samplePath = (format: string): string =>
  fileURLToPath(new URL(`../fixtures/formats/${SAMPLES[format]}`, import.meta.url));

const root = mkdtempSync(join(tmpdir(), 'tenfold-files-'));
afterAll(() => rmSync(root, { recursive: true }));

/** A path in a new, empty folder. */
export const scratch = (name: string): string => join(mkdtempSync(join(root, 'case-')), name);

export function save(name: string, content: string | Uint8Array, beside?: string): string {
  const path = beside ? join(dirname(beside), name) : scratch(name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export const read = (name: string, content: string | Uint8Array, options?: ReadOptions): Promise<Dataset> =>
  readDataset(save(name, content), options);

export const jsonLines = (...records: unknown[]): string =>
  records.map((record) => `${JSON.stringify(record)}\n`).join('');
export const pairs = ({ examples }: Dataset): (string | undefined)[][] =>
  examples.map(({ text, label }) => [text, label]);
export const mentionsIn = ({ text, spans = [] }: Example): string[] =>
  spans.map(({ start, end, type }) => `${text.slice(start, end)}/${type}`);
export const mentions = ({ examples }: Dataset): string[] => examples.flatMap(mentionsIn);

export const labelled = (text: string, label: string): Example => ({ id: text, text, label, origin: 'lambada' });

/** An example from markup such as `to [Bonn](city)`. */
export function tagged(markup: string): Example {
  const { text, spans } = parseMarkup(markup);
  return { id: text, text, spans, origin: 'mr' };
}

/** Augments a file, and gives the result with the bytes and text that were written. */
export async function augment(dataset: Dataset, added: Example[]) {
  const result = await writeAugmented(dataset, added, await planOutput(dataset));
  const bytes = await readFile(result.path);
  return { ...result, bytes, text: bytes.toString() };
}
