import { LRUCache } from 'lru-cache';
import { sum } from '../../base/collections.js';
import type { Precision } from '../../base/device.js';
import { hashOf } from '../../base/hash.js';
import type { Progress } from '../../base/job.js';
import type { Edition } from '../../base/pretrained.js';
import { readTexts } from '../../inference/network.js';
import { pieceSegmenter, type Pieces, type PieceSettings, type Segmenter } from '../../inference/segments.js';
import { Bert } from '../../nn/architectures/bert.js';
import { openProjection, type Projection } from '../../nn/architectures/projection.js';
import { adapted, type Building } from '../../nn/building.js';
import { Graph } from '../../nn/graph.js';
import { concat, gather, linear } from '../../nn/ops.js';
import { readSentenceConfig } from '../../nn/pretrained/sentence-config.js';
import type { Tokenizer } from '../../nn/pretrained/tokenizer.js';
import { compile, onDemand, type Feeds } from '../../nn/program.js';
import { indices, rowOf, toUnitRows, zeros, type Floats } from '../../nn/values.js';
import { encoderBody, tokenGrid, type Encoder, type States } from './encoder.js';
import { withSymbolNames } from './symbol-names.js';

/** Attention over a packed batch grows with the square of its length, and tags rarely depend on more. */
const WORD_WINDOW = 192;
/** Some encoders claim thousands of tokens, whose attention would take gigabytes. */
const TEXT_WINDOW = 1024;
/** Numbers kept for lists of texts that are asked for again, as a run's cells do: 128 MB. */
const REMEMBERED = 32_000_000;

/** How an encoder's folder says that a text is read. */
interface ReadingSettings extends PieceSettings {
  firstTokenOnly: boolean;
  /** How many tokens at the start are left out of the pooling. */
  unpooled: number;
}

/** A BERT-family model with LoRA adapters on every linear layer. A word's state is that of its first piece. */
export class Transformer implements Encoder<Pieces> {
  readonly bert: Bert;
  /** That of `bert`, as the edition reads with it. */
  readonly tokenizer: Tokenizer;
  readonly width: number;
  readonly wordWidth: number;
  readonly sumWidth: number;
  readonly segmenter: Segmenter<Pieces>;
  readonly reading: ReadingSettings;
  readonly projection?: Projection;

  /** By whole list, not by text: a vector's last bits depend on the texts that it was packed with. */
  private readonly embedded = new LRUCache<string, Floats>({
    maxSize: REMEMBERED,
    sizeCalculation: ({ data }) => data.length + 1,
  });
  private readonly frozen = onDemand(() => {
    const graph = new Graph();
    return compile(graph, { pooled: this.build({ graph, parameters: new Map() }).pooled });
  });
  private readonly projecting = onDemand(() => {
    const graph = new Graph();
    const sums = graph.input('sums', 'float32', ['texts', this.sumWidth]);
    return compile(graph, { vectors: this.projection!.apply(sums) });
  });

  /** `edition` is the encoder's pin. */
  constructor(
    folder: string,
    private readonly precision: Precision = 'float32',
    edition: Edition = { whole: true },
  ) {
    const config = readSentenceConfig(folder, edition);
    this.bert = new Bert(folder, { lowerCase: config.lowerCase, lowerLayers: edition.lowerLayers });
    const { maxTokens, tokenizer } = this.bert;
    this.projection = openProjection(folder, config, this.bert.width);
    this.wordWidth = this.bert.width;
    this.sumWidth = this.wordWidth + (this.projection ? 1 : 0);
    this.width = this.projection?.width ?? this.wordWidth;

    const words = config.prompt.trimEnd();
    const prompt = tokenizer.encode(words);
    const around = tokenizer.marks.length + prompt.length;
    this.reading = {
      wordWindow: Math.min(WORD_WINDOW, maxTokens - around),
      window: Math.min(config.mostTokens, maxTokens, edition.whole ? TEXT_WINDOW : Infinity) - around,
      firstTokenOnly: config.pooling === 'first',
      prompt,
      gap: config.prompt.slice(words.length),
      unpooled: config.poolsPrompt || !config.prompt ? 0 : 1 + tokenizer.encode(config.prompt).length,
    };
    this.tokenizer = withSymbolNames(tokenizer, edition);
    this.segmenter = pieceSegmenter(this.tokenizer, this.reading);
  }

  build(building: Building): States {
    const g = building.graph;
    const tokens = this.bert.forward(g, adapted(building, this.bert.weights, this.precision));
    const pooling = g.input('pooling', 'float32', ['segments', 'tokens']);
    let pooled = linear(pooling, tokens);
    if (this.projection) {
      const sums = concat([pooled, g.op('ReduceSum', [pooling, g.ints(1)])], [this.wordWidth, 1]);
      pooled = building.random ? this.projection.apply(sums) : sums;
    }
    const grid = g.input('tokenGrid', 'int64', ['segments', 'longest']);
    return {
      pooled,
      tokens: { states: tokens, grid },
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
      pooling: this.poolingOf(lengths),
      firstPieces: indices(firstPieces),
      tokenGrid: tokenGrid(lengths),
    };
  }

  async finish(sums: Floats): Promise<Floats> {
    if (!this.projection) return sums;
    return sums.shape[0] > 0 ? (await this.projecting.run({ sums })).vectors : zeros([0, this.width]);
  }

  /** `[texts, width]`, which the caller must not change. */
  async embed(texts: readonly string[], progress?: Progress): Promise<Floats> {
    const key = hashOf(texts);

    const embed = async () => {
      const { pooled } = await readTexts(encoderBody(this, this.frozen), texts, progress);
      return toUnitRows(await this.finish(pooled));
    };
    const vectors = this.embedded.get(key) ?? (await embed());
    this.embedded.set(key, vectors);
    return vectors;
  }

  /** Frees the compiled network. It is compiled again if it is needed. */
  async release(): Promise<void> {
    await this.frozen.release();
    await this.projecting.release();
  }

  /** `[segments, tokens]`, with 1 at the tokens that each segment pools. The end mark is never left out. */
  private poolingOf(lengths: readonly number[]): Floats {
    const pooling = zeros([lengths.length, sum(lengths)]);
    let start = 0;
    lengths.forEach((length, i) => {
      const first = start + Math.min(this.reading.unpooled, length - 1);
      start += length;
      rowOf(pooling, i).fill(1, first, this.reading.firstTokenOnly ? first + 1 : start);
    });
    return pooling;
  }
}
