// Requests that have drawn the same tokens after the same prompt are computed once, until their draws part.
import { groupBy, range } from '../../base/collections.js';
import type { Random } from '../../base/random.js';
import type { Tensors } from '../values.js';

/** A request under way. */
export interface Sequence {
  random: Random;
  completion: Completion;
}

export interface Branch {
  /** The number of its prompt in the batch. */
  group: number;
  rows: Sequence[];
}

/**
 * The branches that go on after a draw, each with the place of its `parent`. A parent's first child keeps that place if
 * it can, so that few move in the cache, and no place is overwritten while it is still needed.
 */
export function forked(branches: readonly Branch[]): (Branch & { parent: number })[] {
  const children = branches.flatMap(({ group, rows }, parent) => {
    const going = rows.filter(({ completion }) => !completion.finished);
    const byToken = groupBy(going, ({ completion }) => completion.tokens.at(-1));
    return Array.from(byToken.values(), (alike) => ({ group, rows: alike, parent }));
  });
  const staying = new Map<number, (typeof children)[number]>();
  const moving: typeof children = [];
  for (const child of children) {
    if (child.parent < children.length && !staying.has(child.parent)) staying.set(child.parent, child);
    else moving.push(child);
  }
  return range(children.length).map((place) => staying.get(place) ?? moving.pop()!);
}

export interface CompletionRequest {
  prompt: number[];
  /** The row's own stream, so that its draws do not depend on its neighbours. */
  random: Random;
}

export interface Completion {
  tokens: number[];
  /** Whether it reached an end mark or a stop token. */
  finished: boolean;
  /** That mark or token. It may hold the end of the text, as `?\n` does. */
  stop?: number;
  /** Summed over its tokens and its stop, within the vocabulary, and before temperature, top-k and top-p. */
  logProbability: number;
}

export interface SamplerOptions {
  adapters?: Tensors;
  /** The tokens that may be sampled, which are all by default. */
  vocabulary?: readonly number[];
  topK: number;
  topP: number;
  temperature?: number;
  /** They end a completion, as the model's end marks do. */
  stopTokens?: Iterable<number>;
}
