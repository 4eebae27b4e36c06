// BERT (Devlin et al. 2019), and DistilBERT, RoBERTa, XLM-R and MPNet, which differ from it in names and in positions.
import { range } from '../../base/collections.js';
import { attention, binInputs, paddedAttention, type Attend, type Heads } from '../attention.js';
import type { Graph, Tensor } from '../graph.js';
import type { Layers, Weights } from '../layers.js';
import { add, concat, gelu } from '../ops.js';
import { binFeeds, MASKED } from '../packing.js';
import { embed, openCheckpoint } from '../pretrained/checkpoint.js';
import type { Tokenizer } from '../pretrained/tokenizer.js';
import type { Feeds } from '../program.js';
import { rowOf, type Floats } from '../values.js';
import { relativeBias } from './relative-bias.js';

interface Config {
  model_type: string;
  num_hidden_layers?: number;
  n_layers?: number;
  num_attention_heads?: number;
  n_heads?: number;
  layer_norm_eps?: number;
  pad_token_id?: number;
}

const BERT_NAMES = {
  block: 'encoder.layer',
  qkv: ['attention.self.query', 'attention.self.key', 'attention.self.value'],
  mix: 'attention.output.dense',
  mixNorm: 'attention.output.LayerNorm',
  widen: 'intermediate.dense',
  narrow: 'output.dense',
  lastNorm: 'output.LayerNorm',
};

const DISTILBERT_NAMES: typeof BERT_NAMES = {
  block: 'transformer.layer',
  qkv: ['attention.q_lin', 'attention.k_lin', 'attention.v_lin'],
  mix: 'attention.out_lin',
  mixNorm: 'sa_layer_norm',
  widen: 'ffn.lin1',
  narrow: 'ffn.lin2',
  lastNorm: 'output_layer_norm',
};

const MPNET_NAMES: typeof BERT_NAMES = {
  ...BERT_NAMES,
  qkv: ['attention.attn.q', 'attention.attn.k', 'attention.attn.v'],
  mix: 'attention.attn.o',
  mixNorm: 'attention.LayerNorm',
};

const SEGMENTS = 'embeddings.token_type_embeddings.weight';
const RELATIVE = 'encoder.relative_attention_bias.weight';

export class Bert {
  readonly tokenizer: Tokenizer;
  readonly weights: Weights;
  /** The embedding table, `[vocabulary, width]`. */
  readonly words: Floats;
  readonly width: number;
  readonly depth: number;
  /** The longest sequence, with its marks. */
  readonly maxTokens: number;
  readonly epsilon: number;
  private readonly config: Config;
  private readonly heads: Heads;
  private readonly places: Floats;

  constructor(folder: string) {
    const { config, tokenizer, tensors } = openCheckpoint<Config>(folder, 'encoder');
    const { get, has } = tensors;
    this.config = config;
    this.epsilon = config.layer_norm_eps ?? 1e-12;
    this.tokenizer = tokenizer;
    this.weights = { ...tensors, transposed: true };
    this.words = get('embeddings.word_embeddings.weight');
    this.width = this.words.shape[1];
    this.depth = config.num_hidden_layers ?? config.n_layers ?? 12;
    const heads = config.num_attention_heads ?? config.n_heads ?? 12;
    this.heads = { queries: heads, keys: heads, width: this.width / heads };

    // Some count positions from just past their padding id. Every token is in segment 0, so that is added here.
    const { data, shape } = get('embeddings.position_embeddings.weight');
    const skipped = /roberta|mpnet/.test(config.model_type) ? (config.pad_token_id ?? 1) + 1 : 0;
    const segment = has(SEGMENTS) ? rowOf(get(SEGMENTS), 0) : new Float32Array(this.width);
    this.maxTokens = shape[0] - skipped;
    this.places = {
      data: data.subarray(skipped * this.width).map((value, i) => value + segment[i % this.width]),
      shape: [this.maxTokens, this.width],
    };
  }

  /** Token ids between the start and end marks. */
  marked(ids: readonly number[]): number[] {
    const [start, end] = this.tokenizer.marks;
    return [start, ...ids, end];
  }

  /** The inputs of `forward` for marked sequences, laid end to end. */
  feeds(sequences: readonly number[][]): Feeds {
    const lengths = sequences.map(({ length }) => length);
    return {
      embedded: embed(this.words, this.places, sequences.flat(), lengths.flatMap(range)),
      ...binFeeds(lengths, false),
    };
  }

  /** The last hidden states, `[tokens, width]`. A `condition` of that shape is added to the embeddings. */
  forward(g: Graph, layers: Layers, condition?: Tensor): Tensor {
    const bins = binInputs(g);
    const mask = this.biased(bins.mask);
    const embedded = g.input('embedded', 'float32', ['tokens', this.width]);
    return this.blocks(condition ? add(embedded, condition) : embedded, layers, (qkv) =>
      attention(qkv, { ...bins, mask }, this.heads),
    );
  }

  /**
   * The same, `[rows, tokens, width]`, as other runtimes expect it: from int64 `ids [rows, tokens]` padded at the end,
   * and `present`, which is 1.0 at tokens and 0.0 at padding.
   */
  forwardPadded(ids: Tensor, present: Tensor, layers: Layers): Tensor {
    const g = ids.graph;
    const batch = g.op('Shape', [ids]);
    const places = g.op('Slice', [g.constant(this.places), g.ints(0), g.op('Shape', [ids], { start: 1 })]);
    const embedded = g.op('Add', [g.op('Gather', [g.constant(this.words), ids]), places]);
    const absent = g.op('Mul', [g.op('Sub', [g.scalar(1), present]), g.scalar(MASKED)]);
    const mask = this.biased(g.op('Unsqueeze', [absent, g.ints(1, 2)]));
    const states = this.blocks(g.op('Flatten', [embedded], { axis: 2 }), layers, (qkv) =>
      paddedAttention(qkv, mask, batch, this.heads),
    );
    return g.op('Reshape', [states, g.op('Shape', [embedded])]);
  }

  /** MPNet adds to each score a number that depends on the head and on how far apart the two tokens are. */
  private biased(mask: Tensor): Tensor {
    if (!this.weights.has(RELATIVE)) return mask;
    const g = mask.graph;
    return g.op('Add', [mask, relativeBias(this.weights.get(RELATIVE), g.op('Shape', [mask], { start: -1 }))]);
  }

  private blocks(embedded: Tensor, layers: Layers, attend: Attend): Tensor {
    const names = { distilbert: DISTILBERT_NAMES, mpnet: MPNET_NAMES }[this.config.model_type] ?? BERT_NAMES;
    const { epsilon } = this;
    let x = layers.norm(embedded, 'embeddings.LayerNorm', epsilon);
    for (const block of range(this.depth)) {
      const dense = (input: Tensor, name: string) => layers.dense(input, `${names.block}.${block}.${name}`);
      const norm = (input: Tensor, name: string) => layers.norm(input, `${names.block}.${block}.${name}`, epsilon);
      const mixed = attend(concat(names.qkv.map((name) => dense(x, name))), block);
      x = norm(add(x, dense(mixed, names.mix)), names.mixNorm);
      x = norm(add(x, dense(gelu(dense(x, names.widen)), names.narrow)), names.lastNorm);
    }
    return x;
  }
}
