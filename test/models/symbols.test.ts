import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { hashOf } from '../../src/base/hash.js';
import { SENTENCE_ENCODER } from '../../src/base/pretrained.js';
import { loadModel } from '../../src/client/models.js';
import type { Prediction } from '../../src/data/example.js';
import { spellSymbols } from '../../src/inference/spell-symbols.js';
import { unknownSymbols } from '../../src/models/encoders/symbol-names.js';
import { Transformer } from '../../src/models/encoders/transformer.js';
import type { ModelName } from '../../src/models/spec.js';
import { releasing } from '../../src/nn/program.js';
import { classify, pretrained, Trainer } from '../support/models.js';
import { Project } from '../support/project.js';
import { labelled } from '../support/rows.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const SIGNS = { up: '👍', down: '👎', smile: ':)', frown: ':(', cpp: 'c++', csharp: 'c#', c: 'c' };

let folder: string;
let trainer: Trainer;
beforeAll(async () => {
  folder = await pretrained(SENTENCE_ENCODER, 'encoder');
  trainer = new Trainer(folder);
});
afterAll(() => trainer.pretrained.release());

test.each([undefined, 'svm', 'static', 'lstm', 'bert', 'embedding'] as (ModelName | undefined)[])(
  'a run tells texts apart by their emoji and symbols, with --model %s',
  async (name) => {
    const project = new Project(scratch());
    const lines = Object.entries(SIGNS).flatMap(([label, sign]) =>
      ['my order', 'the bus', 'a refund'].map((words) => `${words} ${sign},${label}\n`),
    );
    project.write({ 'signs.csv': `text,label\n${lines.join('')}`, 'held.csv': 'text,label\nwe 👍,up\nwe c,c\n' });
    const { run } = await project.compare('signs.csv', { dev: 'held.csv', model: name && [name], augmenter: ['none'] });
    const model = await loadModel(run, { settings: project.runner.own.settings });
    const texts = Object.values(SIGNS).map((sign) => `the bus ${sign}`);
    const answers = await releasing(model, () => model.predict(texts) as Promise<Prediction[]>);
    expect(new Set(answers.map(({ probabilities }) => probabilities!.up.toPrecision(4))).size).toBe(texts.length);
    if (name !== 'embedding') expect(answers.map(({ label }) => label)).toEqual(Object.keys(SIGNS));
  },
);

test('an emoji that no row has means what its name does', async () => {
  const rows = labelled([
    ['glad', ['the order 😀', 'that call ❤️', 'your reply 😊']],
    ['upset', ['the order 😡', 'that call 💔', 'your reply 😞']],
  ]);
  const answers = await classify(await trainer.fit('embedding', rows), ['the parcel😍', 'the parcel 😠']);
  expect(answers.map(([[label]]) => label)).toEqual(['glad', 'upset']);
});

test('only what the tokenizer lacks is named, a word stays one word, and an older pin reads as it did', () => {
  const encoder = new Transformer(folder, 'float32', { whole: true, symbolNames: true });
  const names = unknownSymbols(encoder.bert.tokenizer);
  expect(spellSymbols('ok👍🏽 ❤️ 🇩🇪 👩‍💻 ✓ € +', (symbol) => names[symbol])).toBe(
    'ok thumbs up red heart flag Germany woman technologist check mark € +',
  );
  expect(encoder.segmenter.segmentOf(['👎', 'to', 'Bonn']).firstPieces).toEqual([1, 3, 4]);
  // Stored models were trained on these names.
  expect(hashOf(Object.entries(names)).slice(0, 8)).toBe('6d564f79');

  const older = new Transformer(folder, 'float32', { whole: true });
  expect(older.segmenter.segmentsOf('ok 👍')).toEqual(older.segmenter.segmentsOf('ok 👎'));
});
