// How many sentences `lambada` makes for entities.
import { sum } from '../../base/collections.js';
import type { Example } from '../../data/example.js';

/** The one class that the generator is prompted with. */
export const SENTENCE = { label: 'sentence', prompt: 'Text:' };

/** For each of the user's sentences, and at most in all, by characters. */
const SOURCES = {
  /** Known sentences with new mentions. They teach the most. */
  swapped: { each: 10, characters: 120_000 },
  /** Whole sentences from the generator, before any is dropped. */
  written: { each: 4, characters: 30_000 },
  unlabelled: { each: 20, characters: 120_000 },
};

export type Counts = Record<keyof typeof SOURCES, number>;

/** `share` scales them. */
export function sentenceCounts(rows: readonly Example[], share = 1): Counts {
  const meanLength = sum(rows.map(({ text }) => text.length)) / rows.length;
  const count = ({ each, characters }: { each: number; characters: number }) =>
    Math.ceil(share * Math.min(each * rows.length, characters / meanLength));
  return { swapped: count(SOURCES.swapped), written: count(SOURCES.written), unlabelled: count(SOURCES.unlabelled) };
}
