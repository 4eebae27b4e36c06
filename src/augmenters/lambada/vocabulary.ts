import { range } from '../../base/collections.js';
import { packedLogits, type LanguageModel } from '../../nn/architectures/language-model.js';
import { Graph } from '../../nn/graph.js';
import { frozenLayers } from '../../nn/layers.js';
import { compile, releasing, type Feeds } from '../../nn/program.js';

/**
 * The tokens that the generator may write: the `required` ones, then those that the pretrained model finds likeliest
 * anywhere in the `batches` of the user's text, up to `size`. Scoring them all would be up to half of the arithmetic.
 */
export async function chooseVocabulary(
  model: LanguageModel,
  batches: readonly Feeds[],
  required: Iterable<number>,
  size: number,
): Promise<number[]> {
  const g = new Graph();
  const shares = g.op('Softmax', [packedLogits(model, g, frozenLayers(g, model.weights))]);
  const outputs = { mass: g.op('ReduceSum', [shares, g.ints(0)], { keepdims: 0 }) };
  const mass = await releasing(await compile(g, outputs, { fewRuns: true }), async (program) => {
    let total: Float32Array | undefined;
    for (const feeds of batches) {
      const { data } = (await program.run(feeds)).mass;
      total = total?.map((earlier, token) => earlier + data[token]) ?? data;
    }
    return total!;
  });
  const chosen = new Set(required);
  for (const token of range(mass.length).sort((a, b) => mass[b] - mass[a])) {
    if (chosen.size >= size) break;
    // Line breaks and stray bytes only spoil a row.
    if (!/[\p{C}\u00a0\ufffd]/u.test(model.tokenizer.decode([token]))) chosen.add(token);
  }
  return [...chosen].sort((a, b) => a - b);
}
