// Llama (Touvron et al. 2023), and the models that share its layout, such as SmolLM2.
import { range } from '../../base/collections.js';
import { rotate } from '../attention.js';
import type { Tensor } from '../graph.js';
import { add, concat, multiply, silu } from '../ops.js';
import type { Checkpoint } from '../pretrained/checkpoint.js';
import { floats, rowsOf } from '../values.js';
import type { LanguageModel } from './language-model.js';

interface Config {
  num_hidden_layers: number;
  num_attention_heads: number;
  num_key_value_heads?: number;
  head_dim?: number;
  rms_norm_eps?: number;
  rope_theta?: number;
  rope_parameters?: { rope_theta?: number };
  bos_token_id?: number;
  eos_token_id: number | number[];
}

export function llama({ config, tokenizer, tensors }: Checkpoint<Config>): LanguageModel {
  const { get, has } = tensors;
  const words = get('embed_tokens.weight');
  const queries = config.num_attention_heads;
  const heads = {
    queries,
    keys: config.num_key_value_heads ?? queries,
    width: config.head_dim ?? words.shape[1] / queries,
  };
  const widths = [heads.queries, heads.keys, heads.keys].map((count) => count * heads.width);
  const half = heads.width / 2;
  const base = config.rope_theta ?? config.rope_parameters?.rope_theta ?? 10_000;
  const frequencies = range(half).map((i) => base ** (-i / half));
  const epsilon = config.rms_norm_eps ?? 1e-6;
  return {
    tokenizer,
    weights: { ...tensors, transposed: true },
    depth: config.num_hidden_layers,
    heads,
    start: tokenizer.marks.slice(0, 1).filter((mark) => mark === config.bos_token_id),
    endMark: [config.eos_token_id].flat()[0],
    outputLayer: has('lm_head.weight') ? get('lm_head.weight') : words,
    feeds(ids, positions) {
      // The first half turns the other way.
      const angles = positions.flatMap((at) => [-at, at].flatMap((signed) => frequencies.map((each) => signed * each)));
      const table = (of: (angle: number) => number) => floats(angles.map(of), [positions.length, 1, 2, half]);
      return { embedded: rowsOf(words, ids), cos: table(Math.cos), sin: table(Math.sin) };
    },
    forward(graph, layers, attend) {
      const cos = graph.input('cos', 'float32', ['tokens', 1, 2, half]);
      const sin = graph.input('sin', 'float32', ['tokens', 1, 2, half]);
      let x = graph.input('embedded', 'float32', ['tokens', words.shape[1]]);
      for (const block of range(config.num_hidden_layers)) {
        const dense = (input: Tensor, name: string) => layers.dense(input, `layers.${block}.${name}_proj`);
        const norm = (name: string) => layers.rmsNorm(x, `layers.${block}.${name}_layernorm`, epsilon);
        const before = norm('input');
        const q = dense(before, 'self_attn.q');
        const k = dense(before, 'self_attn.k');
        const v = dense(before, 'self_attn.v');
        const qkv = concat([rotate(q, cos, sin, heads.width), rotate(k, cos, sin, heads.width), v], widths);
        x = add(x, dense(attend(qkv, block), 'self_attn.o'));
        const after = norm('post_attention');
        x = add(x, dense(multiply(silu(dense(after, 'mlp.gate')), dense(after, 'mlp.up')), 'mlp.down'));
      }
      return layers.rmsNorm(x, 'norm', epsilon);
    },
  };
}
