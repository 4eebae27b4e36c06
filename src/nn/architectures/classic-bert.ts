// BERT (Devlin et al. 2019), and DistilBERT, RoBERTa, XLM-R and MPNet, which differ from it in names and in positions.
import { range } from '../../base/collections.js';
import type { Tensor } from '../graph.js';
import { add, gelu } from '../ops.js';
import type { Checkpoint } from '../pretrained/checkpoint.js';
import { rowOf } from '../values.js';
import type { EncoderBody } from './encoder-body.js';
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

export function classicBert({ config, tensors: { get, has } }: Checkpoint<Config>): EncoderBody {
  const names = { distilbert: DISTILBERT_NAMES, mpnet: MPNET_NAMES }[config.model_type] ?? BERT_NAMES;
  const epsilon = config.layer_norm_eps ?? 1e-12;
  const words = get('embeddings.word_embeddings.weight');
  const width = words.shape[1];
  const depth = config.num_hidden_layers ?? config.n_layers ?? 12;
  const heads = config.num_attention_heads ?? config.n_heads ?? 12;

  // Some count positions from just past their padding id. Every token is in segment 0, so that is added here.
  const { data, shape } = get('embeddings.position_embeddings.weight');
  const skipped = /roberta|mpnet/.test(config.model_type) ? (config.pad_token_id ?? 1) + 1 : 0;
  const segment = has(SEGMENTS) ? rowOf(get(SEGMENTS), 0) : new Float32Array(width);
  const maxTokens = shape[0] - skipped;
  const places = {
    data: data.subarray(skipped * width).map((value, i) => value + segment[i % width]),
    shape: [maxTokens, width],
  };

  /** MPNet adds to each score a number that depends on the head and on how far apart the two tokens are. */
  const biased = (mask: Tensor) => {
    if (!has(RELATIVE)) return mask;
    const g = mask.graph;
    return g.op('Add', [mask, relativeBias(get(RELATIVE), g.op('Shape', [mask], { start: -1 }))]);
  };

  return {
    words,
    places,
    maxTokens,
    depth,
    heads: { queries: heads, keys: heads, width: width / heads },
    epsilon,
    blocks(embedded, layers, layout, count) {
      const mask = biased(layout.mask);
      let x = layers.norm(embedded, 'embeddings.LayerNorm', epsilon);
      for (const block of range(count)) {
        const dense = (input: Tensor, ...own: string[]) =>
          layers.dense(input, ...own.map((name) => `${names.block}.${block}.${name}`));
        const norm = (input: Tensor, name: string) => layers.norm(input, `${names.block}.${block}.${name}`, epsilon);
        const mixed = layout.attend(dense(x, ...names.qkv), mask);
        x = norm(add(x, dense(mixed, names.mix)), names.mixNorm);
        x = norm(add(x, dense(gelu(dense(x, names.widen)), names.narrow)), names.lastNorm);
      }
      return x;
    },
  };
}
