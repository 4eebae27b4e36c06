import { InputError } from '../../base/errors.js';
import type { Annotation } from '../../data/tasks/task.js';
import { quoted } from '../../base/messages.js';
import type { Codec } from './format.js';

export interface Format {
  name: string;
  description: string;
  extensions: string[];
  holds: Annotation[];
  /** Whether a file that starts with these lines, blank ones left out, is of this format. */
  recognise?(lines: string[]): boolean;
  /** Parsers load on demand, because `--help` reads this table. */
  load(): Promise<Codec>;
}

const BOTH: Annotation[] = ['labels', 'spans'];

function most(lines: string[], pattern: RegExp, share = 0.7): boolean {
  return lines.filter((line) => pattern.test(line)).length > lines.length * share;
}

const uncommented = (lines: string[]): string[] => lines.filter((line) => !line.startsWith('#'));

/** Most lines have a column that is a tag, and not just a word such as "I" in a sentence. */
function isTagged(lines: string[]): boolean {
  const cells = lines.map((line) =>
    line
      .trim()
      .split(line.trim().includes('\t') ? / *\t */ : / +/)
      .join('\n'),
  );
  // A table names each token's sentence, where CoNLL leaves a blank line.
  const ids = lines.filter((line) => line.split('\t').length > 2).map((line) => line.split('\t', 1)[0]);
  const hasIds = ids.filter((id, i) => id === ids[i - 1] && /^$|\d/.test(id)).length > lines.length / 2;
  if (hasIds || /(^|\t)sent(ence)?[ _]?(id|#|no|idx)\b/i.test(lines[0] ?? '')) return false;
  return most(cells, /^(O|[BIESLUM]([-_].+)?)$/m, 0.5) && most(cells, /^(O|[BI]-.+)$/m, 0.3);
}

/** A file whose extension settles nothing is of the first format here that recognises it. */
export const FORMATS: readonly Format[] = [
  {
    name: 'jsonl',
    description: 'JSON Lines: text with a label or spans, or tokens with tags',
    extensions: ['.jsonl', '.ndjson'],
    holds: BOTH,
    recognise: (lines) => /^\s*\{\s*["'].*\}[\s,]*$/.test(lines[0]),
    load: async () => (await import('./json.js')).jsonLines,
  },
  {
    name: 'json',
    description: 'a JSON array of the records that JSON Lines may hold',
    extensions: ['.json'],
    holds: BOTH,
    recognise: (lines) => /^\s*(\[\s*[[{]|[[{]\s*$)/.test(lines[0]),
    load: async () => (await import('./json.js')).json,
  },
  {
    name: 'doccano',
    description: 'a doccano export in JSON Lines',
    extensions: [],
    holds: BOTH,
    load: async () => (await import('./json.js')).doccano,
  },
  {
    name: 'prodigy',
    description: 'a Prodigy export in JSON Lines',
    extensions: [],
    holds: BOTH,
    load: async () => (await import('./json.js')).prodigy,
  },
  {
    name: 'label-studio',
    description: 'a Label Studio JSON export',
    extensions: [],
    holds: BOTH,
    load: async () => (await import('./json.js')).labelStudio,
  },
  {
    name: 'xlsx',
    description: 'an Excel workbook',
    extensions: ['.xlsx', '.xlsm'],
    holds: ['labels'],
    load: async () => (await import('./xlsx.js')).xlsx,
  },
  {
    name: 'parquet',
    description: 'a Parquet file, as Hugging Face data sets come',
    extensions: ['.parquet'],
    holds: BOTH,
    load: async () => (await import('./parquet.js')).parquet,
  },
  {
    name: 'rasa-yaml',
    description: 'Rasa training data, or other examples under their class, in YAML',
    extensions: ['.yml', '.yaml'],
    holds: BOTH,
    recognise: (lines) => lines.some((line) => /^(nlu|intents|utterances):/.test(line)),
    load: async () => (await import('./rasa-yaml.js')).rasaYaml,
  },
  {
    name: 'rasa-markdown',
    description: 'Rasa training data in Markdown',
    extensions: ['.md', '.markdown'],
    holds: BOTH,
    recognise: (lines) => lines.some((line) => /^## *intent:/.test(line)),
    load: async () => (await import('./rasa-markdown.js')).rasaMarkdown,
  },
  {
    name: 'rasa-json',
    description: 'Rasa training data in JSON',
    extensions: [],
    holds: BOTH,
    load: async () => (await import('./json.js')).rasaJson,
  },
  {
    name: 'rasa-project',
    description: "a folder with Rasa's NLU files",
    extensions: [],
    holds: BOTH,
    load: async () => (await import('./rasa-project.js')).rasaProject,
  },
  {
    name: 'folders',
    description: 'a folder or a text file for each class',
    extensions: [],
    holds: ['labels'],
    load: async () => (await import('./folders.js')).folders,
  },
  {
    name: 'two-files',
    description: 'a file of texts and one of labels, line for line',
    extensions: [],
    holds: BOTH,
    load: async () => (await import('./two-files.js')).twoFiles,
  },
  {
    name: 'dialogflow',
    description: 'the unpacked export of a Dialogflow ES agent',
    extensions: [],
    holds: BOTH,
    load: async () => (await import('./dialogflow.js')).dialogflow,
  },
  {
    name: 'fasttext',
    description: '__label__NAME and the text on each line',
    extensions: ['.ft', '.fasttext'],
    holds: ['labels'],
    recognise: (lines) => most(lines, /(^|[ \t])__label__/, 0.5),
    load: async () => (await import('./fasttext.js')).fastText,
  },
  {
    name: 'brat',
    description: 'brat standoff: a text with its .ann file, or a folder of them',
    extensions: ['.ann'],
    holds: ['spans'],
    load: async () => (await import('./brat.js')).brat,
  },
  {
    name: 'seq',
    description: 'a folder with seq.in, and label or seq.out or both',
    extensions: [],
    holds: BOTH,
    load: async () => (await import('./seq-folder.js')).seqFolder,
  },
  {
    name: 'conllu',
    description: 'CoNLL-U with entity tags in its last column',
    extensions: ['.conllu'],
    holds: ['spans'],
    recognise: (lines) => most(uncommented(lines), /^[\d.-]+(\t[^\t]*){9}/),
    load: async () => (await import('./conllu.js')).conllu,
  },
  {
    name: 'conll',
    description: 'a token and its tag on each line, in IOB1, BIO, IOBES or BILOU',
    extensions: ['.conll', '.conll03', '.iob', '.iob2', '.bio', '.iobes', '.bilou', '.bmes'],
    holds: ['spans'],
    recognise: (lines) => isTagged(uncommented(lines)),
    load: async () => (await import('./conll.js')).conll,
  },
  {
    name: 'tsv',
    description: 'a table separated by tabs',
    extensions: ['.tsv', '.tab'],
    holds: ['labels'],
    recognise: (lines) => most(lines, /\t/, 0.5),
    load: async () => (await import('./delimited.js')).tsv,
  },
  {
    name: 'trec',
    description: 'a label, a space and the text on each line',
    extensions: ['.label'],
    holds: ['labels'],
    recognise: (lines) => most(lines, /^([\w-]+:[\w-]+|[+-]?\d+|[A-Z]{2,}|\w+_\w+) +[^\s,;|]/, 0.9),
    load: async () => (await import('./trec.js')).trec,
  },
  {
    name: 'csv',
    description: 'a table separated by commas, semicolons or bars',
    extensions: ['.csv', '.psv'],
    holds: ['labels'],
    recognise: (lines) => most(lines, /[,;|]/, 0.5),
    load: async () => (await import('./delimited.js')).csv,
  },
];

export function formatNamed(name: string): Format {
  const format = FORMATS.find((candidate) => candidate.name === name.toLowerCase());
  if (format) return format;
  throw new InputError(`${quoted(name)} is not a format; choose from ${FORMATS.map((f) => f.name).join(', ')}`);
}
