import { range } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import type { Text } from '../data/example.js';
import { loadTensors } from '../nn/safetensors.js';
import { floats, rowOf, zeros, type Floats } from '../nn/values.js';
import type { Scorer } from './outputs.js';
import { TfIdf, type Analyzer, type Features } from './tf-idf.js';

/** Margins lie near -1 and 1, so this spreads them into usable probabilities. */
const SCALE = 6;

/** The last weight is the bias. */
export function margin(weights: Float32Array, { columns, values }: Features): number {
  let total = weights[weights.length - 1];
  for (let i = 0; i < columns.length; i++) total += weights[columns[i]] * values[i];
  return total;
}

export interface Info {
  labels: string[];
  terms: string[];
  /** No term is from a personal value. */
  screened?: true;
  analyzer?: Analyzer;
}

/** `[texts, labels]` */
export function marginsOf(texts: readonly Text[], tfIdf: TfIdf, weights: Floats, scale = 1): Floats {
  const [labels] = weights.shape;
  const margins = zeros([texts.length, labels]);
  texts.forEach(({ text }, i) => {
    const features = tfIdf.features(text);
    rowOf(margins, i).set(range(labels).map((k) => scale * margin(rowOf(weights, k), features)));
  });
  return margins;
}

export function loadSvm(saved: Uint8Array): Scorer {
  const { tensors, info } = loadTensors<Info>(saved);
  const { labels } = info;
  const tfIdf = new TfIdf(info.terms, tensors.get('idf')!.data, info.analyzer);
  // An export may have no checksums. The end of its file is the frequencies, which are never under 1.
  if (!tfIdf.idf.every((idf) => idf >= 1)) throw new InputError('The svm is damaged. Copy or export it again.');
  const weights = tensors.get('weights')!;
  return {
    labels,
    tags: [],
    infer(texts) {
      const logits = marginsOf(texts, tfIdf, weights, SCALE);
      const closeness = floats(texts.map(({ text }) => tfIdf.knownShare(text)));
      return Promise.resolve({ labels, tags: [], scores: { logits, closeness } });
    },
    release: () => Promise.resolve(),
  };
}
