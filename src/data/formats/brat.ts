import { readdir, stat } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import { counted, errorAt } from '../problems.js';
import { fromDisk } from '../source.js';
import type { Codec, ReadContext, Row } from './format.js';
import { SpanReader, type WrittenSpan } from './offsets.js';

/** `T1<TAB>Type 0 5;8 12<TAB>text`. */
const MENTION = /^T[^\t ]*[\t ](\S+) (\d+ \d+(?:;\d+ \d+)*)(?:[\t ](.*))?$/s;
/** Relations, events, attributes, normalisations, notes and equivalences. */
const OTHER_ANNOTATION = /^([REAMN#]\S*|\*)\s/;

/** The fragments of a mention, joined where only white space parts them, as at a line break. */
function fragmentsOf(
  type: string,
  offsets: string,
  quote: string | undefined,
  characters: () => string[],
): WrittenSpan[] {
  const fragments = offsets.split(';').map((pair) => pair.split(' ').map(Number));
  const apart = fragments.some(
    ([start], i) =>
      i > 0 &&
      characters()
        .slice(fragments[i - 1][1], start)
        .join('')
        .trim(),
  );
  if (apart) return fragments.map(([start, end]) => ({ start, end, type }));
  return [{ start: fragments[0][0], end: fragments[fragments.length - 1][1], type, quote }];
}

async function readDocument(stem: string, { open, findings }: ReadContext): Promise<Row & { others: number }> {
  const annotations = await open(`${stem}.ann`);
  const { text } = await open(`${stem}.txt`);
  let characters: string[] | undefined;
  const written: (WrittenSpan & { line: number })[] = [];
  let others = 0;
  annotations.lines().forEach((content, i) => {
    if (OTHER_ANNOTATION.test(content)) others++;
    if (OTHER_ANNOTATION.test(content) || !content.trim()) return;
    const match = MENTION.exec(content);
    if (!match) throw errorAt(annotations.path, i + 1, 'expected an annotation such as T1<TAB>Person 0 4<TAB>Anna');
    const fragments = fragmentsOf(match[1], match[2], match[3], () => (characters ??= [...text]));
    if (fragments.length > 1) {
      const at = { file: annotations.path, line: i + 1 };
      findings.add(
        'warning',
        'discontinuous-span',
        at,
        () => 'a mention has gaps; each of its parts counts as a mention',
      );
    }
    for (const fragment of fragments) written.push({ ...fragment, line: i + 1 });
  });

  const readIn = (candidate: string) => ({
    text: candidate,
    ...new SpanReader('code points').read(candidate, written),
  });
  let read = readIn(text);
  // Git and editors on Windows turn line ends into CRLF after the offsets were counted.
  const withLf = read.broken && text.includes('\r\n') ? readIn(text.replaceAll('\r\n', '\n')) : read;
  if (!withLf.broken) read = withLf;
  const at = read.broken
    ? { file: annotations.path, line: written[read.firstBroken].line }
    : { file: `${stem}.txt`, line: 1 };
  return { ...at, id: basename(stem), text: read.text, spans: read.spans, broken: read.broken, others };
}

/** Read only: new sentences belong to none of the documents, so they are written as JSON Lines. */
export const brat: Codec = {
  async read(path, context) {
    const isFolder = (await fromDisk(path, stat(path))).isDirectory();
    const names = isFolder ? (await fromDisk(path, readdir(path))).filter((name) => /^[^.].*\.ann$/.test(name)) : [];
    const files = isFolder ? names.sort().map((name) => join(path, name)) : [path];
    if (files.length === 0) throw errorAt(path, undefined, 'this folder has no .ann file');
    const rows: Row[] = [];
    let total = 0;
    for (const file of files) {
      const { others, ...row } = await readDocument(file.slice(0, file.length - extname(file).length), context);
      rows.push(row);
      total += others;
    }
    const detected = [`Found ${counted(rows.length, 'document')}.`];
    if (total > 0) detected.push(`Relations, events, attributes and notes are not used (found ${total}).`);
    return { rows, detected };
  },
};
