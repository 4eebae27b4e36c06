// A vector for each token of an encoder's vocabulary: its states for that token alone, as in Model2Vec.
import { quantile, range } from '../../base/collections.js';
import type { Progress } from '../../base/job.js';
import type { Bert } from '../../nn/architectures/bert.js';
import { currentProvider, engine } from '../../nn/engine.js';
import { Graph } from '../../nn/graph.js';
import { layersIn } from '../../nn/layers.js';
import { compile, releasing } from '../../nn/program.js';
import { centred, dot, meanOfRows, rowOf, rowsOf, zeros, type Floats } from '../../nn/values.js';
import type { Transformer } from '../encoders/transformer.js';

/** At a byte each. It holds all of MiniLM's 30,522 tokens. */
const MOST_NUMBERS = 12_500_000;
const BATCH_TOKENS = 256;
const INPUT_SHARE = 0.4;

/** All tokens if they fit. Otherwise those of the texts, and then the first of those that need no other letters. */
export function vocabularyFor({ tokenizer, bert: { words, width } }: Transformer, texts: readonly string[]): number[] {
  const all = range(words.shape[0]);
  const most = Math.floor(MOST_NUMBERS / width);
  if (all.length <= most) return all;
  const kept = new Set(texts.flatMap((text) => tokenizer.encode(` ${text}`)));
  const letters = new Set(`${tokenizer.decode([...kept])}#`.toLowerCase());
  for (const id of all) {
    if (kept.size >= most) break;
    if ([...tokenizer.decode([id]).toLowerCase()].every((letter) => letters.has(letter))) kept.add(id);
  }
  return [...kept].sort((a, b) => a - b);
}

async function statesAlone(bert: Bert, ids: readonly number[], progress: Progress): Promise<Floats> {
  const g = new Graph();
  const states = bert.forward(g, layersIn(engine.precision, g, bert.weights));
  // Each token lies between its two marks.
  const byToken = g.op('Reshape', [states, g.ints(-1, 3, bert.width)]);
  const vectors = zeros([ids.length, bert.width]);
  return releasing(await compile(g, { sums: g.op('ReduceSum', [byToken, g.ints(1)]) }), async (program) => {
    for (let first = 0; first < ids.length; first += BATCH_TOKENS) {
      const { sums } = await program.run(
        bert.feeds(ids.slice(first, first + BATCH_TOKENS).map((id) => bert.marked([id]))),
      );
      vectors.data.set(sums.data, first * bert.width);
      progress(first, ids.length);
    }
    return vectors;
  });
}

/** Of each row, and their median. */
function lengthsOf(matrix: Floats): { lengths: number[]; usual: number } {
  const lengths = range(matrix.shape[0]).map((i) => Math.sqrt(dot(rowOf(matrix, i), rowOf(matrix, i))));
  return { lengths, usual: quantile(lengths, 0.5) };
}

/**
 * Those states less their mean, at a length of about 1, with a share of the token's input embedding. An encoder gives
 * common words short input embeddings, so their length says how much a token should count before any text has been seen.
 */
async function compute(bert: Bert, ids: readonly number[], progress: Progress): Promise<Floats> {
  const states = await statesAlone(bert, ids, progress);
  const vectors = centred(states, meanOfRows(states));
  const { usual } = lengthsOf(vectors);
  const inputs = rowsOf(bert.words, ids);
  const input = lengthsOf(inputs);
  const centre = meanOfRows(inputs).data;
  input.lengths.forEach((length, i) => {
    const weight = (length / input.usual) ** 2 / usual;
    const row = rowOf(vectors, i);
    const own = rowOf(inputs, i);
    for (let k = 0; k < row.length; k++) row[k] = weight * row[k] + (INPUT_SHARE * (own[k] - centre[k])) / input.usual;
  });
  return vectors;
}

/** The folds and seeds of a run share one encoder, and most often one vocabulary. */
const latest = new WeakMap<Bert, { key: string; vectors: Floats }>();

/** `[ids, width]`, which the caller must not change. */
export async function tokenVectors(bert: Bert, ids: readonly number[], progress: Progress): Promise<Floats> {
  const key = `${currentProvider()} ${engine.precision} ${ids.join()}`;
  if (latest.get(bert)?.key !== key) latest.set(bert, { key, vectors: await compute(bert, ids, progress) });
  return latest.get(bert)!.vectors;
}
