// A CRF's weights before training. As a class does, each type starts from its mentions and its name.
import { groupBy, range } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import type { Example } from '../../data/example.js';
import { bioTags, tokensOf, wordsOf } from '../../data/tokens.js';
import { Graph } from '../../nn/graph.js';
import { compile, releasing } from '../../nn/program.js';
import { addTo, dot, rowOf, zeros, type Floats } from '../../nn/values.js';
import { trainingParts } from '../../inference/windows.js';
import { batchesOf } from '../../nn/packing.js';
import { wordWidthOf, type Encoder } from '../encoders/encoder.js';

/** Of each type's weights. */
const LENGTH = 1.5;
/** A word of a type's name counts for this many words of its mentions. */
const NAME_WEIGHT = 0.5;
/** More rows of a type than this would cost time, and place it no better. */
const MOST_ROWS = 30;
const BATCH_LENGTH = 320;
const RATE_WIDTH = 384;

/** `[width, tags]`: a type's tags point from the mean state of all words to that of its own. */
export async function startingWeights(encoder: Encoder, tags: string[], all: readonly Example[]): Promise<Floats> {
  const { segmenter } = encoder;
  const types = tags.map((tag) => tag.slice(2));
  const byType = groupBy(
    new Random('starting weights')
      .shuffled(all)
      .flatMap((row) => [...new Set(row.spans?.map(({ type }) => type))].map((type) => ({ row, type }))),
    ({ type }) => type,
  );
  const rows = new Set([...byType.values()].flatMap((own) => own.slice(0, MOST_ROWS).map(({ row }) => row)));
  const sentences = Array.from(rows, ({ text, tokens: own, spans }) => {
    const tokens = tokensOf({ text, tokens: own });
    return { words: wordsOf(text, tokens), tags: bioTags(tokens, spans!), isName: false };
  });
  const names = Array.from(byType.keys(), (type) => {
    const words = type.toLowerCase().match(/\p{L}+/gu) ?? [];
    return { words, tags: words.map(() => `B-${type}`), isName: true };
  });
  const parts = [...sentences, ...names].flatMap(({ words, tags: own, isName }) =>
    trainingParts(words.map(segmenter.lengthOf), own, segmenter.window).map(({ start, end }) => ({
      segment: segmenter.segmentOf(words.slice(start, end)),
      words: own.slice(start, end).map((tag) => ({ type: tag.slice(2), isName })),
    })),
  );

  const width = wordWidthOf(encoder);
  const meanOfNone = () => ({ total: new Float32Array(width), count: 0 });
  const overall = meanOfNone();
  const means = new Map(types.map((type) => [type, meanOfNone()]));
  const graph = new Graph();
  const frozen = await compile(graph, { states: encoder.build({ graph, parameters: new Map() }).words });
  await releasing(frozen, async () => {
    for (const batch of batchesOf(parts, ({ segment }) => segment.length, BATCH_LENGTH)) {
      const { states } = await frozen.run(encoder.feeds(batch.map(({ segment }) => segment)));
      for (const [i, { type, isName }] of batch.flatMap(({ words }) => words).entries()) {
        const weight = isName ? NAME_WEIGHT : 1;
        for (const mean of isName ? [means.get(type)!] : [means.get(type)!, overall]) {
          addTo(mean.total, rowOf(states, i), weight);
          mean.count += weight;
        }
      }
    }
  });

  const weights = zeros([width, tags.length]);
  for (const k of range(tags.length).filter((each) => types[each])) {
    const { total, count } = means.get(types[k])!;
    const direction = total.map((value, i) => value / (count || 1) - overall.total[i] / (overall.count || 1));
    const length = Math.sqrt(dot(direction, direction)) || 1;
    direction.forEach((value, i) => (weights.data[i * tags.length + k] = (LENGTH * value) / length));
  }
  return weights;
}

/** A step moves a score in proportion to the width, so the head of a narrow encoder needs a higher rate. */
export const headRateFor = (encoder: Encoder, rate: number) => rate * Math.max(1, RATE_WIDTH / wordWidthOf(encoder));
