// Llama (Touvron et al. 2023), and the models that share its layout: SmolLM2, Qwen2 with biases on its queries, keys and
// values, and Qwen3, which normalises each head of its queries and keys.
import { range } from '../../base/collections.js';
import { rotate } from '../attention.js';
import type { Tensor } from '../graph.js';
import { add, concat, multiply, reshape, silu } from '../ops.js';
import type { Checkpoint } from '../pretrained/checkpoint.js';
import { ropeOf, type RopeConfig } from '../pretrained/config.js';
import type { Decoder } from './language-model.js';
import { rotaryTables } from './rotary.js';

interface Config extends RopeConfig {
  num_hidden_layers: number;
  num_attention_heads: number;
  num_key_value_heads?: number;
  head_dim?: number;
  rms_norm_eps?: number;
  bos_token_id?: number;
}

export function llama({ config, tokenizer, tensors }: Checkpoint<Config>): Decoder {
  const { table, has } = tensors;
  const words = table('embed_tokens.weight');
  const width = words.shape[1];
  const queries = config.num_attention_heads;
  const heads = { queries, keys: config.num_key_value_heads ?? queries, width: config.head_dim ?? width / queries };
  const widths = [heads.queries, heads.keys, heads.keys].map((count) => count * heads.width);
  const angles = rotaryTables(ropeOf(config), heads.width);
  const epsilon = config.rms_norm_eps ?? 1e-6;
  return {
    weights: { ...tensors, transposed: true },
    depth: config.num_hidden_layers,
    heads,
    start: tokenizer.marks.slice(0, 1).filter((mark) => mark === config.bos_token_id),
    outputLayer: has('lm_head.weight') ? table('lm_head.weight') : words,
    feeds: (ids, positions) => ({ embedded: words.rows(ids), ...angles(positions) }),
    forward(g, layers, attend) {
      const cos = g.input('cos', 'float32', ['tokens', 1, 2, heads.width / 2]);
      const sin = g.input('sin', 'float32', ['tokens', 1, 2, heads.width / 2]);
      const normHeads = (t: Tensor, name: string, count: number) => {
        if (!has(`${name}.weight`)) return t;
        const byHead = layers.rmsNorm(reshape(t, g.ints(-1, heads.width)), name, epsilon);
        return reshape(byHead, g.ints(-1, count * heads.width));
      };
      let x = g.input('embedded', 'float32', ['tokens', width]);
      for (const block of range(config.num_hidden_layers)) {
        const dense = (input: Tensor, name: string) => layers.dense(input, `layers.${block}.${name}_proj`);
        const norm = (name: string) => layers.rmsNorm(x, `layers.${block}.${name}_layernorm`, epsilon);
        const before = norm('input');
        const turned = (name: string, count: number) => {
          const normed = normHeads(dense(before, name), `layers.${block}.${name}_norm`, count);
          return rotate(normed, cos, sin, heads.width);
        };
        const parts = [
          turned('self_attn.q', heads.queries),
          turned('self_attn.k', heads.keys),
          dense(before, 'self_attn.v'),
        ];
        x = add(x, dense(attend(concat(parts, widths), block), 'self_attn.o'));
        const after = norm('post_attention');
        x = add(x, dense(multiply(silu(dense(after, 'mlp.gate')), dense(after, 'mlp.up')), 'mlp.down'));
      }
      return layers.rmsNorm(x, 'norm', epsilon);
    },
  };
}
