// What every entry of the augmenter and model tables must do, for each of its tasks. A new entry is checked unasked.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Account } from '../../src/augmenters/account.js';
import type { Logits } from '../../src/augmenters/entry.js';
import { AUGMENTER_ENTRIES, augmenterFor } from '../../src/augmenters/index.js';
import { planGeneration } from '../../src/augmenters/lambada/steps.js';
import { additionsOf } from '../../src/augmenters/rules/draw.js';
import type { AugmenterName } from '../../src/augmenters/spec.js';
import { loadList, loadLogits, loadShards } from '../../src/augmenters/stored-rows.js';
import { editRows, write } from '../../src/augmenters/writers/steps.js';
import { range, sum } from '../../src/base/collections.js';
import { PRETRAINED, type ModelRef } from '../../src/base/pretrained.js';
import { exportModel, loadModel } from '../../src/client/models.js';
import { namesIn, USER, type Example, type Prediction } from '../../src/data/example.js';
import { TASKS } from '../../src/data/tasks/index.js';
import type { TaskName } from '../../src/data/tasks/task.js';
import { textHash } from '../../src/data/text-hash.js';
import { headlineScore } from '../../src/evaluation/scores.js';
import { MODELS } from '../../src/models/index.js';
import type { ModelName } from '../../src/models/spec.js';
import { loadTensors } from '../../src/nn/safetensors.js';
import { rowOf, type Floats } from '../../src/nn/values.js';
import { augment } from '../../src/pipelines/augment.js';
import type { RunSpec } from '../../src/pipelines/spec.js';
import * as core from '../../src/pipelines/steps/core.js';
import type { Options } from '../../src/runs/options/index.js';
import { FILES } from '../support/data.js';
import { judging, mockEndpoint, paraphrasing } from '../support/endpoint.js';
import type { Project } from '../support/project.js';
import { tinyBert, writeCheckpoint } from '../support/tiny.js';

/** What a scenario was asked for, and what came of it. */
export interface Results {
  methods: Partial<Pick<RunSpec, 'models' | 'augmenters'>>;
  rows: string[];
  numbers: number[];
  /** Numbers that rounding moves far. */
  rough?: number[];
}

export type Scenario = (project: Project) => Promise<Results>;

/** A quick model of each task, for an augmenter that needs one. */
const LEARNERS: Record<TaskName, ModelName> = {
  classification: 'svm',
  'multi-label': 'svm',
  ner: 'bert-crf',
  joint: 'prototype-crf',
};
const PLAIN = { precision: 'float32' } as const;

const lineOf = (task: TaskName, { text, label, labels, spans }: Example) =>
  TASKS[task].show(text, { label, labels, spans }).join(' ').replace(' 0.000 ', ': ');

/** A row's mean changes no answer. So its gradient is only rounding, which Adam blows up. */
const centred = (scores: Floats) =>
  range(scores.shape[0]).flatMap((i) =>
    Array.from(rowOf(scores, i), (score) => score - sum(rowOf(scores, i)) / scores.shape[1]),
  );

/** Those of some options that an entry takes. */
const takenBy = ({ options }: { options: object }, given: Options): Options =>
  Object.fromEntries(Object.entries(given).filter(([key]) => key in options));

function assertSound(row: Example, own: Example[]): void {
  const known = new Set(own.flatMap(namesIn));
  assert.ok(row.text.trim() !== '' && row.origin !== USER, `A new row needs a text and an origin: ${row.id}`);
  assert.ok(
    namesIn(row).every((name) => known.has(name)),
    `${row.text} has a label that no training row has`,
  );
  // A label's name says nothing of entities.
  const parts = row.origin === 'label-names' ? (['label', 'labels'] as const) : (['label', 'labels', 'spans'] as const);
  for (const part of parts)
    assert.equal(row[part] === undefined, own[0][part] === undefined, `The ${part} of ${row.text}`);
  assert.ok(!own.some(({ text }) => text === row.text), `${row.text} is a copy of a training row`);
  row.spans?.forEach(({ start, end }, i, all) =>
    assert.ok(start >= (all[i - 1]?.end ?? 0) && start < end && end <= row.text.length, `${row.text} has a bad span`),
  );
}

const augmenterScenario =
  (name: AugmenterName, task: TaskName, more: Options = {}): Scenario =>
  async (project) => {
    const { runner, store } = project;
    const entry = augmenterFor(name, task);
    const { train, dev, test } = FILES[task];
    const own = takenBy(entry, {
      perClass: 3,
      unlabelled: 'texts.txt',
      ...(!more.generator && { generatorEpochs: 20 }),
    });
    const options: Options = { ...PLAIN, ...own, ...more, augmenter: [name] };
    const [spec] = (
      await runner.plan('run', project.at(train), project.placed({ ...options, dev, test, model: [LEARNERS[task]] }))
    ).specs;
    const [sample] = spec.samples;
    const at = { model: 0, augmenter: spec.augmenters.findIndex((each) => each.name === name) };
    const { augmentation, rule } = await augment(runner.stepsOn(spec, sample), at);
    const additions = { added: augmentation?.added, rule };

    const declared = new Set([...entry.steps, ...Object.values(core)].map((step) => step.name));
    const control = entry.control ? augmenterFor(entry.control, task).steps.map((step) => step.name) : [];
    for (const { step, inputs, result } of runner.calls) {
      assert.ok(
        declared.has(step.name) || control.includes(step.name),
        `The entry does not list its step ${step.name}`,
      );
      const passed = JSON.stringify([inputs, result]);
      assert.ok(![sample.dev!, sample.test!].some((id) => passed.includes(id)), `${step.name} sees held-out rows`);
      assert.doesNotMatch(passed, /parcel|refund|Bonn|city/, `${step.name} passes a text or a label through Temporal`);
    }

    const rows = await store.getJson<Example[]>(sample.train);
    const added = (await additionsOf(store, { ...additions, train: sample.train }, rows.length, sample.seed))(1);
    assert.equal(added.length > 0, name !== 'none', 'It adds no row');
    for (const row of added) assertSound(row, rows);
    if (augmentation) {
      const { length } = await store.getJson<Example[]>(augmentation.added);
      const account = await store.getJson<Account>(augmentation.account);
      assert.equal(account.added, length);
      for (const { generated, dropped, given, kept, taken } of account.classes ?? [])
        assert.equal(sum(Object.values(dropped)) + given + kept - taken, generated, 'A candidate is unaccounted for');
    }

    const lines = added.map((row) => lineOf(task, row));
    if (name !== 'none') {
      const { written } = await project.augment(train, {
        ...options,
        ...(entry.perModel?.({}) && { model: [LEARNERS[task]] }),
      });
      assert.ok(written > 0, 'augment writes no row');
      const made = runner.calls.at(-1)!.result.added as string;
      if (augmentation) assert.equal(made, augmentation.added, 'augment writes other rows than run measures');
      else lines.push(...(await store.getJson<Example[]>(made)).map((row) => lineOf(task, row)));
    }
    return { methods: { augmenters: [spec.augmenters[at.augmenter]] }, rows: lines, numbers: [] };
  };

const modelScenario =
  (name: ModelName, task: TaskName): Scenario =>
  async (project) => {
    const { runner, store } = project;
    const { train, dev, test } = FILES[task];
    const encoder = writeCheckpoint(join(project.path, 'encoder'), tinyBert('own'));
    const options: Options = {
      ...PLAIN,
      ...takenBy(MODELS[name], { encoder }),
      dev,
      test,
      model: [name],
      augmenter: ['none'],
    };
    const { run } = await project.compare(train, options);
    const [spec] = (await runner.plan('run', project.at(train), project.placed(options))).specs;
    const { inputs, result } = runner.computed('predict').at(-1)!;
    const scored = await store.getJson<Prediction[]>(result.predictions as string);

    const { settings } = runner.own;
    await exportModel(run, project.at('exported'), { settings });
    const model = await loadModel(project.at('exported'), { settings });
    const answersTo = async (blob: string) =>
      (await model.predict((await store.getJson<Example[]>(blob)).map(({ text }) => text))) as Prediction[];
    const plain = ({ label, labels, spans }: Prediction) => [
      label,
      labels,
      spans?.map(({ start, end, type }) => [start, end, type]),
    ];
    const [sample] = spec.samples;
    assert.deepEqual((await answersTo(sample.test!)).map(plain), scored.map(plain), 'The export answers otherwise');
    const fit = headlineScore(task, await store.getJson<Example[]>(sample.train), await answersTo(sample.train))!;
    assert.ok(fit > 70, `It scores only ${fit} on its own training rows`);
    const odd = await model.predict(['', '🙂', 'word '.repeat(300)]);
    assert.deepEqual([odd.length, await model.predict([])], [3, []]);
    await model.release();

    const { scores } = await loadLogits(store, inputs.logits as Logits);
    // A CRF's loss nears zero, and what is left of its gradient is rounding. The start of its training is exact.
    const losses = await loadList<number[]>(store, runner.computed('train')[0].result.losses as string | undefined);
    const numbers = scores.logits ? centred(scores.logits) : losses.slice(0, 8).map(([step, loss]) => step * loss);
    return {
      methods: { models: spec.models },
      rows: [],
      numbers,
      rough: scores.emissions && centred(scores.emissions),
    };
  };

const endpointScenario: Scenario = async (project) => {
  const endpoint = await mockEndpoint(paraphrasing);
  return augmenterScenario('lambada-paper', 'classification', { generator: endpoint.url })(project).finally(
    endpoint.close,
  );
};

const judgeScenario =
  (task: TaskName): Scenario =>
  async (project) => {
    const endpoint = await mockEndpoint(judging(() => ({ label: 'refund', labels: ['refund'], entities: [] })));
    return augmenterScenario('self-training', task, { judge: endpoint.url })(project).finally(endpoint.close);
  };

/** A tiny model's rows are not fit to keep, so this looks at the candidates. */
const writersScenario: Scenario = async (project) => {
  const { runner, store } = project;
  const [spec] = (await runner.plan('augment', project.at('train.csv'), PLAIN)).specs;
  const [{ train }] = spec.samples;
  const info = { title: '' };
  const { orders, wanted } = await runner.take(planGeneration, { train, oversampling: 1, perClass: 2 }, info);
  const generator = spec.augmenters[0].generator as ModelRef;
  const editor = await runner.own.models.pin(PRETRAINED.words.multilingual, 'encoder');
  const made = [
    await runner.take(write, { train, names: spec.names, orders, shard: 0, seed: 1, generator }, info),
    await runner.take(editRows, { train, wanted, editor, seed: 1 }, info),
  ];
  const candidates = await loadShards<Example>(
    store,
    made.map((each) => each.candidates),
  );
  return { methods: {}, rows: candidates.map(({ label, text }) => `${label}: ${text}`), numbers: [] };
};

const REPLIES = `Here they are.
## track_parcel
- has my order shipped yet
- track my late parcel
## refund
- refund me my money
- I want my money back
## log_in
- I cannot reset my password
## None of these
- the train is late
- we fly to Bonn
`;

/** A model that learns from pasted replies, and from their near misses when to give no answer. */
const repliesScenario: Scenario = async (project) => {
  const { runner, store } = project;
  writeFileSync(project.at('replies.md'), REPLIES);
  const options: Options = { generator: project.at('replies.md'), targetAccuracy: 80, model: ['prototype'] };
  await project.train('train.csv', { ...PLAIN, ...options, test: 'test.csv' });
  const added = await store.getJson<Example[]>(runner.computed('filterWritten')[0].result.added as string);
  const [{ result }] = runner.computed('placeAnchors');
  const { tensors } = loadTensors(await store.get(result.saved as string));
  const numbers = Array.from(tensors.values(), ({ data }) => sum(data.map(Math.abs)));
  return { methods: {}, rows: added.map((row) => lineOf('classification', row)), numbers };
};

/** The steps that no entry takes by default, and a model that learns from added rows. */
const coreScenario: Scenario = async (project) => {
  const { runner, store } = project;
  const { results, trust } = await project.compare('train.csv', {
    test: 'test.csv',
    dev: 'dev.csv',
    shots: [3],
    model: ['svm'],
    augmenter: ['eda'],
  });
  const [{ result: made }] = runner.computed('edaRows');
  const [first] = await store.getJson<Example[]>(made.added as string);
  const rejected = await store.putJson([textHash(first.text)]);
  const info = { title: '' };
  const { added } = await runner.take(
    core.applyReview,
    { added: made.added as string, account: made.account as string, rejected },
    info,
  );
  const [{ inputs, result }] = runner.computed('predict');
  const scoring = { train: added, rows: inputs.texts as string, predictions: result.predictions as string };
  const { f1 } = await runner.take(core.scoreF1, { task: 'classification', ...scoring }, info);
  const { fidelity, novelty, diversity } = results[1];
  const rows = (await store.getJson<Example[]>(added)).map(({ text }) => text);
  return { methods: {}, rows, numbers: [f1, fidelity!, novelty!, diversity!, trust!.calibrationError!] };
};

/** By titles such as `model svm, classification`. */
export const SCENARIOS = new Map<string, Scenario>([
  ...Object.entries(MODELS).flatMap(([name, { tasks }]) =>
    tasks.map((task) => [`model ${name}, ${task}`, modelScenario(name as ModelName, task)] as const),
  ),
  ...AUGMENTER_ENTRIES.flatMap(([name, { tasks }]) =>
    tasks.map((task) => [`augmenter ${name}, ${task}`, augmenterScenario(name as AugmenterName, task)] as const),
  ),
  ['an endpoint as the generator', endpointScenario],
  ['an endpoint as the judge of classes', judgeScenario('classification')],
  ['an endpoint as the judge of entities', judgeScenario('ner')],
  ['the writers of lambada', writersScenario],
  ['pasted replies with near misses', repliesScenario],
  ['the steps of the core', coreScenario],
]);
