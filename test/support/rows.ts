import { USER, type Labelled } from '../../src/data/example.js';

export function labelled(textsByLabel: [label: string, texts: string[]][]): Labelled[] {
  const pairs = textsByLabel.flatMap(([label, texts]) => texts.map((text) => ({ text, label })));
  return pairs.map((pair, i) => ({ id: String(i + 1), origin: USER, ...pair }));
}
