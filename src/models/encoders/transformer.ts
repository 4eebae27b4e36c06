import { LRUCache } from 'lru-cache';
import { range, sum } from '../../base/collections.js';
import { hashOf } from '../../base/hash.js';
import type { Progress } from '../../base/job.js';
import { Bert } from '../../nn/architectures/bert.js';
import { adapted, type Building } from '../../nn/building.js';
import { Graph } from '../../nn/graph.js';
import { gather, linear } from '../../nn/ops.js';
import { readPooling } from '../../nn/pretrained/pooling.js';
import { compile, onDemand, type Feeds } from '../../nn/program.js';
import { indices, toUnitRows, type Floats } from '../../nn/values.js';
import type { Precision } from '../../spec/engine.js';
import { readPooled } from '../reading.js';
import { poolingOf, type Encoder, type Segment, type States } from './encoder.js';
import { wordPieces } from './word-pieces.js';

/** Attention over a packed batch grows with the square of its length, and tags rarely depend on more. */
const WORD_WINDOW = 192;
/** Numbers kept for lists of texts that are asked for again, as a run's cells do: 128 MB. */
const REMEMBERED = 32_000_000;

export interface Pieces extends Segment {
  /** With the start and end marks. */
  ids: number[];
  /** Where each word starts among them, if they were made from words. */
  firstPieces: number[];
}

/** A BERT-family model with LoRA adapters on every linear layer. A word's state is that of its first piece. */
export class Transformer implements Encoder<Pieces> {
  readonly bert: Bert;
  readonly width: number;
  readonly window: number;
  /** How its folder says that a text is read. */
  readonly reading: { windowTokens: number; firstTokenOnly: boolean };
  private readonly piecesOf: (word: string) => number[];
  /** By whole list, not by text: a vector's last bits depend on the texts that it was packed with. */
  private readonly embedded = new LRUCache<string, Floats>({
    maxSize: REMEMBERED,
    sizeCalculation: ({ data }) => data.length + 1,
  });
  private readonly frozen = onDemand(() => {
    const graph = new Graph();
    return compile(graph, { pooled: this.build({ graph, parameters: new Map() }).pooled });
  });

  constructor(
    folder: string,
    private readonly precision: Precision = 'float32',
  ) {
    this.bert = new Bert(folder);
    const { maxTokens, tokenizer } = this.bert;
    const { pooling, mostTokens } = readPooling(folder);
    this.width = this.bert.width;
    this.window = Math.min(WORD_WINDOW, maxTokens - tokenizer.marks.length);
    this.reading = {
      windowTokens: Math.min(mostTokens, maxTokens) - tokenizer.marks.length,
      firstTokenOnly: pooling === 'first',
    };
    this.piecesOf = wordPieces(this.bert);
  }

  lengthOf(word: string): number {
    return this.piecesOf(word).length;
  }

  segmentOf(words: string[]): Pieces {
    const ids: number[] = [];
    const firstPieces: number[] = [];
    for (const word of words) {
      firstPieces.push(1 + ids.length);
      ids.push(...this.piecesOf(word));
    }
    return { ids: this.bert.marked(ids), firstPieces, length: ids.length };
  }

  segmentsOf(text: string, most = Infinity): Pieces[] {
    const all = this.bert.tokenizer.encode(text);
    const count = Math.max(1, Math.ceil(all.length / Math.min(most, this.reading.windowTokens)));
    const size = Math.ceil(all.length / count);
    return range(count).map((i) => {
      const ids = this.bert.marked(all.slice(i * size, (i + 1) * size));
      return { ids, firstPieces: [], length: ids.length };
    });
  }

  build(building: Building): States {
    const g = building.graph;
    const tokens = this.bert.forward(g, adapted(building, this.bert.weights, this.precision));
    return {
      pooled: linear(g.input('pooling', 'float32', ['segments', 'tokens']), tokens),
      words: gather(tokens, g.input('firstPieces', 'int64', ['words'])),
    };
  }

  feeds(segments: readonly Pieces[]): Feeds {
    const lengths = segments.map(({ ids }) => ids.length);
    const firstPieces = segments.flatMap((segment, i) => {
      const start = sum(lengths.slice(0, i));
      return segment.firstPieces.map((piece) => start + piece);
    });
    return {
      ...this.bert.feeds(segments.map(({ ids }) => ids)),
      pooling: poolingOf(lengths, (i) => ({ count: this.reading.firstTokenOnly ? 1 : lengths[i], weight: 1 })),
      firstPieces: indices(firstPieces),
    };
  }

  /** `[texts, width]`, which the caller must not change. */
  async embed(texts: readonly string[], progress?: Progress): Promise<Floats> {
    const key = hashOf(texts);
    const vectors = this.embedded.get(key) ?? toUnitRows(await readPooled(this, this.frozen, texts, progress));
    this.embedded.set(key, vectors);
    return vectors;
  }

  /** Frees the compiled network. It is compiled again if it is needed. */
  release(): Promise<void> {
    return this.frozen.release();
  }
}
