// Texts in one file and their labels in another, line for line, as in train_text.txt and train_labels.txt.
import { stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { errorAt, listed, quoted } from '../../base/messages.js';
import { fromDisk, type Source } from '../source.js';
import { usualColumns } from './column-names.js';
import { entriesOf } from './folders.js';
import type { Codec } from './format.js';
import { readParallel } from './seq-folder.js';
import { tagStyle } from './tags.js';

interface Pair {
  texts: string;
  labels: string;
}

const LABELS = /(?<!\p{L})(labels?|tags|y)(?!\p{L})/iu;
const TEXTS = /(?<!\p{L})(texts?|sentences|utterances|queries|questions|reviews|tweets|data|words|x)(?!\p{L})/iu;
/** A table or a JSON file has labels of its own. */
const OTHER_FORMAT = /\.(csv|tsv|jsonl?|ya?ml|xlsx|parquet|md|py|npy)$/i;
const MAPPING = 'mapping.txt';

/** The files of a folder whose names differ only in a word for texts and a word for labels. */
function pairsAmong(names: readonly string[]): Pair[] {
  const rest = (name: string, word: RegExp) => name.replace(word, '/');
  const plain = names.filter((name) => !OTHER_FORMAT.test(name));
  const labelled = new Map(plain.filter((name) => LABELS.test(name)).map((name) => [rest(name, LABELS), name]));
  return plain.flatMap((texts) => {
    const labels = labelled.get(rest(texts, TEXTS));
    return labels ? { texts, labels } : [];
  });
}

/** The pair that a file is one of. Of a folder: its only pair, or else that for training. */
export async function pairAt(path: string): Promise<Pair | undefined> {
  const isFolder = (await fromDisk(path, stat(path))).isDirectory();
  const name = basename(path);
  if (!isFolder && (OTHER_FORMAT.test(name) || !(TEXTS.test(name) || LABELS.test(name)))) return undefined;
  const folder = isFolder ? path : dirname(path);
  const all = pairsAmong((await entriesOf(folder)).files);
  const own = isFolder ? all : all.filter(({ texts, labels }) => [texts, labels].includes(name));
  const chosen = own.length > 1 ? own.filter(({ texts }) => /train/i.test(texts)) : own;
  if (own.length === 0) return undefined;
  if (chosen.length === 1) return { texts: join(folder, chosen[0].texts), labels: join(folder, chosen[0].labels) };
  throw errorAt(path, undefined, `${listed(own.map(({ texts }) => texts))} each have labels; name one of them`);
}

/** The name of each number. */
function namesIn(source: Source): Map<string, string> {
  const matches = source.lines().map((line) => /^\s*"?(\d+)"?[\s,;:]+"?(.*[^\s"])/.exec(line));
  return new Map(matches.flatMap((match) => (match ? [[match[1], match[2]]] : [])));
}

export const twoFiles: Codec = {
  async read(path, { open, problems }) {
    const pair = await pairAt(path);
    if (!pair) throw errorAt(path, undefined, 'expected two files with names such as texts.txt and labels.txt');
    const texts = await open(pair.texts);
    const labels = await open(pair.labels);
    const words = labels.text.slice(0, 10_000).trim().split(/\s+/);
    const areTags = words.includes('O') && tagStyle(words) === 'prefixed';
    const { rows, detected } = readParallel({ texts, [areTags ? 'tags' : 'labels']: labels }, problems);
    detected.unshift(
      `The texts are in ${quoted(basename(texts.path))}, and the labels in ${quoted(basename(labels.path))}.`,
    );
    const [first] = rows;
    if (first && usualColumns('text', [first.text]).length + usualColumns('label', first.labels ?? []).length === 2)
      rows.shift();

    const folder = dirname(pair.texts);
    const areNumbers = !areTags && words.some((word) => /^\d+$/.test(word));
    if (!areNumbers || !(await entriesOf(folder)).files.includes(MAPPING)) return { rows, detected };
    const names = namesIn(await open(join(folder, MAPPING)));
    for (const row of rows) {
      row.labels = row.labels?.map((number) => {
        const name = names.get(number.trim());
        if (name) return name;
        throw errorAt(
          labels.path,
          row.line,
          `${MAPPING} has no name for the label ${quoted(number)}; add a line for it`,
        );
      });
    }
    const numbered = new Map(Array.from(names, ([number, name]) => [name, number]));
    return { rows, numbered, listsLabels: true, detected: [...detected, `${MAPPING} names the labels.`] };
  },
};
