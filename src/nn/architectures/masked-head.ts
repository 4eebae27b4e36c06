import { InputError } from '../../base/errors.js';
import type { Tensor } from '../graph.js';
import { frozenLayers } from '../layers.js';
import { gelu, linear } from '../ops.js';
import type { Bert } from './bert.js';

/** The layer, the norm and the bias of the head, in BERT, DistilBERT, RoBERTa and ModernBERT. */
const NAMES = [
  ['cls.predictions.transform.dense', 'cls.predictions.transform.LayerNorm', 'cls.predictions.bias'],
  ['vocab_transform', 'vocab_layer_norm', 'vocab_projector.bias'],
  ['lm_head.dense', 'lm_head.layer_norm', 'lm_head.bias'],
  ['head.dense', 'head.norm', 'decoder.bias'],
];

/** The pretrained head's scores for the token at each of `states [positions, width]`. */
export function maskedLogits({ weights, words, epsilon, tokenizer }: Bert, states: Tensor): Tensor {
  const names = NAMES.find(([dense]) => weights.has(`${dense}.weight`));
  if (!names || tokenizer.mask === undefined) {
    throw new InputError('--masked-model needs a checkpoint that still has its masked-language-model head.');
  }
  const g = states.graph;
  const [dense, norm, bias] = names;
  const layers = frozenLayers(g, weights);
  const turned = layers.norm(gelu(layers.dense(states, dense)), norm, epsilon);
  return linear(turned, g.constant(words), g.constant(weights.get(bias)), true);
}
