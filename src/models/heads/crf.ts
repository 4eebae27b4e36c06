// Mentions, by a linear-chain CRF over the words' BIO tags.
import { sum } from '../../base/collections.js';
import { emissionsByText, mentionsIn } from '../../inference/decoders.js';
import { BOUNDARY, forbiddenMoves, TYPE_JOINT } from '../../inference/tags.js';
import { tagShares } from '../../inference/viterbi.js';
import { learned, type Building } from '../../nn/building.js';
import { crfLoss } from '../../nn/crf.js';
import { dropoutMask } from '../../nn/dropout.js';
import type { Tensor } from '../../nn/graph.js';
import { add, gather, linear, multiply } from '../../nn/ops.js';
import { MASKED } from '../../nn/packing.js';
import { filled, floats, indices, rowOf, zeros, type Floats } from '../../nn/values.js';
import { wordWidthOf } from '../encoders/encoder.js';
import type { Head, TagShares } from './head.js';

const END: TagShares = [[BOUNDARY, 1]];

/** A soft label leaves out less likely tags. */
const LEAST_SHARE = 0.002;
/** A teacher is unsure of a text in which some token's likeliest tag is less likely than this. */
const LEAST_CONFIDENCE = 0.6;

/** A teacher's probabilities of `tags` at one token, as a row holds them. */
export function softTag(tags: readonly string[], shares: ArrayLike<number>): TagShares {
  const likely = tags
    .map((tag, k): [string, number] => [tag, shares[k]])
    .filter(([tag, share]) => share > LEAST_SHARE && tag !== BOUNDARY);
  const total = sum(likely.map(([, share]) => share));
  return likely.map(([tag, share]) => [tag, Number((share / total).toPrecision(3))]);
}

/** `[parts, tags]`: what each tag shares with others. That is its prefix, its type, and the parts of a type such as `to.city`. */
function sharedParts(tags: string[]): Floats {
  const byTag = tags.map((tag) => {
    const names = tag.slice(2).split(TYPE_JOINT);
    return tag.length < 2 ? [] : [tag.slice(0, 2), `type ${tag.slice(2)}`, ...(names.length > 1 ? names : [])];
  });
  const parts = [...new Set(byTag.flat())];
  return floats(
    parts.flatMap((part) => byTag.map((own) => Number(own.includes(part)))),
    [parts.length, tags.length],
  );
}

/**
 * The emissions `[words, tags]` of the words' states, and the transitions. A head that trains from a `start` also has
 * weights that its tags share, so that a few mentions teach all tags that are like theirs.
 */
export function crfScores(states: Tensor, width: number, tags: string[], building: Building, start?: Floats) {
  let weight = learned(
    building,
    'head.weight',
    (random) => start ?? filled([width, tags.length], () => 0.02 * random.normal()),
  );
  if (start ?? building.parameters.has('head.shared')) {
    const parts = sharedParts(tags);
    const shared = learned(building, 'head.shared', () => zeros([width, parts.shape[0]]));
    weight = add(weight, linear(shared, building.graph.constant(parts)));
  }
  const moves = learned(building, 'head.transitions', () => zeros([tags.length, tags.length]));
  const bias = learned(building, 'head.bias', () => zeros([tags.length]));
  return {
    emissions: linear(states, weight, bias),
    transitions: add(moves, building.graph.constant(forbiddenMoves(tags))),
  };
}

export const spansHead: Head = {
  teach(outputs, texts) {
    const found = mentionsIn(outputs, texts);
    return emissionsByText(outputs, texts).map(({ emissions }, i) => ({
      ...found[i],
      softTags: tagShares(emissions, outputs.scores.transitions!).map((shares) => softTag(outputs.tags, shares)),
    }));
  },

  doubts: ({ softTags }) => softTags!.some((shares) => shares.every(([, share]) => share < LEAST_CONFIDENCE)),

  loss({ encoder, tags, parameters }, { batchLength }, { words }, building) {
    const g = building.graph;
    const states = multiply(words, g.input('dropout', 'float32', ['words', wordWidthOf(encoder)]));
    const { emissions, transitions } = crfScores(
      states,
      wordWidthOf(encoder),
      tags,
      building,
      parameters.get('head.weight'),
    );
    const byPosition = (name: string) => g.input(name, 'float32', ['positions', tags.length]);
    const chained = add(gather(emissions, g.input('chain', 'int64', ['positions'])), byPosition('forbidden'));
    return multiply(crfLoss(chained, transitions, byPosition('gold'), tags.length), g.scalar(1 / batchLength));
  },

  /**
   * Lays the sentences out as one chain, less those whose entities are not known. A boundary borrows word 0's
   * emissions, which its single choice cancels.
   */
  feeds({ encoder, tags }, recipe, { items, dropout }) {
    let words = 0;
    const boundary = { target: END, word: 0 };
    const links = items.flatMap((item) => {
      const own = item.tags!.map((target) => ({ target, word: words++ }));
      return item.row.spans ? [...own, boundary] : [];
    });
    if (links.length === 0) links.push(boundary);
    const chain = links.map(({ target }) => target);
    const forbidden = zeros([chain.length, tags.length]);
    const gold = zeros([chain.length, tags.length]);
    chain.forEach((target, position) => {
      if (target === END) rowOf(forbidden, position).fill(MASKED, 0, -1);
      else rowOf(forbidden, position).fill(MASKED, -1);
      for (const [tag, share] of target) {
        rowOf(gold, position)[tags.indexOf(tag)] += share;
        rowOf(forbidden, position)[tags.indexOf(tag)] -= share * (recipe.margin ?? 0);
      }
    });
    return {
      chain: indices(links.map(({ word }) => word)),
      forbidden,
      gold,
      dropout: dropoutMask([words, wordWidthOf(encoder)], recipe.dropout ?? 0, dropout),
    };
  },
};
