// A text is the unit sum of its tokens' vectors, and its logits are cosines with the classes. It needs no network.
import { groupBy, range } from '../../base/collections.js';
import { labelsIn, USER } from '../../data/example.js';
import { loadStatic, rowFinder, vectorOf, type Info } from '../../inference/static.js';
import { dot, floats, rowOf, rowsOf, toUnitRows, zeros } from '../../nn/values.js';
import { weightFile } from '../../nn/weight-file.js';
import { PersonalValues } from '../../privacy/personal-values.js';
import { classMeans } from '../centroids.js';
import { withSymbolNames } from '../encoders/symbol-names.js';
import { softTargets } from '../heads/label.js';
import type { ModelCode } from '../model.js';
import { distil } from './distil.js';
import { softLabelsOf, SCALE } from './soft-labels.js';
import { tokenVectors, vocabularyFor } from './token-vectors.js';

/** The rows that several texts have. */
function sharedRows(texts: readonly number[][]): Set<number> {
  const uses = groupBy(
    texts.flatMap((rows) => [...new Set(rows)]),
    (row) => row,
  );
  return new Set([...uses.keys()].filter((row) => uses.get(row)!.length > 1));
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
    const examples = await softLabelsOf({ plain, taught: all.filter(({ soft }) => soft) }, labels, encoder, seed);

    const ids = vocabularyFor(encoder, examples.texts);
    const table = structuredClone(await tokenVectors(bert, ids, job.progress));
    const rowsIn = rowFinder(encoder.tokenizer, ids);
    const texts = examples.texts.map(rowsIn);
    const shared = sharedRows(all.map(({ text }) => rowsIn(text)));
    const vectors = zeros([plain.length, bert.width]);
    plain.forEach((_, i) => rowOf(vectors, i).set(vectorOf(table, texts[i])));
    const head = classMeans(vectors, softTargets(plain, labels));
    // A class whose rows have no token starts in any direction.
    for (const row of labels.map((_, k) => rowOf(head, k))) if (dot(row, row) === 0) row.fill(1);

    const usable = range(texts.length).filter((i) => texts[i].length > 0);
    const data = { texts: usable.map((i) => texts[i]), shared, targets: rowsOf(examples.targets, usable), seed };
    if (usable.length > 0) await distil({ table, head }, data, job);
    const tensors = new Map(Object.entries({ table, ids: floats(ids), 'head.weight': toUnitRows(head) }));
    const info: Info = { labels, scale: SCALE, tokenizer: bert.tokenizer.definition };
    return Buffer.concat(weightFile(tensors, info, (name) => (name === 'table' ? 8 : 32)).chunks);
  },

  load({ encoder }, saved) {
    const model = loadStatic(saved, (tokenizer) => withSymbolNames(tokenizer, encoder));
    return Promise.resolve(model);
  },
};
