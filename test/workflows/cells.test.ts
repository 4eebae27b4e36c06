import { describe, expect, test } from '@jest/globals';
import { evaluateModel, readDataset, type Example, type Options } from '../../src/api/index.js';
import type { Rule } from '../../src/augmenters/spec.js';
import type { StepContext } from '../../src/base/step.js';
import { unpackModel } from '../../src/models/packed-model.js';
import { DEFAULTS } from '../../src/runs/planning/efforts.js';
import { DATA } from '../support/data.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const CLASSES = { dev: 'dev.csv', test: 'test.csv' };
const ENTITIES = { dev: 'dev.conll', test: 'test.conll' };
const NAMES: Options = { model: ['svm'], augmenter: ['label-names'] };

async function handedOver({ store }: Project, run: string) {
  const { models } = (await store.getRef<{ models: string[] }>(`outcomes/${run}`))!;
  return unpackModel(await store.get(models[0]));
}

test('both recipes are compared with the controls, on one generator that never sees an e-mail address', async () => {
  const project = new Project(scratch());
  project.write({ 'train.csv': `${DATA['train.csv']}write to zq.wombat@post.test,track_parcel\n` });
  const options: Options = {
    ...CLASSES,
    model: ['svm', 'embedding'],
    augmenter: ['distillation', 'lambada-paper'],
    perClass: 3,
  };
  const { results } = await project.compare('train.csv', options);
  expect(results.map(({ model, augmenter }) => `${model} ${augmenter}`)).toEqual(
    ['svm', 'embedding'].flatMap((model) =>
      ['none', 'distillation', 'lambada-paper', 'label-names'].map((name) => `${model} ${name}`),
    ),
  );
  const tunings = project.runner.computed('fineTune');
  expect(tunings).toHaveLength(1);
  const taught = JSON.stringify(await project.store.getJson(tunings[0].inputs.lines as string));
  expect(taught).toContain('@example.com');
  expect(taught).not.toContain('wombat');
});

test('augment with --shots writes the drawn rows and the new ones', async () => {
  const project = new Project(scratch());
  await project.augment('train.csv', { shots: [2], augmenter: ['label-names'], output: 'few.csv' });
  expect(await project.json('check', 'few.csv')).toMatchObject({ examples: 9, labels: 3 });
});

test('augment adds tagged sentences to a CoNLL file', async () => {
  const project = new Project(scratch());
  const { written } = await project.augment('train.conll', { augmenter: ['mr'], copies: 2, output: 'more.conll' });
  expect(written).toBeGreaterThan(6);
  expect(project.read('more.conll').startsWith(DATA['train.conll'])).toBe(true);
  expect((await readDataset(project.at('more.conll'))).examples).toHaveLength(6 + written);
});

test("with no test rows a run cross-validates, scores only real rows, and keeps no fold's model", async () => {
  const project = new Project(scratch());
  await project.augment('train.csv', { augmenter: ['eda'] });
  const report = await project.compare('train.augmented.csv', NAMES);
  expect(report).toMatchObject({ scoredOn: 'cross-validation', rows: 12 });
  const kept = [];
  for (const { inputs, result } of project.runner.computed('train')) {
    if (await project.store.find(result.saved as string))
      kept.push((await project.store.getJson<Example[]>(inputs.train as string)).length);
  }
  expect(kept).toEqual([12]);
  expect(await handedOver(project, report.run)).toMatchObject({ model: { name: 'svm' }, rows: 12 });
});

test('--tune takes the setting that is best on dev, scores only that on test, and keeps only its model', async () => {
  const project = new Project(scratch());
  const { runner, store } = project;
  // A model is its rule here, and only one rule finds the mentions.
  const fakes: Record<string, (inputs: never, context: StepContext) => Promise<object>> = {
    train: async ({ rule }: { rule?: Rule }) => ({ saved: await store.putJson(rule ?? {}) }),
    infer: async ({ saved }: { saved: string }) => ({ outputs: await store.putJson([await store.getJson(saved)]) }),
    calibrate: async () => ({ fitted: await store.putJson({}) }),
    measureTrust: async () => ({ trust: await store.putJson({}) }),
    async predict({ logits, texts }: { logits: { outputs: string[] }; texts: string }) {
      const [{ p, copies }] = await store.getJson<Rule[]>(logits.outputs[0]);
      const rows = await store.getJson<Example[]>(texts);
      return {
        predictions: await store.putJson(rows.map(({ spans }) => ({ spans: p === 0.5 && copies === 2 ? spans : [] }))),
      };
    },
  };
  runner.intercept = (step) =>
    fakes[step.name] ? { ...step, code: () => Promise.resolve(fakes[step.name] as never) } : step;
  const options: Options = { ...ENTITIES, model: ['bert-crf'], augmenter: ['all'], tune: true };
  const { results } = await project.compare('train.conll', options);
  expect(results[1]).toMatchObject({ settings: [{ p: 0.5, copies: 2 }], f1: { mean: 100 } });

  const [{ samples }] = (await runner.plan('run', project.at('train.conll'), project.placed(options))).specs;
  const readings = (texts?: string) => runner.computed('infer').filter(({ inputs }) => inputs.texts === texts).length;
  expect([readings(samples[0].dev), readings(samples[0].test)]).toEqual([13, 2]);
  const models = await Promise.all(runner.computed('train').map(({ result }) => store.find(result.saved as string)));
  expect(models.filter(Boolean)).toHaveLength(2);
});

describe('--effort best', () => {
  test('on classes compares all its models, and a blend trains each member once and is the final model', async () => {
    const project = new Project(scratch());
    const { run, results, best, student } = await project.compare('train.csv', {
      ...CLASSES,
      effort: 'best',
      perClass: 3,
    });
    const { models, teacher } = DEFAULTS.classification.best;
    expect([...new Set(results.map(({ model }) => model))]).toEqual(models);
    const taught = results.filter(({ augmenter }) => augmenter === 'distillation').map(({ model }) => model);
    expect(taught).toEqual(models.filter((model) => model !== teacher));
    const trainings = project.runner.computed('train').map(({ inputs }) => JSON.stringify(inputs));
    expect(new Set(trainings).size).toBe(trainings.length);
    const { model, saved } = await handedOver(project, run);
    expect([best.model, model.name, saved.length]).toEqual([teacher, teacher, model.members!.length]);

    expect(student).toMatchObject({ model: 'blend', augmenter: 'distillation' });
    expect(student!.weight!.megabytes).toBeLessThan(best.weight!.megabytes);
    const { score } = await evaluateModel(run, project.at('test.csv'), {
      student: true,
      settings: project.runner.own.settings,
    });
    expect(score).toEqual(student!.score);
  });

  test('on entities compares lambada with the rules too', async () => {
    const project = new Project(scratch());
    const { results } = await project.compare('train.conll', { ...ENTITIES, effort: 'best', model: ['bert-crf'] });
    expect(results).toMatchObject([
      { augmenter: 'none' },
      { augmenter: 'all' },
      { augmenter: 'lambada', overControl: {} },
    ]);
    expect(results[2].added).toBeGreaterThan(0);
  });
});
