// How many sentences `lambada` makes for entities, and how many of them a tagger reads in an epoch.
import { range, sum } from '../../base/collections.js';
import { Random } from '../../base/random.js';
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

/** In an epoch, for each of the user's sentences. */
const EPOCH = { judged: 4, byRule: 2 };

export type Counts = Record<keyof typeof SOURCES, number>;

/** `share` scales them. */
export function sentenceCounts(rows: readonly Example[], share = 1): Counts {
  const meanLength = sum(rows.map(({ text }) => text.length)) / rows.length;
  const count = ({ each, characters }: { each: number; characters: number }) =>
    Math.ceil(share * Math.min(each * rows.length, characters / meanLength));
  return { swapped: count(SOURCES.swapped), written: count(SOURCES.written), unlabelled: count(SOURCES.unlabelled) };
}

/** The judged sentences in turn, so that the user's own are not drowned, and some of the rules' fresh copies. */
export function epochMix(own: number, judged: readonly Example[], byRule: (epoch: number) => Example[], seed: number) {
  const pool = new Random(seed, 'judged').shuffled(judged);
  const count = Math.min(EPOCH.judged * own, pool.length);
  return (epoch: number): Example[] => [
    ...range(count).map((i) => pool[(epoch * count + i) % pool.length]),
    ...new Random(seed, 'by rule', epoch).shuffled(byRule(epoch)).slice(0, EPOCH.byRule * own),
  ];
}
