// A tagger that learns in a moment: logistic regression from each word to its BIO tag, and then the best path under
// the counts of which tag follows which.
import { groupBy, range } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import type { Span } from '../../data/example.js';
import { bioTags, spansFromBio } from '../../data/tokens.js';
import { softmaxRows } from '../../inference/decoders.js';
import { BOUNDARY, forbiddenMoves } from '../../inference/tags.js';
import { bestPath } from '../../inference/viterbi.js';
import { fitLogistic } from '../../models/embedding/embedding.js';
import { dot, meanOfRows, rowOf, zeros, type Floats } from '../../nn/values.js';
import { matrixOf, tokensRead, type Encoded, type Taught } from '../encoded.js';
import { mapLogits } from './linear.js';

/** Of the words outside mentions, and of the others, at most so many train. The rest would only cost time. */
const MOST_WORDS = { outside: 2_000, inside: 4_000 };
/** So many texts' features are in memory at once. */
const CHUNK = 128;
/** What follows a tag is taken to be what follows any tag, with the weight of so many words. */
const SMOOTHING = 5;

/**
 * For each word: its state, its vector out of context, and how the state differs from the others. A sentence encoder
 * makes the states of one sentence much alike, so the state alone says little of the word.
 */
function featuresOf(text: Encoded): Float32Array[] {
  const { words = [] } = text;
  const lexical = text.lexical();
  const { data: mean } = meanOfRows(matrixOf(words));
  const width = mean.length;
  return words.map((state, i) => {
    const features = new Float32Array(3 * width);
    features.set(state);
    features.set(lexical[i], width);
    const own = features.subarray(2 * width);
    for (let k = 0; k < width; k++) own[k] = state[k] - 0.9 * mean[k];
    const length = Math.sqrt(dot(own, own));
    for (let k = 0; k < width; k++) own[k] /= length;
    return features;
  });
}

/** `[from, to]`, with the boundary last: the log of how much likelier a tag is after another than anywhere. */
function transitionsOf(sentences: readonly string[][], tags: readonly string[]): Floats {
  const moves = forbiddenMoves([...tags, BOUNDARY]);
  const pairs = sentences.flatMap((own) => own.map((tag, i) => ({ from: own[i - 1] ?? BOUNDARY, tag })));
  const anywhere = groupBy(pairs, ({ tag }) => tag);
  for (const [from, after] of groupBy(pairs, (pair) => pair.from)) {
    const row = rowOf(moves, [...tags, BOUNDARY].indexOf(from));
    const counts = groupBy(after, ({ tag }) => tag);
    tags.forEach((tag, to) => {
      const usual = anywhere.get(tag)!.length / pairs.length;
      row[to] += Math.log(((counts.get(tag)?.length ?? 0) / usual + SMOOTHING) / (after.length + SMOOTHING));
    });
  }
  return moves;
}

export interface Tagger {
  tags: string[];
  /** How many words of each type it has learnt from. The type of `O` is empty. */
  sizes: Map<string, number>;
  /** What `use` makes of the probabilities of each word's tags, for each text. */
  read: <T>(texts: readonly Encoded[], use: (shares: Float32Array[], position: number) => T) => Promise<T[]>;
  spansIn: (text: Encoded, shares: Float32Array[]) => Span[];
}

export const typeOf = (tag: string) => tag.slice(2);

/** Every row has spans. */
export async function fitTagger(rows: readonly Taught[]): Promise<Tagger> {
  const sentences = rows.map((row) => bioTags(tokensRead(row), row.spans!));
  const all = sentences.flatMap((own, row) => own.map((tag, at) => ({ tag, row, at })));
  const tags = [...new Set(all.map(({ tag }) => tag))].sort();
  const kinds = groupBy(new Random('words').shuffled(all), ({ tag }) => (tag === 'O' ? 'outside' : 'inside'));
  const words = [...kinds].flatMap(([kind, members]) => {
    const kept = members.slice(0, MOST_WORDS[kind]);
    return kept.map((word) => ({ ...word, weight: members.length / kept.length }));
  });
  const vectors = zeros([words.length, 3 * rows[0].words![0].length]);
  const targets = zeros([words.length, tags.length]);
  for (const [row, positions] of groupBy(range(words.length), (i) => words[i].row)) {
    const features = featuresOf(rows[row]);
    for (const i of positions) {
      rowOf(vectors, i).set(features[words[i].at]);
      rowOf(targets, i)[tags.indexOf(words[i].tag)] = words[i].weight;
    }
  }
  const linear = await fitLogistic(vectors, targets);
  const transitions = transitionsOf(sentences, tags);

  return {
    tags,
    sizes: new Map(
      Array.from(
        groupBy(words, ({ tag }) => typeOf(tag)),
        ([type, { length }]) => [type, length],
      ),
    ),
    async read(texts, use) {
      const results = [];
      while (results.length < texts.length) {
        const chunk: Encoded[] = texts.slice(results.length, results.length + CHUNK);
        const sharesOf = (data: Float32Array) => softmaxRows({ data, shape: [1, tags.length] }).data;
        const shares = await mapLogits(chunk.flatMap(featuresOf), linear, sharesOf);
        for (const text of chunk) results.push(use(shares.splice(0, text.words!.length), results.length));
      }
      return results;
    },
    spansIn(text, shares) {
      const path = bestPath(
        shares.map((word) => word.map((share) => Math.log(share + 1e-12))),
        transitions,
      );
      return spansFromBio(
        tokensRead(text),
        path.map((tag) => tags[tag]),
      );
    },
  };
}
