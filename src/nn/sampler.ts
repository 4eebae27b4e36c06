import { range, sum } from '../base/collections.js';
import type { Progress } from '../base/job.js';
import type { Random } from '../base/random.js';
import { logitsOf, type LanguageModel } from './architectures/language-model.js';
import { engine } from './engine.js';
import { Graph, type Tensor } from './graph.js';
import { layersIn } from './layers.js';
import { compile, type Program } from './program.js';
import { commonStart, planBatches, type Prompt } from './sampling/batches.js';
import { KeyValueCache } from './sampling/key-value-cache.js';
import { attentionFeeds, noPast, planeNames, sharedAttention, type Past } from './sampling/shared-attention.js';
import { indices, rowOf, type Tensors } from './values.js';

/** For the keys and values of one batch, if every row ran to its limit. */
const CACHE_BYTES = 640e6;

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

/** Draws from the fewest of the descending `logits` that together hold `topP` of the probability. */
export function drawNucleus(logits: Float32Array, topP: number, random: Random, temperature = 1): number {
  if (temperature === 0) return 0;
  const weights = logits.map((logit) => Math.exp((logit - logits[0]) / temperature));
  const wanted = topP * sum(weights);
  let count = 0;
  let mass = 0;
  while (count < weights.length && mass < wanted) mass += weights[count++];
  let left = random.float() * mass;
  for (let i = 0; i < count - 1; i++) if ((left -= weights[i]) < 0) return i;
  return count - 1;
}

/** The tokens that hold a line break. */
export function lineBreaks({ tokenizer, outputLayer }: LanguageModel): number[] {
  return range(outputLayer.shape[0]).filter((token) => /[\n\r]/.test(tokenizer.decode([token])));
}

/** Batched top-k and nucleus sampling. Each distinct prompt is read once, and a finished row leaves its batch. */
export class Sampler {
  private readonly stops: Set<number>;
  private readonly nothing: Past;

  private constructor(
    private readonly model: LanguageModel,
    private readonly program: Program,
    private readonly options: SamplerOptions,
  ) {
    this.stops = new Set([...model.endMarks, ...(options.stopTokens ?? [])]);
    this.nothing = noPast(model.depth, model.heads);
  }

  static async create(model: LanguageModel, options: SamplerOptions): Promise<Sampler> {
    const { adapters, vocabulary, topK } = options;
    const g = new Graph();
    const planes: Record<string, Tensor> = {};
    const layers = layersIn(engine.precision, g, model.weights, adapters);
    const hidden = model.forward(g, layers, sharedAttention(g, model.heads, planes));
    const scored = g.op('Gather', [hidden, g.input('scored', 'int64', ['scored'])]);
    const logShares = g.op('LogSoftmax', [logitsOf(model, scored, vocabulary, engine.precision)]);
    const count = Math.min(topK, vocabulary?.length ?? model.outputLayer.shape[0]);
    const [top, columns] = g.ops('TopK', [logShares, g.ints(count)], 2);
    const program = await compile<string>(g, { ...planes, top, columns: g.op('Cast', [columns], { to: 1 }) });
    return new Sampler(model, program, options);
  }

  /** Takes any number of requests, and cuts them into batches that fit in memory. `progress` counts requests. */
  async sample(requests: readonly CompletionRequest[], maxTokens: number, progress?: Progress): Promise<Completion[]> {
    if (requests.length === 0) return [];
    const { depth, heads } = this.model;
    const start = commonStart(requests.map(({ prompt }) => prompt));
    const common = start.length > 0 ? (await this.read([start], this.nothing)).past : this.nothing;
    const rests = requests.map(({ prompt }) => prompt.slice(start.length));
    const tokenBytes = 2 * depth * heads.keys * heads.width * 4;
    const completions = requests.map((): Completion => ({ tokens: [], finished: false, logProbability: 0 }));
    let done = 0;
    for (const batch of planBatches(rests, maxTokens, CACHE_BYTES / tokenBytes)) {
      await this.complete(batch, common, maxTokens, (i) => ({
        random: requests[i].random,
        completion: completions[i],
      }));
      done += sum(batch.map((prompt) => prompt.requests.length));
      progress?.(done, requests.length);
    }
    return completions;
  }

  release(): Promise<void> {
    return this.program.release();
  }

  private async complete(
    batch: readonly Prompt[],
    common: Past,
    maxTokens: number,
    requestOf: (request: number) => { random: Random; completion: Completion },
  ): Promise<void> {
    const { vocabulary, topP, temperature } = this.options;
    const { depth, heads } = this.model;
    const { past: prompt, ...first } = await this.read(
      batch.map(({ tokens }) => tokens),
      common,
    );
    const cache = new KeyValueCache(depth, heads);
    let rows = batch.flatMap(({ requests }, group) => requests.map((request) => ({ group, ...requestOf(request) })));
    let { results } = first;
    for (let length = 0; length < maxTokens; length++) {
      rows.forEach(({ group, random, completion }, row) => {
        const scored = length === 0 ? group : row;
        const logShares = rowOf(results.top, scored);
        const choice = drawNucleus(logShares, topP, random, temperature);
        const column = rowOf(results.columns, scored)[choice];
        const token = vocabulary?.[column] ?? column;
        completion.logProbability += logShares[choice];
        completion.finished = this.stops.has(token);
        if (completion.finished) completion.stop = token;
        else completion.tokens.push(token);
      });
      // The last row takes the place of a finished one, so that few move in the cache.
      const kept = range(rows.length);
      for (let row = rows.length - 1; row >= 0; row--) {
        if (rows[row].completion.finished) kept.copyWithin(row, -1).pop();
      }
      if (kept.length === 0 || length === maxTokens - 1) return;
      if (length > 0)
        cache.advance(
          planeNames(depth).map((name) => results[name]),
          kept,
        );
      rows = kept.map((row) => rows[row]);
      const tokens = rows.map(({ completion }) => completion.tokens[length]);
      const groups = rows.map(({ group }) => group);
      const positions = groups.map((group) => common.lengths[0] + prompt.lengths[group] + length);
      results = await this.program.run({
        ...this.model.feeds(tokens, positions),
        ...attentionFeeds(heads, { common, prompt, own: cache.past }, groups, range(rows.length)),
        scored: indices(range(rows.length)),
      });
    }
  }

  /** Reads sequences that follow the `common` start, end to end, and scores the token after each. */
  private async read(sequences: readonly number[][], common: Past) {
    const { model, nothing } = this;
    const lengths = sequences.map(({ length }) => length);
    const positions = lengths.flatMap(range).map((position) => common.lengths[0] + position);
    const sequenceOf = sequences.flatMap((tokens, i) => tokens.map(() => i));
    const results = await this.program.run({
      ...model.feeds(sequences.flat(), positions),
      ...attentionFeeds(
        model.heads,
        { common, prompt: nothing, own: nothing },
        positions.map(() => 0),
        sequenceOf,
      ),
      scored: indices(lengths.map((_, i) => sequenceOf.lastIndexOf(i))),
    });
    return { results, past: { planes: planeNames(model.depth).map((name) => results[name]), lengths } };
  }
}
