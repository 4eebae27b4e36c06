// An export's predict.py, which is joined from the parts in templates/ that its model needs.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import type { HeadName } from '../data/tasks/task.js';
import { portablePatterns } from './patterns.js';
import type { MemberFiles } from './runtime/members.js';

/** The parts that a reader builds on. A reader and a head are each a part of their own name. */
const NEEDS: Record<ReaderName, string[]> = {
  transformer: ['tokenizer', 'network'],
  bilstm: ['tokenizer', 'network'],
  svm: [],
  static: ['tokenizer'],
};

export type ReaderName = MemberFiles['reader'];

const partsOf = (readers: ReaderName[]) => [...new Set(readers.flatMap((reader) => [...NEEDS[reader], reader]))];

export const needsOnnx = (readers: ReaderName[]) => partsOf(readers).includes('network');

export const inTenfold = (path: string) => new URL(`../../${path}`, import.meta.url);

let patterns: string | undefined;

export async function writePython(folder: string, readers: ReaderName[], heads: readonly HeadName[]): Promise<void> {
  const names = ['base', ...partsOf(readers), ...heads, 'main'];
  const parts = await pMap(names, (name) => readFile(inTenfold(`templates/python/${name}.py`), 'utf8'));
  await writeFile(join(folder, 'predict.py'), `${parts.map((part) => part.trim()).join('\n\n\n')}\n`);
  await writeFile(join(folder, 'patterns.json'), (patterns ??= JSON.stringify(portablePatterns())));
}
