// GPT-2 (Radford et al. 2019).
import { range } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import type { Graph, Tensor } from '../graph.js';
import type { Layers, Weights } from '../layers.js';
import { add, attention, gather, geluTanh, linear } from '../ops.js';
import { packedMask } from '../packing.js';
import { embed, openCheckpoint } from '../pretrained/checkpoint.js';
import type { Tokenizer } from '../pretrained/tokenizer.js';
import type { Feeds } from '../program.js';
import { indices, rowsOf, type Floats } from '../values.js';

interface Config {
  n_layer: number;
  n_head: number;
  eos_token_id: number;
  layer_norm_epsilon?: number;
  activation_function?: string;
  scale_attn_by_inverse_layer_idx?: boolean;
}

/** Turns a block's `[tokens, 3 × width]` queries, keys and values into `[tokens, width]`. */
export type Attend = (qkv: Tensor, block: number) => Tensor;

export class Gpt2 {
  readonly tokenizer: Tokenizer;
  readonly weights: Weights;
  readonly width: number;
  readonly depth: number;
  readonly heads: number;
  readonly endMark: number;
  private readonly epsilon: number;
  private readonly words: Floats;
  private readonly places: Floats;
  private readonly outputLayer: Floats;

  constructor(folder: string) {
    const { config, tokenizer, get, has } = openCheckpoint<Config>(folder, 'generator');
    if ((config.activation_function ?? 'gelu_new') !== 'gelu_new' || config.scale_attn_by_inverse_layer_idx) {
      throw new InputError(
        `${folder} is a variant of GPT-2 that is not supported: its activation or attention differs.`,
      );
    }
    this.tokenizer = tokenizer;
    this.weights = { get, transposed: false };
    this.words = get('wte.weight');
    this.places = get('wpe.weight');
    this.outputLayer = has('lm_head.weight') ? get('lm_head.weight') : this.words;
    this.width = this.words.shape[1];
    this.depth = config.n_layer;
    this.heads = config.n_head;
    this.endMark = config.eos_token_id;
    this.epsilon = config.layer_norm_epsilon ?? 1e-5;
  }

  embed(ids: readonly number[], positions: readonly number[]): Floats {
    return embed(this.words, this.places, ids, positions);
  }

  /** The hidden states, `[tokens, width]`, of the input `embedded`. */
  forward(graph: Graph, layers: Layers, attend: Attend): Tensor {
    let x = graph.input('embedded', 'float32', ['tokens', this.width]);
    for (const block of range(this.depth)) {
      const dense = (input: Tensor, name: string) => layers.dense(input, `h.${block}.${name}`);
      const norm = (input: Tensor, name: string) => layers.norm(input, `h.${block}.${name}`, this.epsilon);
      x = add(x, dense(attend(dense(norm(x, 'ln_1'), 'attn.c_attn'), block), 'attn.c_proj'));
      x = add(x, dense(geluTanh(dense(norm(x, 'ln_2'), 'mlp.c_fc')), 'mlp.c_proj'));
    }
    return layers.norm(x, 'ln_f', this.epsilon);
  }

  /** Scores for the next token: one column for each entry of `vocabulary`, or for every token if it is absent. */
  logits(hidden: Tensor, vocabulary?: readonly number[]): Tensor {
    const weight = vocabulary ? rowsOf(this.outputLayer, vocabulary) : this.outputLayer;
    return linear(hidden, hidden.graph.constant(weight), undefined, true);
  }

  /** The logits at the `scored` positions of sequences laid end to end. `packedFeeds` gives its inputs. */
  packedLogits(graph: Graph, layers: Layers, vocabulary?: readonly number[]): Tensor {
    const mask = graph.input('mask', 'float32', ['tokens', 'tokens']);
    const hidden = this.forward(graph, layers, (qkv) => attention(qkv, mask, this.heads, this.width));
    return this.logits(gather(hidden, graph.input('scored', 'int64', ['scored'])), vocabulary);
  }

  packedFeeds(sequences: readonly number[][], scored: readonly number[]): Feeds {
    const lengths = sequences.map(({ length }) => length);
    return {
      embedded: this.embed(sequences.flat(), lengths.flatMap(range)),
      mask: packedMask(lengths, true),
      scored: indices(scored),
    };
  }
}
