import { USER, type Example, type Labelled, type Span } from '../../src/data/example.js';

export function labelled(textsByLabel: [label: string, texts: string[]][]): Labelled[] {
  const pairs = textsByLabel.flatMap(([label, texts]) => texts.map((text) => ({ text, label })));
  return pairs.map((pair, i) => ({ id: String(i + 1), origin: USER, ...pair }));
}

/** From Rasa's markup, as in `to [Bonn](city)`. */
export function markedRow(line: string, label?: string): Example {
  const spans: Span[] = [];
  let marks = 0;
  const text = line.replace(/\[(.*?)\]\((.*?)\)/g, (all, mention: string, type: string, at: number) => {
    spans.push({ start: at - marks, end: at - marks + mention.length, type });
    marks += all.length - mention.length;
    return mention;
  });
  return { id: line, origin: USER, text, spans, label };
}
