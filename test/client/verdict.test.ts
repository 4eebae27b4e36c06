import { describe, expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { adviceAfterRun } from '../../src/cli/advice.js';
import { renderRun } from '../../src/cli/render-report.js';
import type { Method } from '../../src/pipelines/cells.js';
import type { RunSpec } from '../../src/pipelines/spec.js';
import { openStore } from '../../src/store/open-store.js';
import { findingsOf } from '../../src/runs/report/findings.js';
import { Project } from '../support/project.js';
import { labelled } from '../support/rows.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const store = openStore({ home: scratch() });

type Scored = [Method['model'], Method['augmenter'], onTest: number, onDev?: number];

/** What a run finds whose cells get their first so many rows right. Half of the rows are of each class. */
async function found(sizes: { test: number; dev?: number }, ...scored: Scored[]) {
  const rowsOf = (name: string, count: number) =>
    labelled(['a', 'b'].map((label) => [label, range(Math.ceil(count / 2)).map((i) => `${name} ${label} ${i}`)])).slice(
      0,
      count,
    );
  const rows = { test: rowsOf('test', sizes.test), dev: rowsOf('dev', sizes.dev ?? 0) };
  const answers = (part: keyof typeof rows, right: number) =>
    store.putJson(rows[part].map(({ label }, i) => ({ label: i < right ? label : 'wrong' })));
  const sample = {
    ...{ shots: null, seed: 1, train: await store.putJson(rowsOf('train', 2)), test: await store.putJson(rows.test) },
    dev: sizes.dev ? await store.putJson(rows.dev) : undefined,
  };
  const models = [...new Set(scored.map(([model]) => model))];
  const augmenters = [...new Set(scored.map(([, augmenter]) => augmenter))];
  const spec: RunSpec = {
    ...{ command: 'run', task: 'classification', scoredOn: 'test file', names: '', samples: [sample] },
    chosenOn: sizes.dev ? 'dev file' : undefined,
    models: models.map((name) => ({ name })),
    augmenters: augmenters.map((name) => ({ name })),
  };
  const cells = [];
  for (const [model, augmenter, onTest, onDev = 0] of scored) {
    const cell = { test: await answers('test', onTest), dev: sample.dev && (await answers('dev', onDev)) };
    cells.push({ model: models.indexOf(model), augmenter: augmenters.indexOf(augmenter), sample, cell });
  }
  const { findings } = (await findingsOf(store, spec, cells))!;
  const advice = adviceAfterRun({ ...findings, command: 'run', run: 'abc' }, 'rows.csv', {});
  return { ...findings, text: renderRun({ ...findings, command: 'run' }).replace(/\s+/g, ' '), advice };
}

describe('an augmenter is judged against its control too', () => {
  const withNames = (names: number, lambada: number) =>
    found({ test: 1000 }, ['svm', 'none', 700], ['svm', 'label-names', names], ['svm', 'lambada', lambada]);

  test('and is not credited with the gain of the label names', async () => {
    const { verdict, results, text, advice } = await withNames(727, 725);
    expect(results[2]).toMatchObject({
      comparison: { outcome: 'helped' },
      overControl: { outcome: 'no clear difference' },
    });
    expect(verdict).toBe('no clear difference');
    expect(text).toContain('lambada made no clear difference to svm (-0.2 points beyond label-names, likely');
    expect(advice).toContain('augment rows.csv --augmenter label-names');
  });

  test('and is credited with what it gains beyond them', async () => {
    const { verdict, text } = await withNames(730, 780);
    expect(verdict).toBe('helped');
    expect(text).toContain('lambada helped svm (+5.0 points beyond label-names, likely');
  });

  test('and has hurt if it loses to that', async () => {
    expect((await withNames(800, 750)).verdict).toBe('hurt');
  });
});

test('an effect is called small only if its whole range is near zero', async () => {
  const textOn = async (test: number, gain: number) =>
    (await found({ test }, ['svm', 'none', 0.7 * test], ['svm', 'eda', 0.7 * test + gain])).text;
  expect(await textOn(1000, 1)).toContain('Any effect is small.');
  expect(await textOn(200, 3)).toContain('More test rows would tell.');
});

describe('the final model', () => {
  const withDev = (dev: number, svm: number, embedding: number) =>
    found({ test: 100, dev }, ['svm', 'none', 99, svm], ['embedding', 'none', 60, embedding]);

  test.each([
    ['no row', 0, 0, 0],
    ['a single row', 1, 1, 0],
    ['a few rows', 12, 9, 7],
  ])('is the best in general, by name, where %s could choose, whatever the test rows say', async (_, ...scores) => {
    const { best, text } = await withDev(...scores);
    expect(best.model).toBe('embedding');
    expect(text).toContain('Your model is embedding. It is the usual winner');
  });

  test('is another where that clearly wins', async () => {
    expect((await withDev(200, 180, 120)).text).toContain('Your model is svm, which clearly beat embedding');
  });

  test('is not to be shipped if the commonest class does as well, and that is said first', async () => {
    const { text, advice } = await found({ test: 100 }, ['svm', 'none', 45], ['svm', 'label-names', 50]);
    expect(text).toMatch(/Do not ship this model: it scores 50.0.* Verdict/);
    expect(advice).not.toContain('To ship it');
  });
});

test('a test file with no known label is an error', async () => {
  const project = new Project(scratch()).write({ 'other.csv': 'text,label\nhello there,greet\nbye now,leave\n' });
  await expect(project.compare('train.csv', { test: 'other.csv' })).rejects.toThrow(/other\.csv.*--label-column/);
});
