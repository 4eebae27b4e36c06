import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { filterCandidates } from '../../src/augmenters/lambada/filter.js';
import { range } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { evaluateModel, loadModel } from '../../src/client/models.js';
import { asReviewed } from '../../src/client/reviewed-rows.js';
import { labelsIn, USER, type Example } from '../../src/data/example.js';
import { drawShots, makeFolds } from '../../src/data/splits.js';
import type { Scores } from '../../src/data/tasks/tally.js';
import { CALIBRATORS } from '../../src/evaluation/calibration.js';
import { score } from '../../src/evaluation/scores.js';
import { assess } from '../../src/evaluation/trust.js';
import { checkDatasets } from '../../src/formats/check.js';
import { readDataset } from '../../src/formats/dataset.js';
import { writeAugmented } from '../../src/formats/output/write-augmented.js';
import { sigmoid } from '../../src/inference/decoders.js';
import { bestCut } from '../../src/models/cut.js';
import { teach } from '../../src/models/heads/index.js';
import { floats } from '../../src/nn/values.js';
import { correct } from '../../src/runs/reviews.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const TASK = 'multi-label';
const scratch = scratchFolders();
const rowOf = (labels: string[], i: number): Example => ({ id: `${i}`, text: `text${i}`, origin: USER, labels });

test("the scores are scikit-learn's", () => {
  const saved = readFileSync('test/fixtures/evaluation/label-sets.json', 'utf8');
  const rowsIn = (sets: string) => sets.split(' ').map((labels, i) => rowOf([...labels], i));
  for (const { gold, predicted, scores } of JSON.parse(saved) as {
    gold: string;
    predicted: string;
    scores: Scores;
  }[]) {
    const expected = Object.entries(scores).map(([name, value]) => [name, expect.closeTo(value as number, 8)] as const);
    expect(score(TASK, rowsIn(gold), rowsIn(predicted))).toMatchObject(Object.fromEntries(expected));
  }
});

describe.each(range(5))('among many common and rare labels, with seed %i,', (seed) => {
  const random = new Random(seed);
  const sets = range(90).map(() => [...'abcd'].filter(() => random.float() < 0.4));
  for (const rare of range(25)) for (const i of random.shuffled(range(90)).slice(0, 2)) sets[i].push(`rare${rare}`);
  sets[0].push('single');
  const rows = sets.map(rowOf);

  test('folds hold every row, and train on every label that has two', () => {
    const folds = makeFolds(rows, TASK, 3, seed);
    expect(folds.flatMap(({ held }) => held)).toHaveLength(90);
    for (const { train, held } of folds) {
      expect(labelsIn([...train, rows[0]])).toEqual(labelsIn(rows));
      expect(Math.abs(held.length - 30)).toBeLessThan(6);
    }
  });

  test('a sample has every label, and lies inside a larger one', () => {
    const { train } = drawShots(rows, TASK, 1, seed);
    expect(labelsIn(train)).toEqual(labelsIn(rows));
    expect(train.length).toBeLessThan(labelsIn(rows).length);
    expect(drawShots(rows, TASK, 2, seed).train).toEqual(expect.arrayContaining(train));
  });
});

test('the cut with the best micro-F1 never parts equal scores', () => {
  const pairsOf = (right: number[], wrong: number[]) => [
    ...right.map((score) => ({ score, right: true })),
    ...wrong.map((score) => ({ score, right: false })),
  ];
  expect(bestCut(pairsOf([1, -1, -2], [0, -4, -5]))).toBe(-3);
  expect(bestCut(pairsOf([2, 0], [0, 0, 0, 0, -2]))).toBe(1);
});

test('probabilities are true on both sides of a cut that lies where few labels are right', () => {
  const random = new Random('calibration');
  const logits = range(6000).map(() => 12 * random.float() - 9);
  const rows = logits.map((logit, i) =>
    rowOf(random.float() < sigmoid(logit * (logit > 0 ? 0.7 : 1.4) - 1) ? ['a'] : [], i),
  );
  const held = [{ rows, outputs: { labels: ['a'], tags: [], scores: { logits: floats(logits, [rows.length, 1]) } } }];
  const labels = CALIBRATORS.labels.calibrate(held);
  expect(assess([{ model: { task: TASK, calibration: { labels } }, held }]).calibrationError).toBeLessThan(3);
  expect(labels.slopeBelow).toBeGreaterThan(1.1);
});

test('a new row gets its whole set from the judge, and counts for the label that it was written for', () => {
  const valid = ['both', 'drifted', 'neither'].map((text) => ({ text, label: 'a' }));
  const labels = ['a', 'b'];
  const logits = floats([2, 4, -3, 3, -2, -9], [3, 2]);
  const judged = { labels, softLabels: teach(TASK, { labels, tags: [], scores: { logits } }, valid) };
  const wanted = new Map(labels.map((label) => [label, 5]));
  const filtering = { name: 'lambada', valid, rejected: [], judged, own: [], wanted, seed: 1 };
  const { kept, dropped } = filterCandidates({ ...filtering, task: TASK, selection: 'soft labels' });
  expect(kept.map((row) => [row.text, row.label, row.labels])).toEqual([
    ['both', undefined, ['a', 'b']],
    ['drifted', undefined, ['b']],
  ]);
  expect(dropped).toMatchObject([{ text: 'neither', reason: 'judge unsure' }]);
});

test('one row with several labels makes the task, and no row is left out', async () => {
  const project = new Project(scratch());
  project.write({ 'few.txt': '__label__a x\n__label__b y\n__label__a __label__b z\n' });
  const report = checkDatasets({ train: await readDataset(project.at('few.txt')) });
  expect(report).toMatchObject({ task: TASK, usable: 3, problems: [] });
  expect(report.detected).toContain('The task is multi-label, as 1 of 3 rows has several labels.');
});

test('as classes, a file in which most rows have several labels is refused', async () => {
  const project = new Project(scratch());
  project.write({ 'most.txt': '__label__a __label__b x\n__label__a __label__c y\n__label__a z\n' });
  await expect(project.compare('most.txt', { task: 'classification' })).rejects.toThrow('give --task multi-label');
});

test("evaluate gives the run's scores, and a threshold takes labels away or adds them", async () => {
  const project = new Project(scratch());
  const { settings } = project.runner.own;
  const options = { test: 'test.sets.jsonl', model: ['svm' as const], augmenter: ['none' as const] };
  const { run, results } = await project.compare('train.sets.jsonl', options);
  const [{ f1, macroF1, accuracy }] = results;
  expect(f1.mean).toBeGreaterThan(70);
  expect(await evaluateModel(run, project.at(options.test), { settings })).toMatchObject({
    task: TASK,
    f1: f1.mean,
    macroF1: macroF1!.mean,
    accuracy: accuracy.mean,
  });

  const model = await loadModel(run, { settings });
  if (model.task !== TASK) throw new Error(model.task);
  const texts = ['reset my password, give me my money', ''];
  const [both, blank] = await model.predict(texts);
  expect([both.labels.toSorted(), blank.labels]).toEqual([['log_in', 'refund'], []]);
  const [surest] = await model.predict(texts, { threshold: both.probabilities[both.labels[0]] });
  expect(surest.labels).toEqual([both.labels[0]]);
  const [unlikely] = Object.entries(both.probabilities).filter(([label]) => !both.labels.includes(label));
  const [more, stillBlank] = await model.predict(texts, { threshold: unlikely[1] });
  expect([more.labels, stillBlank.labels]).toEqual([[...both.labels, unlikely[0]], []]);
  await model.release();
});

test('a corrected set of labels reaches new rows and those added earlier', async () => {
  const project = new Project(scratch());
  const { store } = project;
  const original = await readDataset(project.at('train.sets.jsonl'));
  const [early, late] = [0, 1].map((i) => ({ ...rowOf(['refund'], i), origin: 'lambada' }));
  const once = await writeAugmented(original, [early], project.at('once.jsonl'));
  await correct(store, early, ['log_in', 'refund'], original.examples);
  await correct(store, late, [], original.examples);
  const { added } = await asReviewed(store, await readDataset(once.path), [late], {});
  expect(added.map(({ labels }) => labels)).toEqual([['log_in', 'refund'], []]);
});
