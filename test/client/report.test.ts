import { expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { ProgressDisplay } from '../../src/cli/progress-display.js';
import { renderReport, renderRun } from '../../src/cli/render-report.js';
import type { Labelled } from '../../src/data/example.js';
import type { RunSpec } from '../../src/pipelines/spec.js';
import { findingsOf } from '../../src/runs/report/findings.js';
import { joinFindings } from '../../src/runs/report/report.js';
import { openStore } from '../../src/store/open-store.js';
import { labelled } from '../support/rows.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();

test('dev chooses the best, test rows seen in train leave the headline, and an unscored class is named', async () => {
  const store = openStore({ home: scratch() });
  const train = labelled([
    ['a', ['seen', 'other']],
    ['b', ['third']],
    ['lone\u001b[31m', ['single']],
  ]);
  const rowsOf = (prefix: string) =>
    labelled([
      ['a', range(75).map((i) => `${prefix} a ${i}`)],
      ['b', range(25).map((i) => `${prefix} b ${i}`)],
    ]);
  const dev = rowsOf('dev');
  const test_ = [...rowsOf('test'), { ...train[0], id: 'leak', text: 'Seen ' }];
  /** Right on the first rows, and on the one from train. */
  const answers = (rows: Labelled[], right: number) =>
    store.putJson(rows.map(({ label }, i) => (i < right || i === 100 ? label : 'wrong')));
  const cell = async (augmenter: number, onDev: number, onTest: number) => ({
    ...{ model: 0, augmenter, sample },
    cell: { dev: await answers(dev, onDev), test: await answers(test_, onTest) },
  });
  const sample = {
    shots: null,
    seed: 1,
    train: await store.putJson(train),
    dev: await store.putJson(dev),
    test: await store.putJson(test_),
  };
  const spec: RunSpec = {
    ...{ command: 'run', task: 'classification', scoredOn: 'test file', chosenOn: 'dev file', names: '' },
    ...{
      samples: [sample],
      models: [{ name: 'svm' }],
      augmenters: [{ name: 'none' }, { name: 'lambada' }, { name: 'lambada-paper' }],
    },
  };
  const cells = [await cell(0, 50, 50), await cell(1, 70, 30), await cell(2, 60, 90)];
  const report = (await findingsOf(store, spec, cells))!.findings;

  expect(report).toMatchObject({
    best: { augmenter: 'lambada' },
    verdict: 'hurt',
    rows: 100,
    overlap: 1,
    majority: 75,
  });
  expect(report.results.map(({ accuracy, comparison }) => [accuracy.mean, comparison?.outcome])).toEqual([
    [50, undefined],
    [30, 'hurt'],
    [90, 'helped'],
  ]);
  expect(report.results[0].wholeFile!.accuracy.mean).toBeCloseTo((100 * 51) / 101);
  const text = renderRun({ ...report, command: 'run' });
  expect(text).toContain('lambada hurt svm (-20.0 points, likely -29.8 to -10.2). Leave it out.');
  expect(text).toContain('Verdict, for these training rows');
  expect(text).toContain('No scored row has "lone\\u001b[31m"');

  const named = joinFindings('run', [(await findingsOf(store, { ...spec, data: '=a|b_<i>&\\x{%' }, cells))!.findings]);
  expect(renderReport(named, 'csv').split('\n')[2]).toMatch(
    /^'=a\|b_<i>&\\x\{%,all,svm,lambada,1,1,,30,0,.*,-20,.*,hurt,/,
  );
  expect(renderReport(named, 'markdown')).toContain('## =a\\|b\\_\\<i\\>\\&\\\\x{%');
  expect(renderReport(named, 'latex')).toContain(
    '=a\\textbar{}b\\_\\textless{}i\\textgreater{}\\&\\textbackslash{}x\\{\\%.',
  );
  expect(renderReport(named, 'latex')).toMatch(/svm & lambada & 1 & 30.0 & .* & \$-\$20.0 & \\dag\{\} & /);
});

test('a seed counts only once all of its folds have finished', async () => {
  const store = openStore({ home: scratch() });
  const rows = (text: string) => store.putJson(labelled([['a', [text]]]));
  const train = await rows('one');
  const test_ = await rows('two');
  const predictions = await store.putJson(['a']);
  const samples = [1, 2].flatMap((seed) => [1, 2].map((fold) => ({ shots: null, seed, fold, train, test: test_ })));
  const spec: RunSpec = {
    command: 'run',
    task: 'classification',
    names: '',
    samples,
    models: [{ name: 'svm' }],
    augmenters: [{ name: 'none' }],
  };
  const after = (count: number) =>
    findingsOf(
      store,
      spec,
      samples.slice(0, count).map((sample) => ({ model: 0, augmenter: 0, sample, cell: { test: predictions } })),
    );
  expect(await after(1)).toBeUndefined();
  expect((await after(3))!.findings.results).toMatchObject([{ seeds: 1, plannedSeeds: 2 }]);
});

test.each([false, true])('progress shows the time left from where a step resumed (terminal: %s)', (isTTY) => {
  let clock = 0;
  let shown = '';
  const display = new ProgressDisplay(
    { isTTY, columns: 80, write: (text: string) => Boolean((shown += text)) },
    () => clock,
  );
  display.update({ title: 'generating', fraction: 0.5 });
  clock = 10_000;
  display.update({ title: 'generating', fraction: 0.6 });
  expect(shown).toMatch(/60% {2}40 s left\n?$/);
  expect(shown.includes('\r')).toBe(isTTY);
});
