import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { exportModel, loadModel, type ClassPrediction } from '../../src/api/index.js';
import { range } from '../../src/base/collections.js';
import { UNTRACKED } from '../../src/base/job.js';
import { lineHash } from '../../src/data/boilerplate.js';
import { USER } from '../../src/data/example.js';
import { groupNearDuplicates } from '../../src/data/near-duplicates.js';
import { inCodePoints } from '../../src/formats/answer.js';
import { excerpter, MOST_CHARACTERS } from '../../src/inference/excerpt.js';
import { svm } from '../../src/models/svm/svm.js';
import { classify, Trainer } from '../support/models.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';
import { runScript, SCRIPTS } from '../support/scripts.js';

const scratch = scratchFolders();
const trainer = new Trainer();

const NOTICE = `This message is confidential. ${'Do not pass it on. '.repeat(35)}`.trim();
const SIGNATURE = 'Write to desk@example.org';
const FORM = 'Refund form';
const TITLES = { track: ['where is my parcel', 'the courier is late'], refund: ['I want my money', 'charged twice'] };

const rows = Object.entries(TITLES).flatMap(([label, titles]) =>
  range(4).map((i) => ({
    ...{ id: `${label} ${i}`, origin: USER, label },
    text: [`${titles[i % 2]} ${i}`, '', NOTICE, label === 'refund' ? FORM : '', SIGNATURE].join('\r\n'),
  })),
);

test('boilerplate is what recurs in several classes, unless it has a personal value', async () => {
  const { excerpt } = await trainer.fit('svm', rows);
  expect(excerpt!.boilerplate).toEqual([lineHash(NOTICE)]);
  const excerptOf = excerpter({ characters: 8, boilerplate: excerpt!.boilerplate });
  expect(excerptOf(` ${NOTICE.toUpperCase()}\r\n\n🙂 hi\nthere`)).toBe('🙂 hi\nthe');
  expect(excerptOf(NOTICE)).toBe('This mes');
});

test('a shared template does not make rows near-duplicates, which folds would hold out together', () => {
  const template = range(150)
    .map((i) => `field${i}`)
    .join(' ');
  const titles = ['where is my parcel now please', 'where is my parcel now', 'the courier is late', 'charged twice'];
  const tickets = titles.map((title, i) => ({
    id: `${i}`,
    origin: USER,
    label: i < 3 ? 'track' : 'refund',
    text: `${title}\n${template}`,
  }));
  expect(groupNearDuplicates(tickets, ({ label }) => label, 1).map(({ length }) => length)).toEqual([2, 1, 1]);
});

test('the first line counts most, and nothing past the bound counts', async () => {
  const model = await trainer.fit('svm', rows);
  const lines = ['where is my parcel', 'I want my money'];
  const filled = 'late '.repeat(MOST_CHARACTERS / 5);
  const texts = [lines.join('\n'), lines.toReversed().join('\n'), filled, filled + lines[1]];
  const [track, refund, bounded, longer] = await classify(model, texts);
  expect([track, refund].map(([[label]]) => label)).toEqual(['track', 'refund']);
  expect(longer).toEqual(bounded);
});

test('short rows give the answers of a model with no excerpt, and that model reads all of a text', async () => {
  const short = rows.map((row) => ({ ...row, text: row.text.replace(NOTICE, 'Thanks') }));
  const data = { task: 'classification' as const, rows: short, added: () => [], seed: 1 };
  const earlier = await trainer.load('svm', await svm.train({ name: 'svm' }, data, trainer.pretrained, UNTRACKED));
  const texts = ['my parcel\nThanks', 'money'];
  expect(await classify(await trainer.fit('svm', short), texts)).toEqual(await classify(earlier, texts));
  const [far, near] = await classify(earlier, [`${' '.repeat(MOST_CHARACTERS)}money`, 'money']);
  expect(far).toEqual(near);
});

test('the default blend gains svm for long rows alone', async () => {
  const lines = rows.map(({ text, label }) => JSON.stringify({ text, label }));
  const project = new Project(scratch()).write({ 'rows.jsonl': lines.join('\n') });
  const membersFor = async (file: string) => {
    const { specs } = await project.runner.plan('train', project.at(file), {});
    return specs[0].models[0].members!.map(({ name }) => name);
  };
  expect(await membersFor('rows.jsonl')).toEqual(['prototype', 'prototype', 'svm']);
  expect(await membersFor('train.csv')).toEqual(['prototype', 'prototype']);
});

test("an export lists no boilerplate, and its scripts give Tenfold's answers and words", async () => {
  const lines = rows.map(({ text, label }) => JSON.stringify({ text, label }));
  const project = new Project(scratch()).write({ 'rows.jsonl': lines.join('\n') });
  const { settings } = project.runner.own;
  await project.train('rows.jsonl', { model: ['svm'] });
  const folder = join(scratch(), 'model');
  await exportModel('latest', folder, { settings });
  for (const name of readdirSync(folder))
    expect(readFileSync(join(folder, name), 'latin1')).not.toMatch(/confidential/i);

  const texts = [`${NOTICE}\n 🙂 my parcel is late\r\n\n${FORM}`, `twice ${'😀 '.repeat(100)}\nmoney`, NOTICE];
  const model = await loadModel('latest', { settings });
  const expected = ((await model.predict(texts, { explain: true })) as ClassPrediction[]).map(inCodePoints);
  const shown = expected[0].because!.words;
  expect(shown.length).toBeGreaterThan(0);
  expect(shown.filter(({ start }) => start < NOTICE.length)).toEqual([]);
  for (const script of SCRIPTS) {
    const found = await runScript(folder, script, [], '--explain', ...texts);
    expect(found).toMatchObject(expected.map((each) => ({ probability: expect.closeTo(each.probability, 4) })));
    const words = shown.map((word) => ({ ...word, weight: expect.closeTo(word.weight, 4) }));
    expect(found[0]).toMatchObject({ because: { rows: [], words } });
  }
});
