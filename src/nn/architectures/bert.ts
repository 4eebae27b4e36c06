import { range } from '../../base/collections.js';
import { attention, binInputs, paddedAttention } from '../attention.js';
import type { Graph, Tensor } from '../graph.js';
import type { Layers, Weights } from '../layers.js';
import { add } from '../ops.js';
import { binFeeds, MASKED } from '../packing.js';
import { openCheckpoint, withPlaces, type Checkpoint } from '../pretrained/checkpoint.js';
import type { Tokenizer } from '../pretrained/tokenizer.js';
import type { Feeds } from '../program.js';
import { indices, rowsOf, type Floats } from '../values.js';
import { classicBert } from './classic-bert.js';
import type { EncoderBody } from './encoder-body.js';
import { modernBert } from './modern-bert.js';
import { countTo } from './relative-bias.js';

/** Of an encoder that is at least so `deep`, this `share` are the lower layers. */
const LOWER = { deep: 12, share: 0.75 };

/** A pretrained encoder of the BERT family. */
export class Bert {
  readonly tokenizer: Tokenizer;
  readonly weights: Weights;
  /** The embedding table, `[vocabulary, width]`. */
  readonly words: Floats;
  readonly width: number;
  /** The layers that it reads with. */
  readonly depth: number;
  /** The longest sequence, with its marks. */
  readonly maxTokens: number;
  readonly epsilon: number;
  private readonly body: EncoderBody;

  constructor(folder: string, { lowerCase = false, lowerLayers = false } = {}) {
    const checkpoint = openCheckpoint<{ model_type: string }>(folder, 'encoder', lowerCase);
    const architecture = checkpoint.config.model_type === 'modernbert' ? modernBert : classicBert;
    this.body = architecture(checkpoint as Checkpoint<never>);
    this.tokenizer = checkpoint.tokenizer;
    this.weights = { ...checkpoint.tensors, transposed: true };
    this.words = this.body.words;
    this.width = this.words.shape[1];
    const { depth } = this.body;
    this.depth = lowerLayers && depth >= LOWER.deep ? Math.round(LOWER.share * depth) : depth;
    this.maxTokens = this.body.maxTokens;
    this.epsilon = this.body.epsilon;
  }

  /** Token ids between the start and end marks. */
  marked(ids: readonly number[]): number[] {
    const [start, end] = this.tokenizer.marks;
    return [start, ...ids, end];
  }

  /** The inputs of `forward` for marked sequences, laid end to end. */
  feeds(sequences: readonly number[][]): Feeds {
    const { words, places } = this.body;
    const looked = rowsOf(words, sequences.flat());
    const lengths = sequences.map(({ length }) => length);
    const positions = lengths.flatMap(range);
    return {
      embedded: places ? withPlaces(looked, places, positions) : looked,
      positions: indices(positions),
      ...binFeeds(lengths, false),
    };
  }

  /** The last hidden states, `[tokens, width]`. A `condition` of that shape is added to the embeddings. */
  forward(g: Graph, layers: Layers, condition?: Tensor): Tensor {
    const bins = binInputs(g);
    const embedded = g.input('embedded', 'float32', ['tokens', this.width]);
    return this.body.blocks(
      condition ? add(embedded, condition) : embedded,
      layers,
      {
        mask: bins.mask,
        positions: g.input('positions', 'int64', ['tokens']),
        attend: (qkv, mask) => attention(qkv, { ...bins, mask }, this.body.heads),
      },
      this.depth,
    );
  }

  /**
   * The same, `[rows, tokens, width]`, as other runtimes expect it: from int64 `ids [rows, tokens]` padded at the end,
   * and `present`, which is 1.0 at tokens and 0.0 at padding.
   */
  forwardPadded(ids: Tensor, present: Tensor, layers: Layers): Tensor {
    const g = ids.graph;
    const { words, places, heads } = this.body;
    const batch = g.op('Shape', [ids]);
    const positions = countTo(g.op('Shape', [ids], { start: 1 }));
    const looked = g.op('Gather', [g.constant(words), ids]);
    const embedded = places ? g.op('Add', [looked, g.op('Gather', [g.constant(places), positions])]) : looked;
    const absent = g.op('Mul', [g.op('Sub', [g.scalar(1), present]), g.scalar(MASKED)]);
    const states = this.body.blocks(
      g.op('Flatten', [embedded], { axis: 2 }),
      layers,
      {
        mask: g.op('Unsqueeze', [absent, g.ints(1, 2)]),
        positions: g.op('Reshape', [g.op('Expand', [positions, batch]), g.ints(-1)]),
        attend: (qkv, mask) => paddedAttention(qkv, mask, batch, heads),
      },
      this.depth,
    );
    return g.op('Reshape', [states, g.op('Shape', [embedded])]);
  }
}
