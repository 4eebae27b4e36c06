import type { Content, Row } from '../../data/row.js';
import { Source } from '../source.js';
import { correcting, refuseSeveralLabels, withRowsReplaced, type Codec, type Writer } from './format.js';

function trecWriter(source: Source, separator: string): Writer {
  const lineOf = ({ text, labels = [] }: Content) => labels[0] + separator + text;
  const writer: Writer = {
    oneLine: true,
    refuse: (row) =>
      refuseSeveralLabels(row) ?? (/\s/.test(row.labels?.[0] ?? '') ? 'a label cannot hold a space here' : undefined),
    write: (rows) => source.withLines(rows.map(lineOf)),
  };
  return correcting(writer, (rows) => withRowsReplaced(source, rows, lineOf));
}

export const trec: Codec = {
  async read(path, { open }) {
    const source = await open(path);
    const rows = source.rowLines().flatMap((content, i): Row[] => {
      const [label] = content.trim().split(/\s/, 1);
      return label ? [{ line: i + 1, labels: [label], text: content.trim().slice(label.length).trim() }] : [];
    });
    const detected = ['The first word of each line is its label.'];
    if (rows.every(({ labels = [] }) => labels[0].includes(':'))) {
      const coarse = new Set(rows.map(({ labels = [] }) => labels[0].split(':')[0]));
      detected.push(`Labels are used whole; their parts before the colon make ${coarse.size} coarse classes.`);
    }
    return { rows, detected, appender: trecWriter(source, /^\S+\t/.test(source.text) ? '\t' : ' ') };
  },
  create: () => trecWriter(new Source(''), ' '),
};
