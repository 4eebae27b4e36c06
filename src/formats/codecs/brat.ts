import { readdir, stat } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import { counted, errorAt } from '../../base/messages.js';
import type { Row } from '../../data/row.js';
import { fromDisk } from '../source.js';
import type { Codec, ReadContext } from './format.js';
import { CODE_POINTS, inOrder, locate, type WrittenSpan } from './offsets.js';

/** `T1<TAB>Type 0 5;8 12<TAB>text`. */
const MENTION = /^T[^\t ]*[\t ](\S+) (\d+ \d+(?:;\d+ \d+)*)(?:[\t ](.*))?$/s;
/** Relations, events, attributes, normalisations, notes and equivalences. */
const OTHER_ANNOTATION = /^([REAMN#]\S*|\*)\s/;

interface Annotation {
  line: number;
  type: string;
  fragments: number[][];
  quote?: string;
}

/** A mention's fragments. Those that only white space parts, as at a line break, are joined. */
function spansOf(
  { line, type, fragments, quote }: Annotation,
  characters: string[],
): (WrittenSpan & { line: number })[] {
  const apart = fragments.some(
    ([start], i) =>
      i > 0 &&
      characters
        .slice(fragments[i - 1][1], start)
        .join('')
        .trim(),
  );
  if (!apart) return [{ line, type, quote, start: fragments[0][0], end: fragments[fragments.length - 1][1] }];
  // The quote is the fragments with a space between each two.
  const rest = quote === undefined ? undefined : [...quote];
  return fragments.map(([start, end]) => ({
    line,
    type,
    start,
    end,
    quote: rest?.splice(0, end - start + 1).join(''),
  }));
}

const isBroken = (found: unknown): found is string => typeof found === 'string';

function placeIn(text: string, annotations: readonly Annotation[]) {
  const characters = annotations.some(({ fragments }) => fragments.length > 1) ? [...text] : [];
  const parts = annotations.map((annotation) => spansOf(annotation, characters));
  const written = parts.flat();
  const trials = [CODE_POINTS, { unit: 'UTF-16 units' } as const].map((convention) =>
    locate({ text }, written, convention),
  );
  const found = trials.find((trial) => !trial.some(isBroken)) ?? trials[0];
  return {
    text,
    spans: inOrder(found.flatMap((each) => (isBroken(each) ? [] : each.span))),
    broken: found.find(isBroken),
    line: written[found.findIndex(isBroken)]?.line ?? 1,
    gapped: parts.filter(({ length }) => length > 1),
  };
}

async function readDocument(stem: string, { open, problems }: ReadContext): Promise<Row & { others: number }> {
  const standoff = await open(`${stem}.ann`);
  const text = (await open(`${stem}.txt`)).whole;
  const lines = standoff.lines();
  const annotations = lines.flatMap((content, i): Annotation[] => {
    if (OTHER_ANNOTATION.test(content) || !content.trim()) return [];
    const match = MENTION.exec(content);
    if (!match) throw errorAt(standoff.path, i + 1, 'expected an annotation such as T1<TAB>Person 0 4<TAB>Anna');
    const fragments = match[2].split(';').map((pair) => pair.split(' ').map(Number));
    return [{ line: i + 1, type: match[1], fragments, quote: match[3] }];
  });

  const asSaved = placeIn(text, annotations);
  // Git and editors on Windows turn line ends into CRLF after the offsets were counted.
  const withLf = asSaved.broken ? placeIn(text.replaceAll('\r\n', '\n'), annotations) : asSaved;
  const { gapped, ...row } = withLf.broken ? asSaved : withLf;
  for (const [{ line }] of gapped) {
    problems.add(
      'warning',
      'discontinuous-span',
      { file: standoff.path, line },
      () => 'a mention has gaps; each of its parts counts as a mention',
    );
  }
  const others = lines.filter((content) => OTHER_ANNOTATION.test(content)).length;
  return { ...row, id: basename(stem), file: row.broken ? standoff.path : `${stem}.txt`, others };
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
