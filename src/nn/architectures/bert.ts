// BERT (Devlin et al. 2019), and DistilBERT, RoBERTa and XLM-R, which differ from it in names and in positions.
import { range } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import type { Graph, Tensor } from '../graph.js';
import type { Layers, Weights } from '../layers.js';
import { add, attention, concat, gelu } from '../ops.js';
import { packedMask } from '../packing.js';
import { embed, openCheckpoint } from '../pretrained/checkpoint.js';
import type { Tokenizer } from '../pretrained/tokenizer.js';
import type { Feeds } from '../program.js';
import { rowOf, type Floats } from '../values.js';

interface Config {
  model_type: string;
  num_hidden_layers?: number;
  n_layers?: number;
  num_attention_heads?: number;
  n_heads?: number;
  hidden_act?: string;
  activation?: string;
  layer_norm_eps?: number;
  pad_token_id?: number;
  position_embedding_type?: string;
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

const SEGMENTS = 'embeddings.token_type_embeddings.weight';

export class Bert {
  readonly tokenizer: Tokenizer;
  readonly weights: Weights;
  /** The embedding table, `[vocabulary, width]`. */
  readonly words: Floats;
  readonly width: number;
  readonly depth: number;
  /** The longest sequence, with its marks. */
  readonly maxTokens: number;
  private readonly config: Config;
  private readonly places: Floats;

  constructor(folder: string) {
    const { config, tokenizer, get, has } = openCheckpoint<Config>(folder, 'encoder');
    const [activation, positions] = [config.hidden_act ?? config.activation, config.position_embedding_type];
    if ((activation ?? 'gelu') !== 'gelu' || (positions ?? 'absolute') !== 'absolute') {
      throw new InputError(
        `${folder} is a variant of BERT that is not supported: it needs GELU and absolute positions.`,
      );
    }
    this.config = config;
    this.tokenizer = tokenizer;
    this.weights = { get, transposed: true };
    this.words = get('embeddings.word_embeddings.weight');
    this.width = this.words.shape[1];
    this.depth = config.num_hidden_layers ?? config.n_layers ?? 12;

    // RoBERTa counts positions from just past its padding id. Every token is in segment 0, so that is added here.
    const { data, shape } = get('embeddings.position_embeddings.weight');
    const skipped = config.model_type.endsWith('roberta') ? (config.pad_token_id ?? 1) + 1 : 0;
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
      mask: packedMask(lengths, false),
    };
  }

  /** The last hidden states, `[tokens, width]`. */
  forward(graph: Graph, layers: Layers): Tensor {
    const names = this.config.model_type === 'distilbert' ? DISTILBERT_NAMES : BERT_NAMES;
    const heads = this.config.num_attention_heads ?? this.config.n_heads ?? 12;
    const epsilon = this.config.layer_norm_eps ?? 1e-12;
    const mask = graph.input('mask', 'float32', ['tokens', 'tokens']);
    let x = layers.norm(graph.input('embedded', 'float32', ['tokens', this.width]), 'embeddings.LayerNorm', epsilon);
    for (const block of range(this.depth)) {
      const dense = (input: Tensor, name: string) => layers.dense(input, `${names.block}.${block}.${name}`);
      const norm = (input: Tensor, name: string) => layers.norm(input, `${names.block}.${block}.${name}`, epsilon);
      const mixed = attention(concat(names.qkv.map((name) => dense(x, name))), mask, heads, this.width);
      x = norm(add(x, dense(mixed, names.mix)), names.mixNorm);
      x = norm(add(x, dense(gelu(dense(x, names.widen)), names.narrow)), names.lastNorm);
    }
    return x;
  }
}
