import { expect, test } from '@jest/globals';
import { readSettings } from '../../src/base/settings.js';
import { PersonalValues } from '../../src/data/personal-data.js';
import { screened } from '../../src/deploy/screen-svm.js';
import type { ModelSource, Origin } from '../../src/deploy/source.js';
import { TfIdf } from '../../src/models/svm/tf-idf.js';
import { loadTensors, saveTensors } from '../../src/nn/safetensors.js';
import { filled, floats } from '../../src/nn/values.js';
import { openStore } from '../../src/store/open-store.js';
import { classify, Trainer } from '../support/models.js';
import { labelled } from '../support/rows.js';
import { scratchFolders } from '../support/scratch.js';

const store = openStore(readSettings({ TENFOLD_HOME: scratchFolders()() }));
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
  expect(terms).toEqual(expect.arrayContaining(['wcharge card', 'w2020']));
});

test.each(['stored', 'deleted'])('an svm of release 0.3.0 loses such terms on export, with its run %s', async (run) => {
  const { terms, idf } = TfIdf.fit(
    rows.map(({ text }) => text),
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
