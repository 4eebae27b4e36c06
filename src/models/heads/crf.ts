// Mentions, by a linear-chain CRF over the words' BIO tags.
import { range } from '../../base/collections.js';
import type { Range, Text } from '../../data/example.js';
import { spansFromBio, tokensOf } from '../../data/tokens.js';
import { learned, type Building } from '../../nn/building.js';
import { bestPath, crfLoss, pathShares } from '../../nn/crf.js';
import { dropoutMask } from '../../nn/dropout.js';
import type { Tensor } from '../../nn/graph.js';
import { add, gather, linear, multiply } from '../../nn/ops.js';
import { MASKED } from '../../nn/packing.js';
import { filled, indices, rowOf, zeros } from '../../nn/values.js';
import type { Outputs } from '../model.js';
import { wordWidthOf } from '../encoders/encoder.js';
import type { Head, TagShares } from './head.js';
import { BOUNDARY, forbiddenMoves } from './tag-set.js';

const END: TagShares = [[BOUNDARY, 1]];

/** The emissions `[words, tags]` of the words' states, and the transitions. */
export function crfScores(states: Tensor, width: number, tags: string[], building: Building) {
  const weight = learned(building, 'head.weight', (random) =>
    filled([width, tags.length], () => 0.02 * random.normal()),
  );
  const moves = learned(building, 'head.transitions', () => zeros([tags.length, tags.length]));
  const bias = learned(building, 'head.bias', () => zeros([tags.length]));
  return {
    emissions: linear(states, weight, bias),
    transitions: add(moves, building.graph.constant(forbiddenMoves(tags))),
  };
}

/** Each text's tokens, with their emissions. */
export function emissionsByText(
  { scores }: Outputs,
  texts: readonly Text[],
): { tokens: Range[]; emissions: Float32Array[] }[] {
  let next = 0;
  return texts.map((row) => {
    const tokens = tokensOf({ text: row.text, tokens: row.tokens });
    return { tokens, emissions: tokens.map(() => rowOf(scores.emissions!, next++)) };
  });
}

export const spansHead: Head = {
  decode(outputs, texts, detailed) {
    const { tags, scores } = outputs;
    return emissionsByText(outputs, texts).map(({ tokens, emissions }) => {
      const path = bestPath(emissions, scores.transitions!);
      const positions = range(tokens.length).map((i) => ({ start: i, end: i + 1 }));
      const mentions = spansFromBio(
        positions,
        path.map((index) => tags[index]),
      );
      const shareOf = detailed && mentions.length > 0 ? pathShares(emissions, scores.transitions!) : undefined;
      const spans = mentions.map(({ start, end, type }) => ({
        start: tokens[start].start,
        end: tokens[end - 1].end,
        type,
        ...(shareOf && { probability: shareOf(start, path.slice(start, end), tags.indexOf(`I-${type}`)) }),
      }));
      return { spans };
    });
  },

  loss({ encoder, tags }, { batchLength }, { words }, building) {
    const g = building.graph;
    const states = multiply(words, g.input('dropout', 'float32', ['words', wordWidthOf(encoder)]));
    const { emissions, transitions } = crfScores(states, wordWidthOf(encoder), tags, building);
    const byPosition = (name: string) => g.input(name, 'float32', ['positions', tags.length]);
    const chained = add(gather(emissions, g.input('chain', 'int64', ['positions'])), byPosition('forbidden'));
    return multiply(crfLoss(chained, transitions, byPosition('gold'), tags.length), g.scalar(1 / batchLength));
  },

  /** Lays the sentences out as one chain. A boundary borrows word 0's emissions, which its single choice cancels. */
  feeds({ encoder, tags }, recipe, { items, dropout }) {
    const chain = items.flatMap((item) => [...item.tags!, END]);
    const forbidden = zeros([chain.length, tags.length]);
    const gold = zeros([chain.length, tags.length]);
    chain.forEach((target, position) => {
      if (target === END) rowOf(forbidden, position).fill(MASKED, 0, -1);
      else rowOf(forbidden, position).fill(MASKED, -1);
      for (const [tag, share] of target) rowOf(gold, position)[tags.indexOf(tag)] += share;
    });
    let words = 0;
    const wordAt = indices(chain.map((target) => (target === END ? 0 : words++)));
    return {
      chain: wordAt,
      forbidden,
      gold,
      dropout: dropoutMask([words, wordWidthOf(encoder)], recipe.dropout ?? 0, dropout),
    };
  },
};
