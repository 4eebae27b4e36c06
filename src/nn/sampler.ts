import { range, sum } from '../base/collections.js';
import type { Random } from '../base/random.js';
import { logitsOf, type LanguageModel } from './architectures/language-model.js';
import type { Heads } from './attention.js';
import { engine } from './engine.js';
import { Graph, type Tensor } from './graph.js';
import { KeyValueCache } from './key-value-cache.js';
import { layersIn } from './layers.js';
import { compile, type Program } from './program.js';
import { rowOf, type Tensors } from './values.js';

export interface CompletionRequest {
  prompt: number[];
  /** The row's own stream, so that its draws do not depend on its neighbours. */
  random: Random;
}

export interface Completion {
  tokens: number[];
  /** Whether it reached the end mark. */
  finished: boolean;
}

export interface SamplerOptions {
  adapters: Tensors;
  /** The tokens that may be sampled. */
  vocabulary: readonly number[];
  topK: number;
  topP: number;
}

/** One token's attention to the cached past and to itself. Its own key and value are added to `outputs`. */
function cachedAttention(heads: Heads, qkv: Tensor, block: number, mask: Tensor, outputs: Record<string, Tensor>) {
  const g = qkv.graph;
  const byHead = g.op('Reshape', [qkv, g.ints(0, -1, 1, heads.width)]);
  const [q, key, value] = g.ops('Split', [byHead, g.ints(heads.queries, heads.keys, heads.keys)], 3, { axis: 1 });
  const cached = (entry: Tensor, i: number) => {
    outputs[`entry${2 * block + i}`] = entry;
    return g.input(`past${2 * block + i}`, 'float32', ['tokens', heads.keys, 'room', heads.width]);
  };
  const keys = cached(key, 0);
  const values = cached(value, 1);
  const query = g.op('Mul', [g.op('Reshape', [q, g.ints(0, heads.keys, -1, 0)]), g.scalar(heads.width ** -0.5)]);
  // keys · query, in this order, reads the keys as they lie. It pays only where each head of keys has one query.
  const single = () => g.op('MatMul', [keys, g.op('Reshape', [query, g.ints(0, 0, -1, 1)])]);
  const scores =
    heads.keys === heads.queries
      ? g.op('Reshape', [single(), g.ints(0, 0, 1, -1)])
      : g.op('com.microsoft:FusedMatMul', [query, keys], { transB: 1 });
  const toPast = g.op('Add', [scores, mask]);
  const toSelf = g.op('ReduceSum', [g.op('Mul', [query, key]), g.ints(3)]);
  const shares = g.op('Softmax', [g.op('Concat', [toPast, toSelf], { axis: 3 })]);
  const slice = (start: number, end: number) => g.op('Slice', [shares, g.ints(start), g.ints(end), g.ints(3)]);
  const mixed = g.op('Add', [g.op('MatMul', [slice(0, -1), values]), g.op('Mul', [slice(-1, 2 ** 31), value])]);
  return g.op('Reshape', [mixed, g.ints(0, -1)]);
}

/** Draws from the fewest of the descending `logits` that together hold `topP` of the probability. */
export function drawNucleus(logits: Float32Array, topP: number, random: Random): number {
  const weights = logits.map((logit) => Math.exp(logit - logits[0]));
  const wanted = topP * sum(weights);
  let count = 0;
  let mass = 0;
  while (count < weights.length && mass < wanted) mass += weights[count++];
  let left = random.float() * mass;
  for (let i = 0; i < count - 1; i++) if ((left -= weights[i]) < 0) return i;
  return count - 1;
}

/** Batched top-k and nucleus sampling with a key/value cache. */
export class Sampler {
  private constructor(
    private readonly model: LanguageModel,
    private readonly program: Program,
    private readonly options: SamplerOptions,
  ) {}

  static async create(model: LanguageModel, options: SamplerOptions): Promise<Sampler> {
    const g = new Graph();
    const outputs: Record<string, Tensor> = {};
    const mask = g.input('mask', 'float32', ['tokens', 1, 1, 'room']);
    const hidden = model.forward(g, layersIn(engine.precision, g, model.weights, options.adapters), (qkv, block) =>
      cachedAttention(model.heads, qkv, block, mask, outputs),
    );
    const topK = g.ints(Math.min(options.topK, options.vocabulary.length));
    const [top, columns] = g.ops('TopK', [logitsOf(model, hidden, options.vocabulary), topK], 2);
    const program = await compile<string>(g, { ...outputs, top, columns: g.op('Cast', [columns], { to: 1 }) });
    return new Sampler(model, program, options);
  }

  /** Samples all requests as one batch. Each distinct prompt is read once, and a finished row leaves the batch. */
  async sample(requests: readonly CompletionRequest[], maxTokens: number): Promise<Completion[]> {
    const distinct = new Map(requests.map(({ prompt }) => [prompt.join(), prompt]));
    // Longest first, so that the prompts still being read are always the first rows.
    const prompts = [...distinct.values()].sort((a, b) => b.length - a.length);
    const { depth, heads } = this.model;
    const cache = new KeyValueCache({ depth, heads: heads.keys, width: heads.keys * heads.width }, prompts.length);
    for (const position of range(prompts[0].length - 1)) {
      const tokens = prompts.filter(({ length }) => position < length - 1).map((prompt) => prompt[position]);
      await this.step(tokens, cache);
    }
    cache.select(requests.map(({ prompt }) => prompts.indexOf(distinct.get(prompt.join())!)));

    const samples = requests.map((): Completion => ({ tokens: [], finished: false }));
    const active = range(requests.length);
    for (let length = 0; length < maxTokens && active.length > 0; length++) {
      const latest = active.map((i) => samples[i].tokens.at(-1) ?? requests[i].prompt.at(-1)!);
      const { top, columns } = await this.step(latest, cache);
      for (let row = active.length - 1; row >= 0; row--) {
        const choice = drawNucleus(rowOf(top, row), this.options.topP, requests[active[row]].random);
        const token = this.options.vocabulary[rowOf(columns, row)[choice]];
        const sample = samples[active[row]];
        if (token !== this.model.endMark) {
          sample.tokens.push(token);
          continue;
        }
        sample.finished = true;
        cache.remove(row);
        active[row] = active[active.length - 1];
        active.pop();
      }
    }
    return samples;
  }

  release(): Promise<void> {
    return this.program.release();
  }

  private async step(tokens: number[], cache: KeyValueCache) {
    const { planes, mask } = cache.view(tokens.length);
    const results = await this.program.run({
      ...this.model.feeds(tokens, cache.positions(tokens.length)),
      mask,
      ...Object.fromEntries(planes.map((plane, i) => [`past${i}`, plane])),
    });
    cache.append(planes.map((_, i) => results[`entry${i}`]));
    return results;
  }
}
