// Trains the vectors of the tokens that the examples have, how much each counts, and the head.
import { range } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import { fillBatches, stepsFor } from '../../nn/epochs.js';
import { Graph } from '../../nn/graph.js';
import { exp, gather, linear, multiply, softCrossEntropy, unitRows } from '../../nn/ops.js';
import { train } from '../../nn/train.js';
import { filled, indices, rowOf, rowsOf, zeros, type Floats } from '../../nn/values.js';
import { SCALE, TEMPERATURE } from './soft-labels.js';

const DURATION = { batchLength: 3000, epochs: 20, leastSteps: 100, mostSteps: 2000 };
const RATES: Record<string, number> = { vectors: 6e-4, logWeights: 7e-3, head: 3.5e-3 };
/** A token that no lesson has is rare, and so it tells more. */
const UNSEEN_WEIGHT = 1.3;

/**
 * `texts` list rows of the `table`, and none is empty. The `head [labels, width]` and the table change in place. Only
 * the `shared` rows keep what they learnt, as a changed vector shows that its token was in a text.
 */
export async function distil(
  { table, head }: Record<'table' | 'head', Floats>,
  { texts, shared, targets, seed }: { texts: number[][]; shared: Set<number>; targets: Floats; seed: number },
  job: Job,
): Promise<void> {
  const width = table.shape[1];
  const seen = [...new Set(texts.flat())];
  const placeOf = new Map(seen.map((row, place) => [row, place]));
  const parameters = new Map(
    Object.entries({ vectors: rowsOf(table, seen), logWeights: zeros([seen.length, 1]), head }),
  );

  const g = new Graph();
  const parameter = (name: string) => g.parameter(name, parameters.get(name)!.shape);
  const present = g.input('present', 'int64', ['tokens']);
  const weights = linear(exp(gather(parameter('logWeights'), present)), g.constant(filled([1, width], () => 1)));
  const counts = g.input('counts', 'float32', ['texts', 'tokens']);
  const sums = linear(counts, multiply(gather(parameter('vectors'), present), weights));
  const cosines = linear(unitRows(sums), unitRows(parameter('head')), undefined, true);
  const logits = multiply(cosines, g.scalar(SCALE / TEMPERATURE));
  const loss = softCrossEntropy(logits, g.input('targets', 'float32', ['texts', targets.shape[1]]));

  const items = texts.map(({ length }, text) => ({ text, length }));
  const steps = stepsFor(DURATION, texts.flat().length);
  const batches = fillBatches(steps, DURATION.batchLength, (epoch) =>
    new Random(seed, 'static', epoch).shuffled(items),
  );
  function batch(step: number) {
    const chosen = batches[step].map(({ text }) => text);
    const tokens = [...new Set(chosen.flatMap((text) => texts[text]))];
    const columnOf = new Map(tokens.map((row, column) => [row, column]));
    const bags = zeros([chosen.length, tokens.length]);
    chosen.forEach((text, i) => texts[text].forEach((row) => rowOf(bags, i)[columnOf.get(row)!]++));
    return { present: indices(tokens.map((row) => placeOf.get(row)!)), counts: bags, targets: rowsOf(targets, chosen) };
  }
  await train({ loss, parameters, steps, batch, rate: (name) => RATES[name], weightDecay: 0, clipNorm: Infinity }, job);

  for (let i = 0; i < table.data.length; i++) table.data[i] *= UNSEEN_WEIGHT;
  for (const place of range(seen.length).filter((i) => shared.has(seen[i]))) {
    const weight = Math.exp(parameters.get('logWeights')!.data[place]);
    rowOf(table, seen[place]).set(rowOf(parameters.get('vectors')!, place).map((value) => weight * value));
  }
}
