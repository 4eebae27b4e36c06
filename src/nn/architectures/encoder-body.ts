import type { Heads } from '../attention.js';
import type { Tensor } from '../graph.js';
import type { Layers } from '../layers.js';
import type { Floats } from '../values.js';

/** How the tokens of a batch lie: end to end in bins, or in padded rows. An encoder is written once for both. */
export interface Layout {
  /** Keeps sequences apart. It is added to the scores, and its last axis is that of the keys. */
  mask: Tensor;
  /** int64 `[tokens]`: each token's place in its sequence. */
  positions: Tensor;
  attend(qkv: Tensor, mask: Tensor): Tensor;
}

/** What sets one encoder's architecture apart from another's. */
export interface EncoderBody {
  /** The embedding table, `[vocabulary, width]`. */
  words: Floats;
  /** `[positions, width]`, if these are added to the embeddings. */
  places?: Floats;
  /** The longest sequence, with its marks. */
  maxTokens: number;
  depth: number;
  heads: Heads;
  epsilon: number;
  /** From embeddings to the hidden states after `count` blocks, both `[tokens, width]`. */
  blocks(embedded: Tensor, layers: Layers, layout: Layout, count: number): Tensor;
}
