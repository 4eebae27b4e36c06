import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { errorAt, place } from '../../base/messages.js';
import type { ProblemList } from '../../data/problems.js';
import { hasLabels, hasSpans, type Content, type Row } from '../../data/row.js';
import { fromDisk, Source } from '../source.js';
import {
  correcting,
  refuseOverlap,
  refuseSeveralLabels,
  withRowsReplaced,
  type Codec,
  type Parsed,
  type Writer,
} from './format.js';
import { joinTokens, TagColumn, wordsOf } from './tags.js';

interface Files {
  texts: Source;
  labels?: Source;
  tags?: Source;
}

const fieldsOf = (line: string): string[] => line.split(/[ \t]+/).filter(Boolean);

/** Tokens are what lies between spaces, cut where a mention starts or ends. */
function tokenise(row: Content): ReturnType<typeof wordsOf> {
  if (row.tokens) return wordsOf(row);
  const cuts = [0, ...(row.spans ?? []).flatMap(({ start, end }) => [start, end]), row.text.length];
  const tokens = cuts.slice(1).flatMap((end, i) =>
    Array.from(row.text.slice(cuts[i], end).matchAll(/\S+/g), ({ 0: word, index }) => ({
      start: cuts[i] + index,
      end: cuts[i] + index + word.length,
    })),
  );
  return wordsOf({ ...row, tokens });
}

/** Lines go after the file's last row, not after blank lines at its end, so that the files stay in step. */
function withRows(source: Source, count: number, lines: string[]): Uint8Array {
  const surplus = source.lines().length - count;
  if (surplus === 0) return source.withLines(lines);
  if (surplus < 0) return source.withLines([...Array<string>(-surplus).fill(''), ...lines]);
  const at = source.lineStarts()[count] ?? 0;
  return source.withInsertions([{ at, text: lines.map((line) => line + source.lineEnd).join('') }]);
}

function folderWriter({ texts, labels, tags }: Files, column: TagColumn, count: number): Writer {
  const filesWith = (bytesOf: (source: Source, lineOf: (row: Content) => string) => Uint8Array) => {
    const files = new Map<string, Uint8Array>();
    const add = (name: string, source: Source | undefined, lineOf: (row: Content) => string): unknown =>
      source && files.set(name, bytesOf(source, lineOf));
    add('seq.in', texts, (row) => (tags ? tokenise(row).words.join(' ') : row.text));
    add('label', labels, (row) => row.labels?.[0] ?? '');
    add('seq.out', tags, (row) => column.write(tokenise(row).tokens, row.spans ?? []).join(' '));
    return files;
  };
  const writer: Writer = {
    oneLine: true,
    refuse(row) {
      if (labels && /[\r\n]/.test(row.labels?.join() ?? '')) return 'a label holds a line break';
      const reason = (labels && refuseSeveralLabels(row)) ?? (tags && refuseOverlap(row));
      if (reason || !tags) return reason;
      const names = [...tokenise(row).words, ...(row.spans ?? []).map(({ type }) => type)];
      return names.some((name) => !/^\S+$/.test(name)) ? 'a token or type holds a space' : undefined;
    },
    write: (rows) => filesWith((source, lineOf) => withRows(source, count, rows.map(lineOf))),
  };
  return correcting(writer, (rows) => filesWith((source, lineOf) => withRowsReplaced(source, rows, lineOf)));
}

/** Files that match line for line. */
export function readParallel(files: Files, problems: ProblemList): Parsed {
  const name = place(basename(files.texts.path));
  const [texts = [], labels, tags] = [files.texts, files.labels, files.tags].map((source) => source?.rowLines());
  const lengthOf = (lines: string[]): number => lines.findLastIndex((line) => line.trim()) + 1;
  const count = lengthOf(texts);
  for (const [source, lines] of [
    [files.labels, labels],
    [files.tags, tags],
  ] as const) {
    if (source && lines && (lines.length < count || lengthOf(lines) > count)) {
      const found = `this file has ${lengthOf(lines)} lines and ${name} has ${count}`;
      throw errorAt(source.path, Math.min(count, lengthOf(lines)) + 1, `${found}; they must match line for line`);
    }
  }

  const column = new TagColumn();
  const rows = texts.slice(0, count).flatMap((text, i): Row[] => {
    if (!(text + (labels?.[i] ?? '') + (tags?.[i] ?? '')).trim()) return [];
    const row = {
      line: i + 1,
      file: files.texts.path,
      text,
      labels: labels && (labels[i].trim() ? [labels[i]] : []),
    };
    if (!files.tags || !tags) return [row];
    const joined = joinTokens(fieldsOf(text));
    const own = fieldsOf(tags[i]);
    if (own.length !== joined.tokens.length) {
      throw errorAt(
        files.tags.path,
        i + 1,
        `${joined.tokens.length} tokens in ${name} have ${own.length} tags; give each token one`,
      );
    }
    return [{ ...row, ...joined, spans: column.read(joined.tokens, own, files.tags.path, () => i + 1) }];
  });
  return { rows, detected: tags ? [column.describe(problems)] : [], appender: folderWriter(files, column, count) };
}

export const seqFolder: Codec = {
  async read(path, { open, problems }) {
    const names = await fromDisk(path, readdir(path));
    const optional = async (name: string) => (names.includes(name) ? open(join(path, name)) : undefined);
    const files = {
      texts: await open(join(path, 'seq.in')),
      labels: await optional('label'),
      tags: await optional('seq.out'),
    };
    if (!files.labels && !files.tags)
      throw errorAt(path, undefined, 'seq.in needs a file named label or seq.out beside it');
    return readParallel(files, problems);
  },
  create(rows) {
    const empty = new Source('');
    return folderWriter(
      { texts: empty, labels: hasLabels(rows) ? empty : undefined, tags: hasSpans(rows) ? empty : undefined },
      new TagColumn(),
      0,
    );
  },
};
