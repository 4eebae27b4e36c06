import type { Content, Row } from '../../data/row.js';
import { Source } from '../source.js';
import { correcting, withRowsReplaced, type Codec, type Writer } from './format.js';

const PREFIX = '__label__';
/** To fastText, any word with the prefix is a label, wherever it stands in the line. */
const LABEL = /(?:^|\s)__label__(\S*)/g;

/** A table's line: labels, a separator with no space after it, and the text, perhaps in quotes. */
const CELLS = /^\s*(__label__[^\s,;]+(?:[ ,;]__label__[^\s,;]+)*)\s*([,;])(.*?)[,;]?$/s;
const QUOTED = /^"(.*)"$/s;

/** The separator, if the file was saved as a table. It is none if whole labels recur with it, as `Paris,France` may. */
function separatorOf(lines: readonly string[]): string | undefined {
  const labelled = lines.filter((line) => line.includes(PREFIX));
  const cells = labelled.map((line) => CELLS.exec(line));
  if (cells.filter((match) => match && /^\S/.test(match[3])).length <= labelled.length / 2) return undefined;
  const whole = new Set(labelled.map((line) => line.match(LABEL)?.join()));
  const cut = new Set(cells.map((match) => match?.[1]));
  return whole.size === cut.size && whole.size <= labelled.length / 2 ? undefined : cells.find(Boolean)![2];
}

/** The line as fastText would want it. */
function spaced(line: string): string {
  const [, labels, , cell] = CELLS.exec(line) ?? [];
  if (labels === undefined) return line;
  const text = QUOTED.exec(cell.trim())?.[1].replaceAll('""', '"') ?? cell;
  return `${labels.replace(/[,;]/g, ' ')} ${text}`;
}

function fastTextWriter(source: Source, separator: string, isTable = false): Writer {
  const cellOf = (text: string) => (isTable && /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const lineOf = ({ text, labels = [] }: Content) =>
    labels.length === 0 ? text : labels.map((label) => PREFIX + label).join(' ') + separator + cellOf(text);
  const writer: Writer = {
    oneLine: true,
    refuse({ text, labels = [] }) {
      if (labels.some((label) => /\s/.test(label))) return 'a fastText label cannot hold a space';
      return text.includes(PREFIX) ? `the text holds ${PREFIX}` : undefined;
    },
    write: (rows) => source.withLines(rows.map(lineOf)),
  };
  return correcting(writer, (rows) => withRowsReplaced(source, rows, lineOf));
}

export const fastText: Codec = {
  async read(path, { open }) {
    const source = await open(path);
    const lines = source.rowLines();
    const separator = separatorOf(lines);
    const rows = (separator ? lines.map(spaced) : lines).flatMap((content, i): Row[] => {
      const labels = Array.from(content.matchAll(LABEL), (match) => match[1]).filter((label) => label.trim());
      return content.trim() ? [{ line: i + 1, labels, text: content.replace(LABEL, '').trim() }] : [];
    });
    // The scripts of fastText's own examples write `__label__1 , text`.
    const hasCommas = (pattern: RegExp) =>
      rows.length > 0 &&
      rows.every(({ labels = [], text }) => labels.length === 0 || pattern.test(`${labels.at(-1)} ${text}`));
    const comma = hasCommas(/^\S+ ,/) ? ' , ' : hasCommas(/^\S+, /) ? ', ' : undefined;
    for (const row of comma ? rows : []) {
      if (comma === ' , ') row.text = row.text.replace(/^(,\s*)+/, '');
      row.labels = row.labels?.map((label) => label.replace(/,$/, ''));
    }
    const tabbed = /^__label__[^\t\r\n]*\t/.test(source.text);
    const appender = fastTextWriter(source, separator ?? comma ?? (tabbed ? '\t' : ' '), Boolean(separator));
    return { rows, detected: separator ? [`Each label ends at "${separator}".`] : [], listsLabels: true, appender };
  },
  create: () => fastTextWriter(new Source(''), ' '),
};
