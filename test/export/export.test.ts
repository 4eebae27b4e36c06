import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { evaluateModel, exportModel } from '../../src/api/index.js';
import { sum } from '../../src/base/collections.js';
import { UNTRACKED, type Job } from '../../src/base/job.js';
import { Random } from '../../src/base/random.js';
import { loadModel } from '../../src/client/models.js';
import type { Prediction } from '../../src/data/example.js';
import type { TaskName } from '../../src/data/tasks/task.js';
import { spacedTokens } from '../../src/data/tokens.js';
import { exportTo } from '../../src/export/export.js';
import { fromFolder } from '../../src/export/open.js';
import { readDataset } from '../../src/formats/dataset.js';
import { MODELS } from '../../src/models/index.js';
import { codeOf, type ModelSource } from '../../src/models/load.js';
import { Pretrained } from '../../src/models/pretrained.js';
import { membersOf, type ModelName, type ModelSpec } from '../../src/models/spec.js';
import { releasing } from '../../src/nn/program.js';
import { loadTensors, saveTensors } from '../../src/nn/safetensors.js';
import type { Origin } from '../../src/runs/stored-model.js';
import { FILES } from '../support/data.js';
import { pretrained } from '../support/models.js';
import { Project } from '../support/project.js';
import { exportPython } from '../support/python.js';
import { markedRow } from '../support/rows.js';
import { scratchFolders } from '../support/scratch.js';
import { expectScriptsAgree, runScript, SCRIPTS } from '../support/scripts.js';
import { tinyBert, writeCheckpoint } from '../support/tiny.js';

const scratch = scratchFolders();
const project = new Project(scratch());
const { settings } = project.runner.own;
const { 'tokenizer.json': sketch, ...files } = tinyBert('export');
const { vocab } = (JSON.parse(sketch as string) as { model: { vocab: Record<string, number> } }).model;
const vocabulary = Object.keys(vocab).sort((a, b) => vocab[a] - vocab[b]);
/** Python's tokenizers wants a whole definition, which the export makes from a vocabulary. */
const BERT = writeCheckpoint(scratch(), { ...files, 'vocab.txt': vocabulary.join('\n') });

const TEXTS = [
  'where is my order',
  '  I want a refund, please!  ',
  "we fly to New York on Monday, don't we? It's 1,5 or 2.50 €",
  '🙂 take the bus to Bonn 👍🏽 [SEP] <s>',
  'Zürich ΟΔΟΣ 東京に行く ﬁne 𝐁𝐨𝐧𝐧',
  'c++ :( ok👎 ❤️ 🇩🇪 👩‍💻 1️⃣ ✓  to Bonn😀',
  "😀 9lb of 𝐚pies to Den Haag, 7lb or 😀 #12 x3 for Jo's: zoë@example.co.uk.",
  '',
  ' \t',
  'we drive to Bern on Sunday and track my parcel . '.repeat(40),
];

const on = (name: ModelName, encoder = BERT): ModelSpec => ({
  name,
  encoder: { name: encoder, revision: '', whole: true, symbolNames: true },
});

/** What gives a tagger every part of a ruler. */
const RULED = {
  rows: [
    ...['[5](amount)[kg](unit)', 'x[2](amount)', '[taco](dish)s', 'un[baked](dish)', "[Ann](dish)'s"],
    ...['ann', 'bo', 'cy', 'di'].map((name) => `[${name}@example.com](email)`),
  ].map((line) => markedRow(line, 'marked')),
  regexes: [
    { type: 'amount', text: String.raw`(?<=😀 )#?\d+(lb)?(?!,)|x3` },
    { type: 'dish', text: String.raw`\w+pies|jo's` },
  ],
  names: [{ type: 'city', text: 'Den Haag' }],
};

const STEPS = 50;

/** A training that ends after a few steps, as the scripts need weights of any kind. It is stopped, and resumed at its end. */
async function briefly(train: (job: Job) => Promise<Uint8Array>): Promise<Uint8Array> {
  let steps = 0;
  let ending: Uint8Array | undefined;
  const checkpoint: Job['checkpoint'] = async (save) => {
    if (++steps < STEPS) return;
    ending = saveTensors(loadTensors(await save()).tensors, new Array(10_000).fill(0));
    throw new Error('stopped');
  };
  return train({ ...UNTRACKED, checkpoint }).catch((error: Error) =>
    ending ? train({ ...UNTRACKED, restore: () => Promise.resolve(ending) }) : Promise.reject(error),
  );
}

/** Trains a model with no run, and exports it. */
async function exported(task: TaskName, model: ModelSpec, more: Partial<ModelSource> = {}): Promise<string> {
  const locate = ({ name }: { name: string }) => Promise.resolve(name);
  const rows = (await readDataset(project.at(FILES[task].train), { task })).examples;
  for (const { spans = [] } of rows) if (spans.length > 0) spans[0].role = 'first';
  if (rows[0].spans) rows.push(...RULED.rows);
  const saved: Uint8Array[] = [];
  for (const member of membersOf(model)) {
    const data = { ...RULED, task, rows, added: () => [], seed: saved.length };
    const code = await codeOf(member);
    saved.push(await briefly((job) => code.train(member, data, new Pretrained(locate), job)));
  }
  const best = { model: model.name, augmenter: 'none' as const };
  const findings = { task, best, results: [], verdict: 'no clear difference' as const, rows: 0, overlap: 0 };
  const origin: Origin = { run: '0', version: '0', findings: { ...findings, notEvaluated: [] } };
  const folder = join(scratch(), 'model');
  await exportTo({ task, model, augmenter: 'none', rows: rows.length, saved, locate, origin, ...more }, folder);
  return folder;
}

beforeAll(() => void exportPython());

describe('predict.py and predict.mjs answer as Tenfold does', () => {
  const entries = Object.entries(MODELS).filter(([, entry]) => !entry.members);
  test.each(entries.flatMap(([name, { tasks }]) => tasks.map((task) => [name as ModelName, task] as const)))(
    '%s for %s',
    async (name, task) => {
      const model = 'encoder' in MODELS[name].options ? on(name) : { name };
      expect(await expectScriptsAgree(await exported(task, model), TEXTS)).toHaveLength(TEXTS.length);
    },
  );

  test("a blend, under the model's own rules or under a threshold", async () => {
    const members = [
      on('prototype'),
      on('prototype', resolve('test/fixtures/checkpoints/dense-bert')),
      { name: 'svm' as const },
    ];
    const calibration = { label: { slope: 0.6, threshold: 0.4 }, closeness: 0.9 };
    const model = { name: 'blend' as const, members: members.map((member, i) => ({ ...member, weight: 1 + i })) };
    const folder = await exported('classification', model, {
      calibration,
      trainedOn: ['private-hash'],
      privatelyTrainedOn: ['private-hash'],
      trainingRows: [{ text: 'a private-hash', label: 'refund' }],
    });
    const texts = ['where is my parcel', ...TEXTS];
    const answered = async (threshold?: number) =>
      (await expectScriptsAgree(folder, texts, threshold)).filter(({ label }) => label).length;
    const own = await answered();
    expect(own).toBeGreaterThan(0);
    expect(await answered(0)).toBeGreaterThan(own);
    expect(readFileSync(join(folder, 'tenfold.json'), 'utf8')).not.toContain('private-hash');
  });

  test('several labels, which a low threshold adds to', async () => {
    const calibration = { labels: { slope: 0.7, slopeBelow: 0.4, intercept: -0.5 } };
    const folder = await exported('multi-label', { name: 'svm' }, { calibration });
    const given = async (threshold?: number) => (await expectScriptsAgree(folder, TEXTS, threshold))[0].labels!.length;
    expect(await given(0.001)).toBeGreaterThan(await given());
  });

  test('a joint blend, with roles and the values of synonyms', async () => {
    const model = { name: 'blend-crf' as const, members: [on('prototype-crf'), { name: 'svm' as const }] };
    const { examples } = await readDataset(project.at(FILES.joint.train), { task: 'joint' });
    const synonyms = examples.flatMap(({ text, spans = [] }) =>
      spans.map(({ start, end }): [string, string] => [text.slice(start, end).toLowerCase(), 'a value']),
    );
    synonyms.push(['bonn\ncity', 'a value of its type']);
    const texts = examples.map(({ text }) => text);
    const folder = await exported('joint', model, { synonyms });
    for (const name of ['tenfold.json', 'trained.safetensors', 'trained-2.safetensors', 'README.md'])
      expect(readFileSync(join(folder, name), 'latin1')).not.toMatch(/bonn|monday|money/i);
    const predictions = await expectScriptsAgree(folder, [...texts, ...TEXTS]);
    const spans = predictions.flatMap((prediction) => prediction.spans);
    expect(spans).toContainEqual(expect.objectContaining({ value: 'a value' }));
    expect(spans).toContainEqual(expect.objectContaining({ text: 'Bonn', value: 'a value of its type' }));
    expect(spans).toContainEqual(expect.objectContaining({ role: expect.any(String) }));
  });

  test('a blend of taggers, on byte-level BPE and on word vectors', async () => {
    const roberta = await pretrained('FacebookAI/roberta-base', 'encoder');
    const tokenizer = readFileSync(join(roberta, 'tokenizer.json'));
    const encoder = writeCheckpoint(scratch(), { ...tinyBert('bpe', 50_265), 'tokenizer.json': tokenizer });
    const random = new Random('vectors');
    const vectors = join(scratch(), 'glove.txt');
    const words = 'we to on bonn Bern monday sunday'.split(' ');
    writeFileSync(vectors, words.map((word) => `${word} ${random.normal()} ${random.normal()}\n`).join(''));
    const members = [
      on('bert-crf', encoder),
      { name: 'bilstm-crf' as const, vectors: { name: vectors, revision: '' } },
    ];
    const calibration = { spans: { slope: 0.5, intercept: -1, threshold: 0.2 } };
    const folder = await exported('ner', { name: 'blend', members }, { calibration });
    const predictions = await expectScriptsAgree(folder, TEXTS);
    expect(predictions.flatMap(({ spans }) => spans).length).toBeGreaterThan(3);

    const text = 'we fly to Bonn U.S.';
    const [ours] = await releasing(await loadModel(folder), (model): Promise<Prediction[]> =>
      model.predict([{ text, tokens: spacedTokens(text) }]),
    );
    const places = ({ spans }: Prediction) => spans!.map(({ start, end, type }) => ({ start, end, type }));
    for (const script of SCRIPTS)
      expect(places((await runScript(folder, script, [], '--words', text))[0])).toEqual(places(ours));
  });
});

test('an export holds each weight once and scores as its run did, and int8 is small and states its cost', async () => {
  const encoder = await pretrained('sentence-transformers/all-MiniLM-L6-v2', 'encoder');
  // A test row that is a training row too counts in no figure.
  project.write({
    'overlapping.csv': `${project.read('test.csv').trimEnd()}\n${project.read('train.csv').split('\n')[1]}\n`,
  });
  const options = { test: 'overlapping.csv', model: ['embedding' as const], augmenter: ['none' as const], encoder };
  const { run, results } = await project.compare('train.csv', options);
  const whole = project.at('float32');
  const narrow = project.at('int8');
  await exportModel(run, whole, { settings });
  await exportModel(run, narrow, { settings, precision: 'int8' });
  const sizeOf = (folder: string) =>
    sum(readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name as string)).size));
  expect(sizeOf(whole)).toBeLessThan(1.1 * statSync(join(encoder, 'model.safetensors')).size);
  expect(sizeOf(narrow)).toBeLessThan(0.3 * sizeOf(whole));

  const before = await evaluateModel(whole, project.at('test.csv'));
  const after = await evaluateModel(narrow, project.at('test.csv'));
  expect(before.accuracy).toBe(results[0].accuracy.mean);
  expect(project.read('int8/README.md')).toContain(
    `changes the answer for 0 of 6 test rows. On those its accuracy is ${after.accuracy.toFixed(1)}, where that of the whole model is ${before.accuracy.toFixed(1)}.`,
  );
  await expectScriptsAgree(narrow, TEXTS);

  appendFileSync(join(narrow, 'encoder/model.safetensors'), ' ');
  for (const script of SCRIPTS) await expect(runScript(narrow, script, [], 'hello')).rejects.toThrow('is damaged');
});

test('a small export has one encoder with its own calibration, stores nothing, and runs in both scripts', async () => {
  const { run } = await project.train('train.csv', { targetAccuracy: 80 });
  const stored = await project.store.list('steps');
  const notes: string[] = [];
  const folder = project.at('small');
  await exportModel(run, project.at('whole'), { settings });
  await exportModel(run, folder, { settings, small: true }, { note: (message) => notes.push(message) });
  const [whole, small] = await Promise.all([project.at('whole'), folder].map(fromFolder));
  expect([whole, small].map(({ model }) => model.members!.length)).toEqual([2, 1]);
  expect(small.calibration!.target).toBe(80);
  expect(small.calibration).not.toEqual(whole.calibration);
  expect(notes).toEqual([expect.stringMatching(/On 12 held-out rows, that encoder's accuracy is \d/)]);
  expect(await project.store.list('steps')).toEqual(stored);
  await expectScriptsAgree(folder, TEXTS);
});

test("an export never writes over a project's own package.json", async () => {
  const { run } = await project.train('train.csv', { model: ['svm'] });
  project.write({ 'package.json': '{}' });
  await expect(exportModel(run, project.path, { settings, force: true })).rejects.toThrow('a folder of its own');
  for (const force of [false, true]) await exportModel(run, project.at('twice'), { settings, force });
});

test('int8 keeps what the adapters learnt', async () => {
  const { run } = await project.compare('train.conll', {
    test: 'test.conll',
    model: ['bert-crf'],
    augmenter: ['none'],
  });
  const probabilities = async (precision: 'float32' | 'int8') => {
    const folder = project.at(`tagger-${precision}`);
    await exportModel(run, folder, { settings, precision });
    const [{ spans }] = await runScript(folder, 'predict.mjs', ['we fly to Bonn on Monday']);
    return spans!.map(({ probability }) => probability!);
  };
  const whole = await probabilities('float32');
  expect(whole).toHaveLength(2);
  expect(await probabilities('int8')).toEqual(whole.map((each) => expect.closeTo(each, 2)));
});

test('importing the library loads neither Temporal nor the AWS SDK', () => {
  const program = `
    import { createRequire } from 'node:module';
    await import(${JSON.stringify(resolve('dist/api/index.js'))});
    console.log(Object.keys(createRequire(import.meta.url).cache).join('\\n'));`;
  // Both are CommonJS, as is the parser of YAML.
  const loaded = execFileSync(process.execPath, ['--input-type=module', '-e', program], { encoding: 'utf8' });
  expect(loaded).toContain('node_modules/yaml/');
  expect(loaded).not.toMatch(/@temporalio|@aws-sdk/);
});
