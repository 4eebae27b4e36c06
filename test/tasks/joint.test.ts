import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { evaluateModel, loadModel } from '../../src/client/models.js';
import { USER, type Example, type Prediction, type Span } from '../../src/data/example.js';
import { withValues } from '../../src/data/glossary.js';
import { TASKS } from '../../src/data/tasks/index.js';
import { estimateOf } from '../../src/evaluation/estimate.js';
import { readDataset } from '../../src/formats/dataset.js';
import { blendOutputs } from '../../src/inference/outputs.js';
import { floats } from '../../src/nn/values.js';
import { decide, type Contender } from '../../src/registry/comparison.js';
import type { Options } from '../../src/runs/options/index.js';
import { Project } from '../support/project.js';
import { markedRow } from '../support/rows.js';
import { scratchFolders } from '../support/scratch.js';

const city = (name: string, role: string) => `[${name}]{"entity": "city", "role": "${role}"}`;
const block = (title: string, lines: string[]) =>
  `- ${title}\n  examples: |\n${lines.map((line) => `    - ${line}\n`).join('')}`;
const NLU = [
  'version: "3.1"\nnlu:\n',
  block('intent: travel', [
    ...['Bonn', 'Oslo', 'Rome'].map((name) => `we fly to ${city(name, 'to')}`),
    ...['Bonn', 'Oslo', 'Rome'].map((name) => `the bus leaves ${city(name, 'from')}`),
  ]),
  block('intent: refund', ['I want my money back', 'please refund me', 'refund me on [Monday](day)']),
  block('synonym: Roma', ['rome']),
  block('lookup: city', ['Bern']),
  block('regex: day', [String.raw`\d{4}-\d\d-\d\d`, String.raw`(a)\1`]),
].join('');

const scratch = scratchFolders();

test("a mention's value holds for its own type alone, and a synonym's for every type", async () => {
  const project = new Project(scratch());
  const lines = ['to [WA](state:Washington)', 'on [WA](channel:whatsapp)', 'in [WA](shop)'];
  project.write({ 'nlu.yml': `nlu:\n${block('intent: send', lines)}${block('synonym: Oregon', ['OR'])}` });
  const { synonyms } = await readDataset(project.at('nlu.yml'), { task: 'ner' });
  const valuesOf = (text: string) =>
    withValues(
      { text, spans: ['state', 'channel', 'shop'].map((type): Span => ({ start: 0, end: 2, type })) },
      synonyms,
    ).spans.map(({ value }) => value);
  expect(valuesOf('wa')).toEqual(['Washington', 'whatsapp', undefined]);
  expect(valuesOf('or')).toEqual(['Oregon', 'Oregon', 'Oregon']);
});

describe('a Rasa file', () => {
  let project: Project;
  let run: string;
  beforeAll(async () => {
    project = new Project(scratch());
    project.write({ 'nlu.yml': NLU, 'intents.csv': 'text,label\nthey fly to Oslo,travel\ngive me my money,refund\n' });
    const options: Options = { dev: 'intents.csv', test: 'test.yml', augmenter: ['none'] };
    project.write({ 'test.yml': `nlu:\n${block('intent: travel', ['we fly to [Bern](city) [late](time)'])}` });
    ({ run } = await project.compare('nlu.yml', options));
  });

  test('gives one model for the intent and the entities, with their roles and values', async () => {
    const model = await loadModel(run, { settings: project.runner.own.settings });
    if (model.task !== 'joint') throw new Error(model.task);
    const texts = ['we fly to Rome', ' the bus leaves Oslo', '', 'refund me on 2031-05-06'];
    const [going, leaving, blank, dated] = await model.predict(texts);
    await model.release();
    expect(going).toMatchObject({
      label: 'travel',
      spans: [{ text: 'Rome', type: 'city', role: 'to', value: 'Roma' }],
    });
    expect(leaving.spans).toMatchObject([{ start: 16, text: 'Oslo', role: 'from' }]);
    expect(dated.spans).toMatchObject([{ text: '2031-05-06', type: 'day' }]);
    expect(blank).toMatchObject({ label: null, spans: [] });
    expect(TASKS.joint.show(going.text, going).slice(2)).toEqual([
      'we fly to Rome',
      'we fly to [Rome]{"entity":"city","role":"to","value":"Roma"}',
    ]);
  });

  test('is evaluated on what a file has', async () => {
    const evaluated = (file: string) => evaluateModel(run, project.at(file), { settings: project.runner.own.settings });
    const intents = await evaluated('intents.csv');
    expect([intents.accuracy, intents.spanF1, intents.mistakes]).toEqual([100, undefined, []]);
    const both = await evaluated('test.yml');
    expect(both.unknownLabels).toEqual(['time']);
    expect(both.byType!.map(({ label }) => label)).toContain('time');
  });

  test('gets names from its lookup table by the rules, which keep intents and roles', async () => {
    const { path } = await project.augment('nlu.yml', { augmenter: ['mr'], p: 1, copies: 3 });
    expect(readFileSync(path, 'utf8')).toContain(`the bus leaves ${city('Bern', 'from')}`);
    const added = (await readDataset(path)).examples.filter(({ origin }) => origin !== USER);
    expect(new Set(added.map(({ label }) => label))).toEqual(new Set(['travel']));
  });

  test.each<[Options, string]>([
    [{}, 'joint'],
    [{ model: ['svm'] }, 'classification'],
    [{ augmenter: ['eda'] }, 'classification'],
    [{ perClass: 5 }, 'classification'],
    [{ task: 'ner' }, 'ner'],
  ])('with %j is for %s', async (options, task) => {
    expect((await project.runner.plan('run', project.at('nlu.yml'), options)).specs[0].task).toBe(task);
  });

  test('is refused a model that does not suit the task that was named', async () => {
    const planning = project.runner.plan('run', project.at('nlu.yml'), { task: 'joint', model: ['svm'] });
    await expect(planning).rejects.toThrow('--model svm is not for intents with entities');
  });
});

test('the headline counts a row as right only if its intent and its entities are', () => {
  const rows = ['to [Bonn](city)', 'to [Oslo](city)', 'to Rome', 'go'].map((line) => markedRow(line, 'travel'));
  const predicted = [rows[0].spans, [], rows[0].spans, []].map((spans) => ({ label: 'travel', spans }));
  expect(TASKS.joint.score(rows, predicted)).toMatchObject({ accuracy: 100, exactMatch: 50 });
  expect(estimateOf('joint', { gold: rows, predicted }).mean).toBe(50);
});

test('a blend weighs each score over the members that have it', () => {
  const vocabulary = { labels: ['a'], tags: ['O'] };
  const both = { ...vocabulary, scores: { logits: floats([4], [1, 1]), emissions: floats([2], [1, 1]) } };
  const labelAlone = { ...vocabulary, scores: { logits: floats([8], [1, 1]) } };
  const members = [3, 1].map((weight) => ({ name: 'svm' as const, weight }));
  const { logits, emissions } = blendOutputs({ members }, [both, labelAlone]).scores;
  expect([...logits!.data, ...emissions!.data]).toEqual([5, 2]);
});

test('a version that is worse on entities alone does not take the alias', async () => {
  const spans = [{ start: 0, end: 1, type: 'number' }];
  const heldOut = range(40).map((i): Example => ({ id: `${i}`, text: `${i} x`, origin: USER, label: 'a', spans }));
  const contender = (answer: Prediction): Contender => ({
    taught: new Map(['a', 'number'].map((name) => [name, 10])),
    heldOut,
    saw: () => false,
    predict: (rows) => Promise.resolve(rows.map(() => answer)),
  });
  expect(await decide('joint', contender({ label: 'a', spans: [] }), contender({ label: 'a', spans }))).toEqual({
    reason: 'worse',
    contest: { rows: 40, challenger: 0, holder: 100 },
  });
});
