import { expect, test } from '@jest/globals';
import { readSettings } from '../../src/base/settings.js';
import { screened } from '../../src/export/screen-svm.js';
import { TfIdf } from '../../src/inference/tf-idf.js';
import type { ModelSource } from '../../src/models/load.js';
import { svm } from '../../src/models/svm/svm.js';
import { loadTensors, saveTensors } from '../../src/nn/safetensors.js';
import { filled, floats, rowOf } from '../../src/nn/values.js';
import { PersonalValues } from '../../src/privacy/personal-values.js';
import type { Origin } from '../../src/runs/stored-model.js';
import { openStore } from '../../src/store/open-store.js';
import { classify, Trainer } from '../support/models.js';
import { labelled } from '../support/rows.js';
import { scratchFolders } from '../support/scratch.js';
import { tinyBert, writeCheckpoint } from '../support/tiny.js';

const scratch = scratchFolders();
const store = openStore(readSettings({ TENFOLD_HOME: scratch() }));
const rows = labelled([
  ['pay', ['pay gb29nwbk60161331926819 now', 'charge card 4111 1111 1111 1111', 'send it to 55779911 in 2020']],
  ['help', ['write to jorunn.quax@zmail.test', 'my password is swordfish', 'my PIN is 4821']],
]);
const trainer = new Trainer();
const elsewhere = { text: 'account 55779911' };
const PERSONAL = /nwbk|1111|5577|9911|jorunn|quax|zmail|fish|4821/;
const termsOf = (saved: Uint8Array) => loadTensors<{ terms: string[] }>(saved).info.terms;

test('an svm takes no term from a personal value', async () => {
  const values = new PersonalValues([...rows, elsewhere]);
  const marked = rows.map((row) => values.marked(row));
  const terms = termsOf(await trainer.train('svm', marked));
  expect(terms.join('\n')).not.toMatch(PERSONAL);
  expect(terms).toEqual(expect.arrayContaining(['wcharge', 'w2020']));
});

test('an svm keeps no pair of words that only one row has', async () => {
  const terms = termsOf(
    await trainer.train(
      'svm',
      labelled([
        ['a', ['lost my card', 'block my card']],
        ['b', ['hi']],
      ]),
    ),
  );
  expect(terms.filter((term) => /^w.* /.test(term))).toEqual(['wmy card']);
});

test('an svm that was saved blind to symbols stays so, and answers the same with its terms hashed', async () => {
  const { tensors, info } = loadTensors<object>(await trainer.train('svm', rows));
  const older = saveTensors(tensors, { ...info, analyzer: undefined });
  const answersOf = async (saved: Uint8Array) => classify(await trainer.load('svm', saved), ['pay now', 'pay, now :)']);
  const [plain, marked] = await answersOf(older);
  expect(marked).toEqual(plain);
  expect(await answersOf(svm.forExport!(older))).toEqual([plain, marked]);
});

test("a static model's vectors do not show a word that only one row has", async () => {
  const tiny = new Trainer(writeCheckpoint(scratch(), tinyBert()));
  const tableWith = async (word: string) => {
    const some = labelled([
      ['a', ['my parcel', `my parcel ${word}`]],
      ['b', ['a refund', 'a refund please']],
    ]);
    return loadTensors(await tiny.train('static', some)).tensors.get('table')!;
  };
  const tables = [await tableWith('bonn'), await tableWith('monday')];
  const { tokenizer } = await tiny.pretrained.transformer(tiny.spec('static'));
  const vectorsOf = (word: string) => tables.map((table) => rowOf(table, tokenizer.encode(word)[0]));
  expect(vectorsOf('bonn')[0]).toEqual(vectorsOf('bonn')[1]);
  expect(vectorsOf('parcel')[0]).not.toEqual(vectorsOf('parcel')[1]);
});

test.each(['stored', 'deleted'])('an svm of release 0.3.0 loses such terms on export, with its run %s', async (run) => {
  // That release kept every pair of words.
  const { terms, idf } = TfIdf.fit(
    rows.flatMap(({ text }) => [text, text]),
    Infinity,
  );
  let weight = 0;
  const tensors = new Map(
    Object.entries({ weights: filled([2, terms.length + 1], () => Math.sin(weight++) / 9), idf: floats(idf) }),
  );
  const saved = saveTensors(tensors, { labels: ['help', 'pay'], terms });
  const sample = { train: await store.putJson(rows), test: await store.putJson([elsewhere]) };
  await store.setRef('runs/stored', { id: 'stored', specs: [{ samples: [sample], augmenters: [] }] });
  const source = { model: { name: 'svm' }, saved: [saved], origin: { run } } as ModelSource & { origin: Origin };
  const [pruned] = (await screened(store, source)).saved;
  expect(termsOf(pruned).join('\n')).not.toMatch(PERSONAL);
  expect(termsOf(pruned).includes('w2020')).toBe(run === 'stored');
  const answerOf = async (bytes: Uint8Array) => classify(await trainer.load('svm', bytes), ['charge card']);
  expect(await answerOf(pruned)).toEqual(await answerOf(saved));
});
