import { InputError } from '../../base/errors.js';
import type { Task } from '../example.js';
import { quoted } from '../printable.js';
import type { Codec } from './format.js';

export interface Format {
  name: string;
  description: string;
  /** The first format of this table to list an extension is the one that `convert` writes for it. */
  extensions: string[];
  holds: Task[];
  /** Whether a file that starts with these lines, blank ones left out, is of this format. */
  recognise?(lines: string[]): boolean;
  /** Parsers load on demand, because `--help` reads this table. */
  load(): Promise<Codec>;
}

const BOTH: Task[] = ['classification', 'ner'];

function most(lines: string[], pattern: RegExp, share = 0.7): boolean {
  return lines.filter((line) => pattern.test(line)).length > lines.length * share;
}

const uncommented = (lines: string[]): string[] => lines.filter((line) => !line.startsWith('#'));

export const FORMATS: readonly Format[] = [
  {
    name: 'jsonl',
    description: 'JSON Lines: text with a label or spans, or tokens with tags',
    extensions: ['.jsonl', '.ndjson'],
    holds: BOTH,
    recognise: (lines) => /^\s*\{\s*".*\}\s*$/.test(lines[0]),
    load: async () => (await import('./json.js')).jsonLines,
  },
  {
    name: 'conll',
    description: 'a token and its tag on each line, in IOB1, BIO, IOBES or BILOU',
    extensions: ['.conll', '.conll03', '.iob', '.iob2', '.bio', '.iobes', '.bilou', '.bmes'],
    holds: ['ner'],
    recognise(lines) {
      const tokens = uncommented(lines);
      const tagged = most(tokens, /(^|\s)(O|[BIESLUM]([-_]\S+)?)(\s|$)/, 0.5);
      return tagged && most(tokens, /(^O\t)|\sO(\s|$)|\s[BI]-\S+\s*$/, 0.3);
    },
    load: async () => (await import('./conll.js')).conll,
  },
  {
    name: 'tsv',
    description: 'a table separated by tabs',
    extensions: ['.tsv', '.tab'],
    holds: ['classification'],
    recognise: (lines) => most(lines, /\t/, 0.5),
    load: async () => (await import('./delimited.js')).tsv,
  },
  {
    name: 'csv',
    description: 'a table separated by commas, semicolons or bars',
    extensions: ['.csv', '.psv'],
    holds: ['classification'],
    recognise: (lines) => most(lines, /[,;|]/, 0.5),
    load: async () => (await import('./delimited.js')).csv,
  },
];

export function formatNamed(name: string): Format {
  const format = FORMATS.find((candidate) => candidate.name === name.toLowerCase());
  if (format) return format;
  throw new InputError(`${quoted(name)} is not a format; choose from ${FORMATS.map((f) => f.name).join(', ')}`);
}
