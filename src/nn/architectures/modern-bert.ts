// ModernBERT (Warner et al. 2024): rotary positions, gated layers, and most blocks attending only to near tokens.
import { range } from '../../base/collections.js';
import { rotate } from '../attention.js';
import type { Tensor } from '../graph.js';
import { add, concat, gelu, multiply, split } from '../ops.js';
import { MASKED } from '../packing.js';
import type { Checkpoint } from '../pretrained/checkpoint.js';
import { floats } from '../values.js';
import type { EncoderBody, Layout } from './encoder-body.js';
import { offsetColumns } from './relative-bias.js';
import { rotaryTables, type RopeParameters } from './rotary.js';

type LayerType = 'full_attention' | 'sliding_attention';

/** transformers 4 saved `global_attn_every_n_layers` and the two thetas, and 5 saves the rest. */
interface Config {
  num_hidden_layers: number;
  num_attention_heads: number;
  intermediate_size: number;
  max_position_embeddings: number;
  local_attention: number;
  norm_eps?: number;
  global_attn_every_n_layers?: number;
  global_rope_theta?: number;
  local_rope_theta?: number;
  layer_types?: LayerType[];
  rope_parameters?: Record<LayerType, RopeParameters>;
}

/** The scores of the 8,192 tokens that it can read would take gigabytes. Longer texts are read in windows. */
const MOST_TOKENS = 1024;

/** A mask that also hides the tokens that are more than `reach` away. */
function nearOnly(mask: Tensor, reach: number): Tensor {
  const g = mask.graph;
  const byOffset = g.constant(floats([MASKED, ...range(2 * reach + 1).fill(0), MASKED]));
  return g.op('Add', [
    mask,
    g.op('Gather', [byOffset, offsetColumns(g.op('Shape', [mask], { start: -1 }), reach + 1)]),
  ]);
}

export function modernBert({ config, tensors }: Checkpoint<Config>): EncoderBody {
  const words = tensors.get('embeddings.tok_embeddings.weight');
  const width = words.shape[1];
  const count = config.num_attention_heads;
  const heads = { queries: count, keys: count, width: width / count };
  const epsilon = config.norm_eps ?? 1e-5;
  const maxTokens = Math.min(config.max_position_embeddings, MOST_TOKENS);
  const period = config.global_attn_every_n_layers ?? 3;
  const types =
    config.layer_types ??
    range(config.num_hidden_layers).map((block) => (block % period === 0 ? 'full_attention' : 'sliding_attention'));
  const rope = config.rope_parameters ?? {
    full_attention: { rope_theta: config.global_rope_theta ?? 160_000 },
    sliding_attention: { rope_theta: config.local_rope_theta ?? config.global_rope_theta },
  };

  function attentionOf(layout: Layout, parameters: RopeParameters, mask: Tensor) {
    const g = mask.graph;
    const tables = rotaryTables(parameters, heads.width)(range(maxTokens));
    const cos = g.op('Gather', [g.constant(tables.cos), layout.positions]);
    const sin = g.op('Gather', [g.constant(tables.sin), layout.positions]);
    return (qkv: Tensor) => {
      const widths = [2 * width, width];
      const [qk, v] = split(qkv, widths);
      return layout.attend(concat([rotate(qk, cos, sin, heads.width), v], widths), mask);
    };
  }

  return {
    words,
    maxTokens,
    depth: types.length,
    heads,
    epsilon,
    blocks(embedded, layers, layout, depth) {
      const near = nearOnly(layout.mask, Math.floor(config.local_attention / 2));
      const attend = {
        full_attention: attentionOf(layout, rope.full_attention, layout.mask),
        sliding_attention: attentionOf(layout, rope.sliding_attention, near),
      };
      let x = layers.norm(embedded, 'embeddings.norm', epsilon);
      for (const [block, type] of types.slice(0, depth).entries()) {
        const dense = (input: Tensor, name: string) => layers.dense(input, `layers.${block}.${name}`);
        const norm = (name: string) => layers.norm(x, `layers.${block}.${name}_norm`, epsilon);
        const qkv = dense(block === 0 ? x : norm('attn'), 'attn.Wqkv');
        x = add(x, dense(attend[type](qkv), 'attn.Wo'));
        const [input, gate] = split(dense(norm('mlp'), 'mlp.Wi'), [config.intermediate_size, config.intermediate_size]);
        x = add(x, dense(multiply(gelu(input), gate), 'mlp.Wo'));
      }
      return layers.norm(x, 'final_norm', epsilon);
    },
  };
}
