import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { exportModel, loadModel, type ClassPrediction } from '../../src/api/index.js';
import { explanationLines } from '../../src/cli/explanation-lines.js';
import { inCodePoints } from '../../src/formats/answer.js';
import { releasing } from '../../src/nn/program.js';
import { annotated } from '../../src/view/annotations.js';
import { html } from '../../src/view/html.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();

const ROWS = `text,label
where is my parcel,track
has the package shipped yet,track
the courier never came,track
I want my money back,refund
please reimburse me at ada@example.org,refund
you charged me twice,refund
`;

async function trained(model: 'svm' | 'embedding') {
  const project = new Project(scratch()).write({ 'rows.csv': ROWS });
  await project.train('rows.csv', { model: [model] });
  return { project, settings: project.runner.own.settings };
}

test('the encoder finds rows that share no word with the text', async () => {
  await releasing(await loadModel('latest', await trained('embedding')), async (model) => {
    expect(await model.nearestRows('overbilled, paid double', 2)).toMatchObject([
      { label: 'refund' },
      { label: 'refund' },
    ]);
    expect(await model.nearestRows('cash refund', 10)).toHaveLength(6);
    expect(await model.nearestRows(' ', 3)).toEqual([]);
  });
});

test('the heaviest word is the one that tells the class, also deep in a text', async () => {
  const model = await loadModel('latest', await trained('svm'));
  const texts = ['🙂 so, zqz courier?', `${'zq '.repeat(130)}courier ${'zq '.repeat(500)}`];
  for (const { text, because } of (await model.predict(texts, { explain: true })) as ClassPrediction[]) {
    const [{ start, end, weight }] = because!.words;
    expect(text.slice(start, end)).toBe('courier');
    const [whole, left] = (await model.predict([text, text.replace('courier', '')])) as ClassPrediction[];
    expect(weight).toBeCloseTo(whole.probabilities.track - left.probabilities.track);
    expect(because!.rows).toHaveLength(3);
    expect(whole).not.toHaveProperty('because');
  }
  const [first, blank] = await model.predict([texts[0], ''], { explain: true });
  expect(blank).toMatchObject({ because: { rows: [], words: [] } });
  expect(inCodePoints(first).because!.words[0]).toMatchObject({ start: 10, end: 17 });
  const [words, row] = explanationLines(first);
  expect(words).toMatch(/^ {2}words {2}courier \(0\.\d+\)/);
  expect(row).toBe('  like   track: the courier never came');
});

test('the rows hold no personal value, and an export holds no row', async () => {
  const { project, settings } = await trained('svm');
  const stored = await loadModel('latest', { settings });
  expect(await stored.nearestRows('reimburse me', 1)).toEqual([
    { text: 'please reimburse me at [email]', label: 'refund' },
  ]);
  const folder = project.at('model');
  await exportModel('latest', folder, { settings });
  for (const name of readdirSync(folder)) expect(readFileSync(join(folder, name), 'latin1')).not.toContain('courier');
  expect(await (await loadModel(folder)).nearestRows('reimburse me', 1)).toEqual([]);
});

test("the page shows the words and rows, and keeps a row's markup as text", async () => {
  const because = { rows: [{ text: '<b>lost</b>', label: 'track' }], words: [{ start: 3, end: 9, weight: 0.4 }] };
  const shown = String(await html`${annotated('my parcel', { label: 'track', because })}`);
  expect(shown).toMatch(/<mark[^>]*><span[^>]*>parcel</);
  expect(shown).toContain('&lt;b&gt;lost');
});
