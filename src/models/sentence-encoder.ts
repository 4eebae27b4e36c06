import { range, sum } from '../base/collections.js';
import { hashOf } from '../base/hash.js';
import type { Progress } from '../base/job.js';
import { Bert } from '../nn/architectures/bert.js';
import { Graph, type Tensor } from '../nn/graph.js';
import { layersIn, type Layers } from '../nn/layers.js';
import { linear } from '../nn/ops.js';
import { batchesOf } from '../nn/packing.js';
import { readPooling } from '../nn/pretrained/pooling.js';
import { compile, onDemand, type Feeds, type Program } from '../nn/program.js';
import { addTo, rowOf, toUnitRows, zeros, type Floats, type Tensors } from '../nn/values.js';
import type { Precision } from '../spec/engine.js';

const BATCH_TOKENS = 768;
/** Numbers kept for lists of texts that are asked for again, as a run's cells do: 128 MB. */
const REMEMBERED = 32_000_000;

/** The sum of each window's pooled states, `[windows, width]`. */
export function pooled(bert: Bert, graph: Graph, layers: Layers): Tensor {
  return linear(graph.input('pooling', 'float32', ['windows', 'tokens']), bert.forward(graph, layers));
}

/** A frozen BERT-family model that turns texts into unit vectors, with the pooling that its folder names. */
export class SentenceEncoder {
  /** By whole list, not by text: a vector's last bits depend on the texts that it was packed with. */
  private readonly remembered = new Map<string, Floats>();
  private readonly program: Program<'pooled'>;

  private constructor(
    readonly bert: Bert,
    readonly reading: { windowTokens: number; firstTokenOnly: boolean },
    private readonly precision: Precision,
    readonly adapters?: Tensors,
  ) {
    this.program = onDemand(() => {
      const g = new Graph();
      return compile(g, { pooled: pooled(bert, g, layersIn(precision, g, bert.weights, adapters)) });
    });
  }

  static open(folder: string, precision: Precision = 'float32'): SentenceEncoder {
    const bert = new Bert(folder);
    const { pooling, mostTokens } = readPooling(folder);
    return new SentenceEncoder(
      bert,
      {
        windowTokens: Math.min(mostTokens, bert.maxTokens) - bert.tokenizer.marks.length,
        firstTokenOnly: pooling === 'first',
      },
      precision,
    );
  }

  /** This encoder with trained LoRA adapters. It must be released too. */
  adapted(adapters: Tensors): SentenceEncoder {
    return new SentenceEncoder(this.bert, this.reading, this.precision, adapters);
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

  /** Frees the compiled network. It is compiled again if it is needed. */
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
