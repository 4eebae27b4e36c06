// A text is the unit sum of its tokens' vectors, and its logits are cosines with the classes. It needs no network.
import { groupBy, range, remembering } from '../../base/collections.js';
import { labelsIn, USER } from '../../data/example.js';
import { PersonalValues } from '../../data/personal-data.js';
import { tokenizerFrom, type Definition, type Tokenizer } from '../../nn/pretrained/tokenizer.js';
import { loadTensors } from '../../nn/safetensors.js';
import { addTo, dot, floats, rowOf, rowsOf, toUnitRows, zeros, type Floats } from '../../nn/values.js';
import { weightFile } from '../../nn/weight-file.js';
import { withSymbolNames } from '../encoders/symbol-names.js';
import { softTargets } from '../heads/label.js';
import type { ModelCode } from '../model.js';
import { distil } from './distil.js';
import { classMeans, lessonsOf, SCALE } from './lessons.js';
import { tokenVectors, vocabularyFor } from './token-vectors.js';

interface Info {
  labels: string[];
  scale: number;
  tokenizer: Definition;
}

/** A function from a text to its rows of the table. A token that the table lacks is left out. */
function rowFinder(tokenizer: Tokenizer, ids: ArrayLike<number>): (text: string) => number[] {
  const rows = new Map(Array.from(ids, (id, row) => [id, row]));
  // Word by word, as the tokenizer would otherwise take most of the time.
  const rowsOfWord = remembering((word) => tokenizer.encode(` ${word}`).flatMap((id) => rows.get(id) ?? []));
  return (text) => text.match(/\S+/g)?.flatMap(rowsOfWord) ?? [];
}

/** The rows that several texts have. */
function sharedRows(texts: readonly number[][]): Set<number> {
  const uses = groupBy(
    texts.flatMap((rows) => [...new Set(rows)]),
    (row) => row,
  );
  return new Set([...uses.keys()].filter((row) => uses.get(row)!.length > 1));
}

/** The unit sum of some rows, or zeros if there are none. */
function vectorOf(table: Floats, rows: readonly number[]): Float32Array {
  const total = new Float32Array(table.shape[1]);
  for (const row of rows) addTo(total, rowOf(table, row));
  const length = Math.sqrt(dot(total, total)) || 1;
  for (let i = 0; i < total.length; i++) total[i] /= length;
  return total;
}

export const staticModel: ModelCode = {
  async train(spec, { rows, added, seed }, pretrained, job) {
    const encoder = await pretrained.transformer(spec);
    const { bert } = encoder;
    const labels = labelsIn(rows);
    // Which tokens have been trained can be told from the model.
    const given = rows.concat(added(0));
    const personal = new PersonalValues(given.filter(({ origin, soft }) => origin === USER || soft));
    const all = given.map((row) => ({ ...row, text: personal.blanked(row.text) }));
    const plain = all.filter(({ soft }) => !soft);
    const lessons = await lessonsOf({ plain, taught: all.filter(({ soft }) => soft) }, labels, encoder, seed);

    const ids = vocabularyFor(encoder, lessons.texts);
    const table = structuredClone(await tokenVectors(bert, ids, job.progress));
    const rowsIn = rowFinder(encoder.tokenizer, ids);
    const texts = lessons.texts.map(rowsIn);
    const shared = sharedRows(all.map(({ text }) => rowsIn(text)));
    const vectors = zeros([plain.length, bert.width]);
    plain.forEach((_, i) => rowOf(vectors, i).set(vectorOf(table, texts[i])));
    const head = classMeans(vectors, softTargets(plain, labels));
    // A class whose rows have no token starts in any direction.
    head.data.forEach((value, i) => (head.data[i] = Number.isNaN(value) ? 1 : value));

    const usable = range(texts.length).filter((i) => texts[i].length > 0);
    const data = { texts: usable.map((i) => texts[i]), shared, targets: rowsOf(lessons.targets, usable), seed };
    if (usable.length > 0) await distil({ table, head }, data, job);
    const tensors = new Map(Object.entries({ table, ids: floats(ids), 'head.weight': toUnitRows(head) }));
    const info: Info = { labels, scale: SCALE, tokenizer: bert.tokenizer.definition };
    return Buffer.concat(weightFile(tensors, info, (name) => name === 'table').chunks);
  },

  load({ encoder }, saved) {
    const { tensors, info } = loadTensors<Info>(saved);
    const { labels, scale } = info;
    const tokenizer = tokenizerFrom(info.tokenizer);
    const rowsIn = rowFinder(withSymbolNames(tokenizer, encoder), tensors.get('ids')!.data);
    const table = tensors.get('table')!;
    const classes = labels.map((_, k) => rowOf(tensors.get('head.weight')!, k));
    return Promise.resolve({
      labels,
      tags: [],
      tokenizer,
      read(texts) {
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
    });
  },
};
