import { describe, expect, test } from '@jest/globals';
import { evaluateModel, exportModel, loadModel } from '../../src/api/index.js';
import { loadLogits } from '../../src/augmenters/stored-rows.js';
import { range } from '../../src/base/collections.js';
import { USER, type Example } from '../../src/data/example.js';
import { releasing } from '../../src/nn/program.js';
import { calibrate } from '../../src/pipelines/calibrate.js';
import type { Options } from '../../src/runs/options/index.js';
import { readRun } from '../../src/runs/records.js';
import { DATA, FILES } from '../support/data.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';
import { expectScriptsAgree } from '../support/scripts.js';

const scratch = scratchFolders();
const STRAYS = {
  train: ['the bus leaves on Sunday', 'they drive to Oslo', 'we meet on Tuesday', 'take the train'],
  dev: ['we fly to Bonn', 'the bus to Rome', 'on Friday in Bern'],
  test: ['they fly on Monday', 'zzz qqq', 'Take the train!'],
};
const csv = (texts: string[], label: string) => texts.map((text) => `${text},${label}\n`).join('');
const MORE_DEV = ['track it,track_parcel', 'my parcel is late,track_parcel', 'refund me,refund', 'my money,refund']
  .concat('I cannot reset it,log_in', 'my password,log_in')
  .join('\n');

function projectWith(label: string): Project {
  const project = new Project(scratch());
  project.write({
    'train.csv': DATA['train.csv'] + csv(STRAYS.train, label),
    'dev.csv': `${DATA['dev.csv']}${MORE_DEV}\n${csv(STRAYS.dev, label)}`,
    'test.csv': DATA['test.csv'] + csv(STRAYS.test, label),
  });
  return project;
}

describe('rows that are out of scope', () => {
  test('are no class, are scored by silence, and get the same answers from an export', async () => {
    const project = projectWith('NO_NODES_DETECTED');
    const { settings } = project.runner.own;
    const { run, trust, rows } = await project.train('train.csv', {
      dev: 'dev.csv',
      test: 'test.csv',
      model: ['embedding'],
    });
    expect(rows).toBe(6);
    expect(trust!.outOfScope).toEqual({ share: 25, from: 'dev' });
    const [{ outOfScope, samples }] = (await readRun(project.store, run)).specs;
    const fitting = JSON.stringify(['placeAnchors', 'calibrate'].flatMap((name) => project.runner.computed(name)));
    for (const id of [outOfScope!.test, samples[0].test]) expect(fitting).not.toContain(id);

    // One of the test file's three is a training row.
    const found = await evaluateModel(run, project.at('test.csv'), { settings });
    expect(found).toMatchObject({ outOfScope: { rows: 2 }, leftOut: { trainedOn: 1 }, unknownLabels: [] });
    const lines = DATA['test.csv'].trim().split('\n').slice(1);
    const gold = [...lines.map((line) => line.split(',')), ...STRAYS.test.slice(0, 2).map((text) => [text, null])];
    const texts = gold.map(([text]) => text!);
    await exportModel(run, project.at('model'), { settings });
    const answers = await expectScriptsAgree(project.at('model'), [...texts, ...STRAYS.train]);
    const right = gold.filter(([, label], i) => answers[i].label === label);
    for (const figures of [found, trust!]) {
      expect(figures.overallAccuracy).toBeCloseTo((100 * right.length) / gold.length);
      expect(figures.inScopeAccuracy).toBeCloseTo(found.accuracy);
    }
    expect(Object.keys(answers[0].probabilities!).sort()).toEqual(['log_in', 'refund', 'track_parcel']);
    expect(answers.slice(gold.length).map(({ label }) => label)).toEqual(STRAYS.train.map(() => null));
    expect(answers.some(({ label }) => label)).toBe(true);
  });

  test.each([
    ['chatter', 'chatter', false],
    ['chatter', undefined, true],
    ['nlu_fallback', undefined, false],
    ['oos', 'none', true],
  ])('labelled %s, with --out-of-scope %s, are a class: %s', async (label, outOfScope, isClass) => {
    const project = projectWith(label);
    const { settings } = project.runner.own;
    const { run } = await project.train('train.csv', { outOfScope, model: ['svm'] });
    const labels = await releasing(await loadModel(run, { settings }), (model) => Promise.resolve(model.labels));
    expect(labels.includes(label)).toBe(isClass);
    const named = isClass ? undefined : outOfScope;
    const found = await evaluateModel(run, project.at('test.csv'), { settings, outOfScope: named });
    expect(found.rows).toBe(isClass ? 8 : 6);
  });

  test('let a version that stays silent replace one that has them as a class, by its likeliest answers', async () => {
    const project = projectWith('chatter');
    const options: Options = { test: 'test.csv', model: ['svm'], register: 'desk' };
    await project.train('train.csv', options);
    const { registered, score } = await project.train('train.csv', {
      ...options,
      outOfScope: 'chatter',
      targetAccuracy: 99.9,
    });
    expect(registered).toMatchObject([{ reason: 'too few rows', contest: { rows: 6, challenger: score!.mean } }]);
  });

  test.each(['multi-label', 'joint'] as const)('teach a model for %s too', async (task) => {
    const project = new Project(scratch());
    const { settings } = project.runner.own;
    const { train, test } = FILES[task];
    const marked = (text: string) => (task === 'joint' ? { text, label: 'oos' } : { text, labels: ['oos'] });
    const lines = (texts: string[]) => texts.map((text) => `${JSON.stringify(marked(text))}\n`).join('');
    project.write({ [test]: project.read(test) + lines(['zzz qqq', 'xylophone jazz']) });
    const { run, trust } = await project.train(train, { test, ...(task !== 'joint' && { model: ['svm'] }) });
    const found = await evaluateModel(run, project.at(test), { settings });
    expect(found.outOfScope).toEqual({ rows: 2, labels: ['oos'] });
    expect(found.overallAccuracy).toBeCloseTo(trust!.overallAccuracy!);
    if (task === 'joint') return;
    await exportModel(run, project.at('model'), { settings });
    const [stray] = await expectScriptsAgree(project.at('model'), ['zzz qqq', 'where is my parcel']);
    expect(stray.labels).toEqual([]);
  });
});

test('near misses make the texts beside them less close, and are never scored', async () => {
  const project = projectWith('oos');
  const { store, runner } = project;
  const options = project.placed({ dev: 'dev.csv', model: ['embedding'] });
  project.write({ 'train.csv': DATA['train.csv'] });
  const [spec] = (await runner.plan('train', project.at('train.csv'), options)).specs;
  const steps = runner.stepsOn(spec, spec.final);
  const trained = await steps.train(spec.models[0], {}, '');
  const rows: Example[] = [{ id: '1', text: STRAYS.dev[0], origin: USER }];
  const added = await store.putJson([]);
  const nearMisses = await store.putJson(rows);
  const outcome = async (more: object) => {
    const augmentation = { added, account: added, ...more };
    const { members, trust } = await calibrate({ steps, trained, augmentation, subject: '' }, []);
    const { scores } = await loadLogits(store, await steps.infer({ ...trained, members }, nearMisses, ''));
    const { outOfScope } = await store.getJson<{ outOfScope: { share: number } }>(trust);
    return { closeness: scores.closeness!.data[0], share: outOfScope.share };
  };
  const without = await outcome({});
  const taught = await outcome({ nearMisses });
  expect(taught.closeness).toBeLessThan(without.closeness);
  expect([without.share, taught.share]).toEqual([25, expect.closeTo((100 * 2) / 11)]);
});

test.each([
  [{}, undefined],
  [{ outOfScope: 'chatter' }, 0.4],
  [{ targetAccuracy: 90 }, 0.25],
  [{ targetAccuracy: 90, dev: 'dev.csv' }, undefined],
  [{ targetAccuracy: 90, outOfScope: 'none' }, undefined],
])('with %j, the share that is assumed to be out of scope is %s', async (options, share) => {
  const project = new Project(scratch());
  const { specs } = await project.runner.plan('train', project.at('train.csv'), project.placed(options));
  expect(specs[0].outOfScope?.assumed).toBe(share);
});

test('the unlabelled texts that stand for the traffic are not learnt from', async () => {
  const project = new Project(scratch());
  project.write({
    'pool.txt': range(90)
      .map((i) => `text ${i}\n`)
      .join(''),
  });
  const options = project.placed({ unlabelled: 'pool.txt', targetAccuracy: 90 });
  const [{ outOfScope, final }] = (await project.runner.plan('train', project.at('train.csv'), options)).specs;
  const traffic = await project.store.getJson<Example[]>(outOfScope!.traffic!);
  const learnt = await project.store.getJson<string[]>(final!.unlabelled!);
  expect([traffic.length, learnt.length]).toEqual([30, 60]);
  expect(traffic.filter(({ text }) => learnt.includes(text))).toEqual([]);
});
