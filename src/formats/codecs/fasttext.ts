import type { Content, Row } from '../../data/row.js';
import { Source } from '../source.js';
import { correcting, type Codec, type Writer } from './format.js';

const PREFIX = '__label__';
/** To fastText, any word with the prefix is a label, wherever it stands in the line. */
const LABEL = /(?:^|\s)__label__(\S*)/g;

function fastTextWriter(source: Source, separator: string): Writer {
  const lineOf = ({ text, labels = [] }: Content) =>
    labels.length === 0 ? text : labels.map((label) => PREFIX + label).join(' ') + separator + text;
  const writer: Writer = {
    oneLine: true,
    refuse({ text, labels = [] }) {
      if (labels.some((label) => /\s/.test(label))) return 'a fastText label cannot hold a space';
      return text.includes(PREFIX) ? `the text holds ${PREFIX}` : undefined;
    },
    write: (rows) => source.withLines(rows.map(lineOf)),
  };
  return correcting(writer, (rows) =>
    source.withLinesChanged(rows.map((row) => ({ line: row.replaces.line, change: () => lineOf(row) }))),
  );
}

export const fastText: Codec = {
  async read(path, { open }) {
    const source = await open(path);
    const rows = source.rowLines().flatMap((content, i): Row[] => {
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
    return { rows, detected: [], listsLabels: true, appender: fastTextWriter(source, comma ?? (tabbed ? '\t' : ' ')) };
  },
  create: () => fastTextWriter(new Source(''), ' '),
};
