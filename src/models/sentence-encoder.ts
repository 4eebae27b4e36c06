import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { range, sum } from '../base/collections.js';
import { hashOf } from '../base/hash.js';
import type { Progress } from '../base/job.js';
import { Bert } from '../nn/architectures/bert.js';
import { Graph, type Tensor } from '../nn/graph.js';
import { frozenLayers, type Layers } from '../nn/layers.js';
import { linear } from '../nn/ops.js';
import { batchesOf } from '../nn/packing.js';
import { compile, type Feeds, type Program } from '../nn/program.js';
import { addTo, rowOf, toUnitRows, zeros, type Floats, type Tensors } from '../nn/values.js';

const BATCH_TOKENS = 256;
/** Numbers kept for lists of texts that are asked for again, as a run's cells do: 128 MB. */
const REMEMBERED = 32_000_000;

function readOptional<T>(path: string): Partial<T> {
  return existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as T) : {};
}

/** The sum of each window's pooled states, `[windows, width]`. */
export function pooled(bert: Bert, graph: Graph, layers: Layers): Tensor {
  return linear(graph.input('pooling', 'float32', ['windows', 'tokens']), bert.forward(graph, layers));
}

function compileEncoder(bert: Bert, adapters?: Tensors): Promise<Program<'pooled'>> {
  const g = new Graph();
  return compile(g, { pooled: pooled(bert, g, frozenLayers(g, bert.weights, adapters)) });
}

/** A frozen BERT-family model that turns texts into unit vectors, with the pooling that its folder names. */
export class SentenceEncoder {
  /** By whole list, not by text: a vector's last bits depend on the texts that it was packed with. */
  private readonly remembered = new Map<string, Floats>();

  private constructor(
    readonly bert: Bert,
    private readonly program: Program<'pooled'>,
    private readonly reading: { windowTokens: number; firstTokenOnly: boolean },
  ) {}

  static async load(folder: string): Promise<SentenceEncoder> {
    const bert = new Bert(folder);
    const { max_seq_length } = readOptional<{ max_seq_length: number }>(join(folder, 'sentence_bert_config.json'));
    const pooling = readOptional<{ pooling_mode_cls_token: boolean }>(join(folder, '1_Pooling', 'config.json'));
    return new SentenceEncoder(bert, await compileEncoder(bert), {
      windowTokens: Math.min(max_seq_length ?? Infinity, bert.maxTokens) - bert.tokenizer.marks.length,
      firstTokenOnly: pooling.pooling_mode_cls_token ?? false,
    });
  }

  /** This encoder with trained LoRA adapters. It must be released too. */
  async adapted(adapters: Tensors): Promise<SentenceEncoder> {
    return new SentenceEncoder(this.bert, await compileEncoder(this.bert, adapters), this.reading);
  }

  /** A text's marked tokens, in equal windows of at most `most`. */
  windowsOf(text: string, most = this.reading.windowTokens): number[][] {
    const ids = this.bert.tokenizer.encode(text);
    const count = Math.max(1, Math.ceil(ids.length / Math.min(most, this.reading.windowTokens)));
    const size = Math.ceil(ids.length / count);
    return range(count).map((i) => this.bert.marked(ids.slice(i * size, (i + 1) * size)));
  }

  /** The inputs of `pooled`. */
  feeds(windows: readonly number[][]): Feeds {
    const pooling = zeros([windows.length, sum(windows.map(({ length }) => length))]);
    let start = 0;
    windows.forEach(({ length }, row) => {
      rowOf(pooling, row).fill(1, start, start + (this.reading.firstTokenOnly ? 1 : length));
      start += length;
    });
    return { ...this.bert.feeds(windows), pooling };
  }

  /** `[texts, width]`, which the caller must not change. A long text is read in equal windows, never cut. */
  async embed(texts: readonly string[], progress?: Progress): Promise<Floats> {
    const key = hashOf(texts);
    const vectors = this.remembered.get(key) ?? (await this.compute(texts, progress));
    this.remembered.delete(key);
    this.remembered.set(key, vectors);
    for (const oldest of this.remembered.keys()) {
      if (sum(Array.from(this.remembered.values(), ({ data }) => data.length)) <= REMEMBERED) break;
      this.remembered.delete(oldest);
    }
    return vectors;
  }

  release(): Promise<void> {
    return this.program.release();
  }

  private async compute(texts: readonly string[], progress?: Progress): Promise<Floats> {
    const windows = texts.flatMap((text, row) => this.windowsOf(text).map((ids) => ({ row, ids })));
    const vectors = zeros([texts.length, this.bert.width]);
    for (const batch of batchesOf(windows, ({ ids }) => ids.length, BATCH_TOKENS)) {
      const results = await this.program.run(this.feeds(batch.map(({ ids }) => ids)));
      batch.forEach(({ row }, i) => addTo(rowOf(vectors, row), rowOf(results.pooled, i)));
      progress?.(batch[batch.length - 1].row + 1, texts.length);
    }
    return toUnitRows(vectors);
  }
}
