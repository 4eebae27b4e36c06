// What `embedding`, `prototype` and `bert` share: an encoder, perhaps with adapters, under a linear head.
import type { Tensor } from '../../nn/graph.js';
import { atLeast, linear, multiply, unitRows } from '../../nn/ops.js';
import { loadTensors, saveTensors } from '../../nn/safetensors.js';
import type { Floats, Tensors } from '../../nn/values.js';
import type { SentenceEncoder } from '../sentence-encoder.js';
import { softmaxRows, type Trained } from './classifier.js';
import { headScores } from './linear-head.js';

/** A text's logits are `scale · max(weight · vector + bias, floors)`, for its unit vector. */
export interface Head<T = Floats> {
  /** `[labels, width]` */
  weight: T;
  bias?: T;
  floors?: T;
  scale: number;
}

export interface EncoderClassifier extends Trained {
  /** With the adapters, if there are any. */
  encoder: SentenceEncoder;
  head: Head;
}

/** The logits of `pooled [texts, width]`. */
export function headLogits(pooled: Tensor, { weight, bias, floors, scale }: Head<Tensor>): Tensor {
  const scores = linear(unitRows(pooled), weight, bias, true);
  return multiply(floors ? atLeast(scores, floors) : scores, pooled.graph.scalar(scale));
}

/** `tensors` has the head's, named `head.weight` and so on, and any adapters. */
export function encoderClassifier(
  info: { labels: string[]; scale: number },
  tensors: Tensors,
  pretrained: SentenceEncoder,
): EncoderClassifier {
  const [weight, bias, floors] = ['weight', 'bias', 'floors'].map((name) => tensors.get(`head.${name}`));
  const adapted = [...tensors.keys()].some((name) => !name.startsWith('head.'));
  const encoder = adapted ? pretrained.adapted(tensors) : pretrained;
  return {
    labels: info.labels,
    encoder,
    head: { weight: weight!, bias, floors, scale: info.scale },
    async probabilities(texts, progress) {
      const { data, shape } = headScores(await encoder.embed(texts, progress), weight!, bias);
      const floored = floors ? data.map((score, i) => Math.max(score, floors.data[i % shape[1]])) : data;
      return softmaxRows({ data: floored, shape }, info.scale);
    },
    save: () => saveTensors(tensors, info),
    release: () => (adapted ? encoder.release() : Promise.resolve()),
  };
}

export function loadEncoderClassifier(saved: Uint8Array, encoder: SentenceEncoder): EncoderClassifier {
  const { tensors, info } = loadTensors<{ labels: string[]; scale: number }>(saved);
  return encoderClassifier(info, tensors, encoder);
}
