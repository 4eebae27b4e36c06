import { remembering } from '../base/collections.js';
import { tokenizerFrom, type Definition, type Tokenizer } from '../nn/pretrained/tokenizer.js';
import { loadTensors } from '../nn/safetensors.js';
import { addTo, dot, rowOf, zeros, type Floats } from '../nn/values.js';
import type { Scorer } from './outputs.js';

export interface Info {
  labels: string[];
  scale: number;
  tokenizer: Definition;
}

/** A function from a text to its rows of the table. A token that the table lacks is left out. */
export function rowFinder(tokenizer: Tokenizer, ids: ArrayLike<number>): (text: string) => number[] {
  const rows = new Map(Array.from(ids, (id, row) => [id, row]));
  // Word by word, as the tokenizer would otherwise take most of the time.
  const rowsOfWord = remembering((word) => tokenizer.encode(` ${word}`).flatMap((id) => rows.get(id) ?? []));
  return (text) => text.match(/\S+/g)?.flatMap(rowsOfWord) ?? [];
}

/** The unit sum of some rows, or zeros if there are none. */
export function vectorOf(table: Floats, rows: readonly number[]): Float32Array {
  const total = new Float32Array(table.shape[1]);
  for (const row of rows) addTo(total, rowOf(table, row));
  const length = Math.sqrt(dot(total, total)) || 1;
  for (let i = 0; i < total.length; i++) total[i] /= length;
  return total;
}

/** `reading` gives the tokenizer that the model reads with, from the one that is saved in it. */
export function loadStatic(
  saved: Uint8Array,
  reading: (saved: Tokenizer) => Tokenizer,
): Scorer & { tokenizer: Tokenizer } {
  const { tensors, info } = loadTensors<Info>(saved);
  const { labels, scale } = info;
  const tokenizer = tokenizerFrom(info.tokenizer);
  const rowsIn = rowFinder(reading(tokenizer), tensors.get('ids')!.data);
  const table = tensors.get('table')!;
  const classes = labels.map((_, k) => rowOf(tensors.get('head.weight')!, k));
  return {
    labels,
    tags: [],
    tokenizer,
    infer(texts) {
      const logits = zeros([texts.length, labels.length]);
      const closeness = zeros([texts.length]);
      texts.forEach(({ text }, i) => {
        const vector = vectorOf(table, rowsIn(text));
        const cosines = classes.map((direction) => dot(vector, direction));
        rowOf(logits, i).set(cosines.map((cosine) => scale * cosine));
        closeness.data[i] = Math.max(...cosines);
      });
      return Promise.resolve({ labels, tags: [], scores: { logits, closeness } });
    },
    release: () => Promise.resolve(),
  };
}
