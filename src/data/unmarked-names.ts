// A new row with a bare name in it would teach that names are no entities.
import type { Example } from './example.js';

type Marked = Pick<Example, 'text' | 'label' | 'spans'>;

/** A word with a capital, of two letters or more, that does not start a sentence. */
const NAME = /(?<=[\p{L}\p{N},] +)\p{Lu}\p{L}+/gu;

function namesIn({ text, spans = [] }: Marked): { word: string; isMarked: boolean }[] {
  return Array.from(text.matchAll(NAME), ({ 0: word, index }) => ({
    word,
    isMarked: spans.some(({ start, end }) => start <= index && index < end),
  }));
}

/** Tells whether a row leaves a name bare that none of `rows` does, where they mark the names of its label. */
export function unmarkedNameTest(rows: readonly Marked[]): (row: Marked) => boolean {
  const bare = new Set<string>();
  const marking = new Set<string | undefined>();
  for (const row of rows) {
    for (const { word, isMarked } of namesIn(row)) {
      if (isMarked) marking.add(row.label);
      else bare.add(word);
    }
  }
  return (row) => marking.has(row.label) && namesIn(row).some(({ word, isMarked }) => !isMarked && !bare.has(word));
}
