import { argmax, range } from '../../base/collections.js';
import { errorAt, quoted } from '../../base/messages.js';
import type { Row } from '../../data/row.js';
import { Source } from '../source.js';
import { chosenColumn, nameKey } from './column-names.js';
import { correcting, type Codec, type ReadOptions, type Writer } from './format.js';
import { isTag, joinTokens, TagColumn, tagStyle, TOKEN_NAMES, wordsOf } from './tags.js';

interface Layout {
  separator: string;
  width: number;
  token: number;
  tag: number;
  /** The first column numbers the tokens. */
  numbered: boolean;
}

const DOCUMENT_START = '-DOCSTART-';
export const NEW_DOCUMENT = /^# ?newdoc\b/;

/** Between tabs, a token may hold spaces. */
function split(line: string, separator: string): string[] {
  const trimmed = line.replace(/^ +/, '').trimEnd();
  return separator === '\t' && trimmed.includes('\t')
    ? trimmed.split(/\t+/).map((cell) => cell.trim() || cell)
    : trimmed.split(/[ \t]+/);
}

/** Words after a tag in the last column are part of its type, as in `B-Person Name`. */
function cellsOf(line: string, { separator, width, tag }: Layout): string[] {
  const cells = split(line, separator);
  const isType =
    separator === ' ' &&
    tag === width - 1 &&
    /^[BIESLUM]-./.test(cells[tag]) &&
    !cells.slice(width).some((cell) => /^(O$|[BI]-)/.test(cell));
  return isType ? [...cells.slice(0, tag), cells.slice(tag).join(' ')] : cells;
}

function findLayout(path: string, lines: string[], options: ReadOptions): Layout {
  const sample = lines
    .slice(0, 5000)
    .filter((line) => line.trim() && line[0] !== '#' && !line.startsWith(DOCUMENT_START));
  const separator = sample.filter((line) => line.trim().includes('\t')).length > sample.length / 2 ? '\t' : ' ';
  const rows = sample.map((line) => split(line, separator));
  const outside = rows.filter((cells) => cells.at(-1) === 'O');
  const regular = outside.length > rows.length / 5 ? outside : rows;
  const widths = range(64).map((width) => regular.filter((cells) => width > 1 && cells.length === width).length);
  const width = Math.max(2, argmax(widths));
  const mostly = (column: number, test: (cell: string) => boolean): boolean =>
    rows.filter((cells) => test(cells[column] ?? '')).length > rows.length * 0.6;
  const chosen = (role: 'text' | 'label', choice?: string): number | undefined =>
    choice === undefined
      ? undefined
      : chosenColumn(
          path,
          role,
          choice,
          range(width).map((i) => String(i + 1)),
        );

  const numbered = width > 2 && mostly(0, (cell) => /^\d+$/.test(cell));
  const tagColumns = range(width).filter(
    (column) => mostly(column, isTag) || tagStyle(rows.map((cells) => cells[column] ?? '')) === 'plain',
  );
  // CoNLL-2003 has chunks before the entities; numbered files, such as GermEval's, have nested entities after them.
  const tag = chosen('label', options.labelColumn) ?? tagColumns.at(numbered ? 0 : -1) ?? width - 1;
  const token = chosen('text', options.textColumn) ?? (numbered || tag === 0 ? 1 : 0);
  return { separator, width, token, tag, numbered };
}

/** Adds sentences to a file in which a blank line ends each. */
export function withSentences(source: Source, sentences: string[][]): Uint8Array {
  const open = sentences.length > 0 && source.lines().at(-1)?.trim();
  return source.withLines([...(open ? [''] : []), ...sentences.flatMap((lines) => [...lines, ''])]);
}

function conllWriter(source: Source, layout: Layout, column: TagColumn, documentStart?: string): Writer {
  const forbidden = layout.separator === '\t' ? /[\t\r\n]|^\s|\s$|^$/ : /[ \t\r\n]|^\s|\s$|^$/;
  const writer: Writer = {
    refuse(row) {
      const { words } = wordsOf(row);
      const types = (row.spans ?? []).map(({ type }) => (column.has(type) ? '_' : type));
      if ([...words, ...types].some((cell) => forbidden.test(cell))) {
        return 'a token or type holds the white space that separates columns';
      }
      return words.includes(DOCUMENT_START) ? `${DOCUMENT_START} is no token` : column.refuse(row);
    },
    write(rows) {
      const sentences = rows.map((row) => {
        const { words, tokens } = wordsOf(row);
        return column.write(tokens, row.spans ?? []).map((tag, i) => {
          const cells = Array<string>(layout.width).fill('_');
          if (layout.numbered) cells[0] = String(i + 1);
          cells[layout.token] = words[i];
          cells[layout.tag] = tag;
          return cells.join(layout.separator);
        });
      });
      return withSentences(source, documentStart && rows.length > 0 ? [[documentStart], ...sentences] : sentences);
    },
  };
  const retagged = (line: string, tag: string) => cellsOf(line, layout).with(layout.tag, tag).join(layout.separator);
  return correcting(writer, (rows) =>
    source.withLinesChanged(
      rows.flatMap(({ replaces: { line, tokens = [] }, spans = [] }) =>
        column.write(tokens, spans).map((tag, i) => ({ line: line + i, change: (old: string) => retagged(old, tag) })),
      ),
    ),
  );
}

export const conll: Codec = {
  async read(path, { open, options, problems, tagNames }) {
    const source = await open(path);
    const lines = source.lines();
    const layout = findLayout(path, lines, options);
    const tags = lines
      .slice(0, 50_000)
      .map((line) => cellsOf(line, layout))
      .filter((cells) => cells.length === layout.width && cells[0] !== '#' && cells[0] !== DOCUMENT_START);
    const column = new TagColumn({
      tags: tags
        .slice(Number(tags.length > 1 && TOKEN_NAMES.includes(nameKey(tags[0][layout.token]))))
        .map((cells) => cells[layout.tag]),
      names: tagNames,
    });
    const rows: Row[] = [];
    let sentence: { line: number; word: string; tag: string }[] = [];
    let documentStart: string | undefined;
    let document: string | undefined;
    const endSentence = (): void => {
      if (sentence.length === 0) return;
      const { text, tokens } = joinTokens(sentence.map(({ word }) => word));
      const spans = column.read(
        tokens,
        sentence.map(({ tag }) => tag),
        path,
        (i) => sentence[i].line,
      );
      rows.push({ line: sentence[0].line, text, tokens, spans, document });
      sentence = [];
    };

    lines.forEach((content, i) => {
      const cells = cellsOf(content, layout);
      if (cells[0] === DOCUMENT_START) {
        endSentence();
        documentStart = content;
        document = String(i + 1);
        return;
      }
      if (!content.trim()) return endSentence();
      const word = cells[layout.token];
      const tag = cells[layout.tag];
      if (cells.length !== layout.width || !isTag(tag)) {
        if (sentence.length === 0 && NEW_DOCUMENT.test(content)) document = String(i + 1);
        // "#London B-LOC" is a token. A comment stands before its sentence, and has no tag.
        if (sentence.length === 0 && /^#(\s|$|.*[=:])/.test(content)) return;
        if (rows.length + sentence.length === 0 && cells.length > 1 && TOKEN_NAMES.includes(nameKey(word ?? '')))
          return;
      }
      if (cells.length === 1) throw errorAt(path, i + 1, `the token ${quoted(cells[0])} has no tag; add one, or use O`);
      if (cells.length !== layout.width) {
        const advice = 'give every line the same columns, and separate them by tabs if a token holds a space';
        throw errorAt(
          path,
          i + 1,
          `this line has ${cells.length} columns where the others have ${layout.width}; ${advice}`,
        );
      }
      sentence.push({ line: i + 1, word, tag });
    });
    endSentence();

    const columns = `Tokens are in column ${layout.token + 1} and tags in column ${layout.tag + 1}.`;
    return {
      rows,
      detected: [columns, column.describe(problems)],
      appender: conllWriter(source, layout, column, documentStart),
    };
  },
  create: () =>
    conllWriter(new Source(''), { separator: '\t', width: 2, token: 0, tag: 1, numbered: false }, new TagColumn()),
};
