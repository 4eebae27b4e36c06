import { deserialize, serialize } from 'node:v8';
import { range, sum } from '../../base/collections.js';
import { UNTRACKED, type Job } from '../../base/job.js';
import type { Random } from '../../base/random.js';
import { logitsOf, type LanguageModel } from '../architectures/language-model.js';
import { engine } from '../engine.js';
import { Graph, type Tensor } from '../graph.js';
import { layersIn } from '../layers.js';
import { compileHolding, free, holdsOnDevice, type Held, type HoldingProgram } from '../program.js';
import { indices, rowOf } from '../values.js';
import { commonStart, planBatches } from './batches.js';
import {
  forked,
  type Branch,
  type Completion,
  type CompletionRequest,
  type Sequence,
  type SamplerOptions,
} from './branches.js';
import { deviceCache } from './device-cache.js';
import { hostCache, type KeyValueCache } from './key-value-cache.js';
import { attentionFeeds, noPast, sharedAttention, type Past } from './shared-attention.js';
import { TopK, type Top } from './top-k.js';

export type { Completion, CompletionRequest, SamplerOptions };

/** For the keys and values of one batch, if every row ran to its limit. */
const CACHE_BYTES = 900e6;

/** A batch ends in many steps for its few longest rows, so there should be few batches. A shard has no more rows. */
const MOST_ROWS = 512;
/** A batch's rows times the model's blocks. A CPU then ends a batch, and can save it, every ten seconds or so. */
const MOST_ROW_BLOCKS = 6144;

const emptyCompletion = (): Completion => ({ tokens: [], finished: false, logProbability: 0 });
const isEmpty = ({ tokens, finished }: Completion) => tokens.length === 0 && !finished;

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
    private readonly program: HoldingProgram<keyof Top>,
    private readonly topK: TopK,
    private readonly cache: KeyValueCache,
    private readonly options: SamplerOptions,
  ) {
    this.stops = new Set([...model.endMarks, ...(options.stopTokens ?? [])]);
    this.nothing = noPast(model.depth, model.heads);
  }

  static async create(model: LanguageModel, options: SamplerOptions): Promise<Sampler> {
    const { adapters, vocabulary } = options;
    const g = new Graph();
    const planes: Tensor[] = [];
    const layers = layersIn(engine.precision, g, model.weights, adapters);
    const hidden = model.forward(g, layers, sharedAttention(g, model.heads, planes));
    const scored = g.op('Gather', [hidden, g.input('scored', 'int64', ['scored'])]);
    const logShares = g.op('LogSoftmax', [logitsOf(model, scored, vocabulary, engine.precision)]);
    const topK = new TopK(vocabulary?.length ?? model.outputLayer.shape[0], options.topK);
    const program = await compileHolding(g, topK.of(logShares), planes);
    const cache = await (holdsOnDevice() ? deviceCache : hostCache)(model.depth, model.heads);
    return new Sampler(model, program, topK, cache, options);
  }

  /** Cuts any number of requests into batches that fit in memory. Each ends in a checkpoint. One call at a time. */
  async sample(requests: readonly CompletionRequest[], maxTokens: number, job: Job = UNTRACKED): Promise<Completion[]> {
    if (requests.length === 0) return [];
    const { depth, heads } = this.model;
    const start = commonStart(requests.map(({ prompt }) => prompt));
    const rests = requests.map(({ prompt }) => prompt.slice(start.length));
    const tokenBytes = 2 * depth * heads.keys * heads.width * 4;
    const mostRows = holdsOnDevice() ? MOST_ROWS : Math.min(MOST_ROWS, Math.floor(MOST_ROW_BLOCKS / depth));
    const saved = await job.restore();
    const completions = saved ? (deserialize(saved) as Completion[]) : requests.map(emptyCompletion);
    const common = start.length > 0 ? (await this.read([start], this.nothing)).past : this.nothing;
    try {
      let done = 0;
      for (const batch of planBatches(rests, maxTokens, CACHE_BYTES / tokenBytes, mostRows)) {
        const prompts = batch.map(({ tokens }) => tokens);
        const branches = batch.map((prompt, group) => ({
          group,
          rows: prompt.requests.map((i) => ({ random: requests[i].random, completion: completions[i] })),
        }));
        const rows = batch.flatMap((prompt) => prompt.requests.map((i) => completions[i]));
        const shareOf = ({ finished, tokens }: Completion) => (finished ? 1 : tokens.length / maxTokens);
        const report = () => job.progress(done + sum(rows.map(shareOf)), requests.length);
        if (rows.every(isEmpty)) await this.complete(common, prompts, branches, maxTokens, report);
        done += rows.length;
        job.progress(done, requests.length);
        await job.checkpoint(() => serialize(completions));
      }
      return completions;
    } finally {
      free(common.planes);
    }
  }

  async release(): Promise<void> {
    await this.cache.release?.();
    await this.program.release();
  }

  private async complete(
    common: Past,
    prompts: number[][],
    branches: Branch[],
    maxTokens: number,
    report: () => void,
  ): Promise<void> {
    const { model, cache } = this;
    const { past: prompt, scores } = await this.read(prompts, common);
    let entries: Held[] = [];
    try {
      if (maxTokens > 0) this.drawEach(branches, scores);
      for (let length = 1; length < maxTokens; length++) {
        report();
        const children = forked(branches);
        if (children.length === 0) return;
        const parents = children.map(({ parent }) => parent);
        if (entries.length > 0) await cache.advance(entries, parents);
        free(entries.splice(0));
        branches = children;
        const tokens = branches.map(({ rows }) => rows[0].completion.tokens[length - 1]);
        const groups = branches.map(({ group }) => group);
        const positions = groups.map((group) => common.lengths[0] + prompt.lengths[group] + length - 1);
        const { fetched, held } = await this.program.run({
          ...model.feeds(tokens, positions),
          ...attentionFeeds(model.heads, { common, prompt, own: cache.past }, groups, range(branches.length)),
          scored: indices(range(branches.length)),
        });
        entries = held;
        this.drawEach(branches, fetched);
      }
    } finally {
      free([...prompt.planes, ...entries]);
      cache.clear();
    }
  }

  private drawEach(branches: readonly Branch[], scores: Top): void {
    branches.forEach(({ rows }, i) => rows.forEach((row) => this.draw(row, scores, i)));
  }

  private draw({ random, completion }: Sequence, scores: Top, scored: number): void {
    const { vocabulary, topP, temperature } = this.options;
    const logShares = rowOf(scores.top, scored);
    const choice = drawNucleus(logShares, topP, random, temperature);
    const column = this.topK.columnOf(scores, scored, choice);
    const token = vocabulary?.[column] ?? column;
    completion.logProbability += logShares[choice];
    completion.finished = this.stops.has(token);
    if (completion.finished) completion.stop = token;
    else completion.tokens.push(token);
  }

  /** Reads sequences that follow the `common` start, end to end, and scores the token after each. */
  private async read(sequences: readonly number[][], common: Past): Promise<{ scores: Top; past: Past }> {
    const { model, nothing } = this;
    const lengths = sequences.map(({ length }) => length);
    const positions = lengths.flatMap(range).map((position) => common.lengths[0] + position);
    const promptOf = positions.map(() => 0);
    const sequenceOf = sequences.flatMap((tokens, i) => tokens.map(() => i));
    const { fetched, held } = await this.program.run({
      ...model.feeds(sequences.flat(), positions),
      ...attentionFeeds(model.heads, { common, prompt: nothing, own: nothing }, promptOf, sequenceOf),
      scored: indices(lengths.map((_, i) => sequenceOf.lastIndexOf(i))),
    });
    return { scores: fetched, past: { planes: held, lengths } };
  }
}
