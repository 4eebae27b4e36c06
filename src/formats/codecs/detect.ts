import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, extname } from 'node:path';
import { unlessMissing } from '../../base/errors.js';
import { errorAt } from '../../base/messages.js';
import { fileInMemory } from '../in-memory.js';
import { fromDisk, openSource } from '../source.js';
import { formatNamed, FORMATS, type Format } from './catalogue.js';
import type { ReadContext } from './format.js';
import { pairAt } from './two-files.js';

const OTHER_PROGRAMS = ['.xls', '.xlsb', '.ods', '.numbers', '.arrow', '.docx', '.pdf'];
const ARCHIVES = ['.zip', '.gz', '.bz2', '.xz', '.tar', '.tgz', '.7z'];
/** CoNLL files are often named as tables, and CoNLL-U files as CoNLL. */
const ALSO_NAMED: Record<string, string> = { tsv: 'conll', conll: 'conllu' };

export function formatOfExtension(path: string): Format | undefined {
  return FORMATS.find(({ extensions }) => extensions.includes(extname(path).toLowerCase()));
}

/** Naming `seq.in` or `seq.out` means their folder. */
export function datasetPath(path: string, format?: string): string {
  return ['seq.in', 'seq.out'].includes(basename(path)) && (format ?? 'seq') === 'seq' ? dirname(path) : path;
}

async function formatOfFolder(path: string, encoding?: string): Promise<Format> {
  const names = await fromDisk(path, readdir(path));
  if (names.includes('seq.in')) return formatNamed('seq');
  if (names.some((name) => name.endsWith('.ann'))) return formatNamed('brat');
  const isAgent = names.includes('agent.json') && names.includes('intents');
  if (isAgent || names.some((name) => /_usersays_.+\.json$/.test(name))) return formatNamed('dialogflow');
  if (await pairAt(path)) return formatNamed('two-files');
  const { nluFiles } = await import('./rasa-project.js');
  return formatNamed((await nluFiles(path, encoding)).length > 0 ? 'rasa-project' : 'folders');
}

/** A file whose lines all differ lists the names of labels, and does not give each text its own. */
async function hasLabelsBeside(path: string, encoding?: string): Promise<boolean> {
  const pair = await pairAt(path);
  const labels = pair ? (await openSource(pair.labels, encoding)).lines().filter((line) => line.trim()) : [];
  return new Set(labels).size < labels.length || labels.some((line) => /^O .*\b[BI]-/.test(line));
}

export async function detectFormat(path: string, { options, open }: ReadContext): Promise<Format> {
  if (fileInMemory(path)) return formatNamed('json');
  if (options.format) return formatNamed(options.format);
  if ((await fromDisk(path, stat(path))).isDirectory()) return formatOfFolder(path, options.encoding);
  const extension = extname(path).toLowerCase();
  if (ARCHIVES.includes(extension)) throw errorAt(path, undefined, 'this is an archive; unpack it first');
  if (OTHER_PROGRAMS.includes(extension)) {
    throw errorAt(path, undefined, `${extension} files cannot be read; save it as .xlsx or .csv`);
  }
  if (extension === '.txt' && (await unlessMissing(stat(`${path.slice(0, -4)}.ann`)))) return formatNamed('brat');
  if (!options.textsOnly && (await hasLabelsBeside(path, options.encoding))) return formatNamed('two-files');

  const isAnswer = extension === '.md' && (await open(path)).isFenced;
  const named = isAnswer ? undefined : formatOfExtension(path);
  if (named && !ALSO_NAMED[named.name]) return named;
  const lines = (await open(path)).text
    .slice(0, 200_000)
    .split(/\r\n?|\n/)
    .filter((line) => line.trim())
    .slice(0, 300)
    .map((line) => (line.length > 1000 ? line.slice(0, 500) + line.slice(-500) : line));
  if (lines.length === 0) throw errorAt(path, undefined, 'the file is empty');
  const candidates = named ? FORMATS.filter(({ name }) => name === ALSO_NAMED[named.name]) : FORMATS;
  const format = candidates.find((candidate) => candidate.recognise?.(lines)) ?? named;
  if (format) return format;
  const names = FORMATS.map(({ name }) => name).join(', ');
  throw errorAt(path, undefined, `found no labelled text in a known format; name one with --format: ${names}`);
}
