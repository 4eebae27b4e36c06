// GPT-2 (Radford et al. 2019).
import { range } from '../../base/collections.js';
import type { Tensor } from '../graph.js';
import { add, geluTanh } from '../ops.js';
import { withPlaces, type Checkpoint } from '../pretrained/checkpoint.js';
import type { Decoder } from './language-model.js';

interface Config {
  n_layer: number;
  n_head: number;
  layer_norm_epsilon?: number;
}

export function gpt2({ config, tensors }: Checkpoint<Config>): Decoder {
  const { get, has, table } = tensors;
  const words = table('wte.weight');
  const places = get('wpe.weight');
  const width = words.shape[1];
  const epsilon = config.layer_norm_epsilon ?? 1e-5;
  return {
    weights: { ...tensors, transposed: false },
    depth: config.n_layer,
    heads: { queries: config.n_head, keys: config.n_head, width: width / config.n_head },
    start: [],
    outputLayer: has('lm_head.weight') ? table('lm_head.weight') : words,
    feeds: (ids, positions) => ({ embedded: withPlaces(words.rows(ids), places, positions) }),
    forward(graph, layers, attend) {
      let x = graph.input('embedded', 'float32', ['tokens', width]);
      for (const block of range(config.n_layer)) {
        const dense = (input: Tensor, name: string) => layers.dense(input, `h.${block}.${name}`);
        const norm = (input: Tensor, name: string) => layers.norm(input, `h.${block}.${name}`, epsilon);
        x = add(x, dense(attend(dense(norm(x, 'ln_1'), 'attn.c_attn'), block), 'attn.c_proj'));
        x = add(x, dense(geluTanh(dense(norm(x, 'ln_2'), 'mlp.c_fc')), 'mlp.c_proj'));
      }
      return layers.norm(x, 'ln_f', epsilon);
    },
  };
}
