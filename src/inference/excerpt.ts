// The part of a text that a classifier reads. It has a fixed length at most, which bounds the time for a text.
import { lineHash, linesOf, withoutBoilerplate } from '../data/boilerplate.js';
import type { Scorer } from './outputs.js';

/** No model looks further into a text than this. */
export const MOST_CHARACTERS = 20_000;
/** How much of the first line a lexical model reads again, and how often. With logarithmic counts that triples it. */
const LEAD = { characters: 120, repeats: 7 };

export interface Excerpt {
  /** Code points that are read, once the boilerplate is out. */
  characters: number;
  /** The hashes of the lines that are left out. Only a model that learnt from long texts has this. */
  boilerplate?: string[];
  /** The model counts terms. Such a line is then one term, since the template that a writer chose can tell the class. */
  lexical?: true;
}

const startOf = (text: string, characters: number) =>
  text.length <= characters ? text : [...text.slice(0, 2 * characters)].slice(0, characters).join('');

/** A function from a text to its excerpt. */
export function excerpter({ characters, boilerplate, lexical }: Excerpt): (text: string) => string {
  if (!boilerplate) return (text) => startOf(text, characters);
  const known = new Set(boilerplate);
  return (text) => {
    const start = startOf(text, MOST_CHARACTERS);
    if (!lexical) return startOf(withoutBoilerplate(start, known), characters);
    const lines = linesOf(start);
    const first = lines.find((line) => !known.has(lineHash(line))) ?? '';
    const lead = `${startOf(first, LEAD.characters)}\n`.repeat(LEAD.repeats);
    const terms = lines.map((line) => (known.has(lineHash(line)) ? lineHash(line) : line));
    return startOf(lead + terms.join('\n'), characters);
  };
}

/** A model with no excerpt reads whole texts. */
export function onExcerpts<Model extends Scorer>(model: Model, excerpt?: Excerpt): Model {
  if (!excerpt) return model;
  const excerptOf = excerpter(excerpt);
  return {
    ...model,
    excerpt,
    infer: (texts, progress) =>
      model.infer(
        texts.map(({ text }) => ({ text: excerptOf(text) })),
        progress,
      ),
  };
}
