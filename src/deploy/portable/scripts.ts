// predict.py and predict.mjs. Each is one file, joined from the parts in templates/ that its model needs.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { HeadName } from '../../tasks/task.js';
import { portablePatterns } from './patterns.js';

const LANGUAGES = { py: 'python', mjs: 'javascript' };

export const SCRIPTS = Object.keys(LANGUAGES).map((extension) => `predict.${extension}`);

/** The parts that a reader builds on. A reader and a head are each a part of their own name. */
const NEEDS = {
  transformer: ['tokenizer', 'network'],
  bilstm: ['tokenizer', 'network'],
  svm: [],
  static: ['tokenizer'],
} satisfies Record<string, string[]>;

export type ReaderName = keyof typeof NEEDS;

const PACKAGES: Record<string, string> = { network: 'onnxruntime-node', tokenizer: '@huggingface/tokenizers' };

const partsOf = (readers: ReaderName[]) => [...new Set(readers.flatMap((reader) => [...NEEDS[reader], reader]))];

/** Those that predict.mjs imports. */
export const packagesOf = (readers: ReaderName[]) => partsOf(readers).flatMap((part) => PACKAGES[part] ?? []);

async function partOf(name: string, extension: keyof typeof LANGUAGES): Promise<string> {
  const url = new URL(`../../../templates/${LANGUAGES[extension]}/${name}.${extension}`, import.meta.url);
  const text = (await readFile(url, 'utf8')).replace(/^import .* from '\.\/.*\r?\n/gm, '').trim();
  return name === 'main' ? text : text.replace(/^export /gm, '');
}

let patterns: string | undefined;

export async function writeScripts(folder: string, readers: ReaderName[], heads: readonly HeadName[]): Promise<void> {
  const names = ['base', ...partsOf(readers), ...heads, 'main'];
  for (const extension of ['py', 'mjs'] as const) {
    const parts = await Promise.all(names.map((name) => partOf(name, extension)));
    await writeFile(join(folder, `predict.${extension}`), `${parts.join(extension === 'py' ? '\n\n\n' : '\n\n')}\n`);
  }
  await writeFile(join(folder, 'patterns.json'), (patterns ??= JSON.stringify(portablePatterns())));
}
