import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { range, sum } from '../../src/base/collections.js';
import { SENTENCE_ENCODER } from '../../src/base/pretrained.js';
import { Random } from '../../src/base/random.js';
import { labelsIn, type Labelled } from '../../src/data/example.js';
import { softmaxRows } from '../../src/inference/decoders.js';
import { blendOf } from '../../src/inference/outputs.js';
import { TfIdf } from '../../src/inference/tf-idf.js';
import { fitLogistic } from '../../src/models/embedding/embedding.js';
import { labelHead } from '../../src/models/heads/label.js';
import { MODELS } from '../../src/models/index.js';
import type { Model } from '../../src/models/model.js';
import { rateFactor, trainingScale } from '../../src/models/prototype/pace.js';
import type { ModelName } from '../../src/models/spec.js';
import { batchesFor } from '../../src/models/train-network.js';
import { loadTensors } from '../../src/nn/safetensors.js';
import { floats, rowOf, zeros, type Floats } from '../../src/nn/values.js';
import { classify, pretrained, Trainer } from '../support/models.js';
import { expectClose, noise } from '../support/numbers.js';
import { labelled } from '../support/rows.js';
import { scratchFolders } from '../support/scratch.js';
import { tinyBert, writeCheckpoint } from '../support/tiny.js';

const ROWS = labelled([
  ['positive', ['what a lovely film', 'I loved it', 'wonderful acting']],
  ['negative', ['a terrible film', 'I hated it', 'awful acting']],
  ['__proto__', ['when does it start', 'where is the cinema']],
]);

let trainer: Trainer;
beforeAll(async () => void (trainer = new Trainer(await pretrained(SENTENCE_ENCODER, 'encoder'))));
afterAll(() => trainer.pretrained.release());

/** These learn their words from nothing, and `static` would first read a whole real vocabulary. */
const ON_TINY: ModelName[] = ['lstm', 'static'];
const tiny = new Trainer(writeCheckpoint(scratchFolders()(), tinyBert()));

const CLASSIFIERS = (Object.keys(MODELS) as ModelName[]).filter(
  (name) => !MODELS[name].members && MODELS[name].tasks.includes('classification'),
);

test.each(CLASSIFIERS)('%s keys probabilities by label, and follows weights either way', async (name) => {
  const disputed = (text: string, favoured: string) =>
    ['positive', 'negative'].map((label) => ({
      ...{ id: text + label, origin: 'x', text, label },
      weight: label === favoured ? 2 : 0.1,
    }));
  const added = [...disputed('the popcorn', 'negative'), ...disputed('my seat', 'positive')];
  const model = await (ON_TINY.includes(name) ? tiny : trainer).fit(name, ROWS, { added: () => added });
  const texts = [
    'lovely and wonderful',
    'terrible and awful',
    'when is the cinema open',
    'the popcorn',
    'my seat',
    '🙂',
  ];
  const answers = await classify(model, texts);
  ['positive', 'negative', '__proto__', 'negative', 'positive'].forEach((label, i) =>
    expect(answers[i].get(label)).toBeGreaterThan(0.5),
  );
  for (const answer of answers) expect(sum(answer.values())).toBeCloseTo(1, 4);
  await model.release();
});

test.each(['svm', 'embedding'] as const)('%s learns from a soft label, not only its likeliest class', async (name) => {
  const row = { id: 'x', origin: 'x', text: 'the popcorn', label: 'positive' };
  const negativeWith = async (soft?: Labelled['soft']) =>
    (await classify(await trainer.fit(name, ROWS, { added: () => [{ ...row, soft }] }), [row.text]))[0].get(
      'negative',
    )!;
  expect(await negativeWith()).toBeLessThan(0.2);
  expect(
    await negativeWith([
      ['positive', 0.51],
      ['negative', 0.49],
    ]),
  ).toBeGreaterThan(0.35);
});

test("the SVM is trained to the end: its primal objective's gradient is zero", async () => {
  const { tensors, info } = loadTensors<{ labels: string[]; terms: string[] }>(await trainer.train('svm', ROWS));
  const tfIdf = new TfIdf(info.terms, tensors.get('idf')!.data);
  info.labels.forEach((label, k) => {
    const weights = rowOf(tensors.get('weights')!, k);
    const pull = new Float32Array(weights.length);
    for (const row of ROWS) {
      const { columns, values } = tfIdf.features(row.text);
      const x = new Map([...Array.from(columns, (column, i) => [column, values[i]] as const), [weights.length - 1, 1]]);
      const sign = row.label === label ? 1 : -1;
      const slack = Math.max(0, 1 - sign * sum(Array.from(x, ([column, value]) => weights[column] * value)));
      for (const [column, value] of x) pull[column] += 4 * slack * sign * value;
    }
    expectClose(weights, pull, 0.1);
  });
});

test('logistic regression is trained to the end: its gradient is zero', async () => {
  const random = new Random('logistic');
  const vectors = noise([40, 5], random);
  const targets = zeros([40, 3]);
  for (const i of range(40)) rowOf(targets, i)[rowOf(vectors, i)[0] > 0 ? 0 : 1 + random.int(2)] = 1;
  const { weight, bias } = await fitLogistic(vectors, targets);
  const logit = (i: number, k: number) => bias.data[k] + sum(rowOf(vectors, i).map((x, j) => x * rowOf(weight, k)[j]));
  const logits = range(40).flatMap((i) => range(3).map((k) => logit(i, k)));
  const shares = softmaxRows(floats(logits, [40, 3]));
  const pull = (k: number, j: number) =>
    30 * sum(range(40).map((i) => (rowOf(targets, i)[k] - rowOf(shares, i)[k]) * rowOf(vectors, i)[j]));
  expectClose(
    weight.data,
    range(3).flatMap((k) => range(5).map((j) => pull(k, j))),
    0.2,
  );
  expect(weight.data[0]).toBeGreaterThan(2);
});

test('added rows change no step count, and soft ones leave the plain batches as they are', async () => {
  const duration = { batchLength: 16, epochs: 3, leastSteps: 1, mostSteps: 99 };
  const recipe = { name: 'test', ...duration, softBatches: 2, rate: 0, headRate: 0 };
  const encoder = await trainer.pretrained.transformer(trainer.spec('bert'));
  const network = { encoder, labels: labelsIn(ROWS), tags: [], parameters: new Map() };
  const stepsWith = (more: Labelled[]) =>
    batchesFor(network, recipe, { task: 'classification', rows: ROWS, added: () => more, seed: 1 });
  const added = range(200).map((i) => ({ id: `x${i}`, origin: 'x', text: 'more of it', label: 'positive' }));
  const soft: Labelled['soft'] = [
    ['positive', 8 / 9],
    ['negative', 1 / 9],
  ];
  const alone = stepsWith([]);
  const taught = stepsWith(added.map((row) => ({ ...row, soft })));
  expect([stepsWith(added).length, taught.length]).toEqual([alone.length, alone.length]);
  const [plain, ...others] = taught[2];
  expect([plain.items, others.length]).toEqual([alone[2][0].items, 2]);
  const [, negative, positive] = rowOf(labelHead.feeds(network, recipe, others[0]).targets as Floats, 0);
  expect(positive / negative).toBeCloseTo(2, 4);
});

test('an ensemble takes the mean of log probabilities', async () => {
  const fewer = ROWS.filter((_, i) => i % 2 === 0);
  const members = [await trainer.fit('embedding', ROWS), await trainer.fit('embedding', fewer)];
  const sharesOf = async (model: Model) => softmaxRows((await model.infer([{ text: 'a film' }])).scores.logits!);
  const a = await sharesOf(members[0]);
  const b = await sharesOf(members[1]);
  const both = await sharesOf(blendOf({}, members));
  const roots = a.data.map((share, k) => Math.sqrt(share * b.data[k]));
  expect(a.data).not.toEqual(b.data);
  expectClose(
    both.data,
    roots.map((root) => root / sum(roots)),
    1e-5,
  );
});

test('a catch-all class may have a name and no row, alone or beside classes with rows', async () => {
  const names = ['film', 'cinema', 'other'].map((label) => ({ id: label, origin: 'label-names', text: label, label }));
  const rows = labelled([
    ['film', ['a lovely film', 'a terrible film', 'the film was long']],
    ['cinema', ['where is the cinema', 'is the cinema open', 'the cinema is far']],
  ]);
  const alone = await tiny.fit('prototype', names);
  expect(alone.labels).toContain('other');
  const beside = await trainer.fit('prototype', [...rows, names[2]]);
  const answers = await classify(beside, ['what a lovely film', 'my car needs new tyres']);
  expect(answers.map(([[label]]) => label)).toEqual(['film', 'other']);
  await Promise.all([alone.release(), beside.release()]);
});

test('prototype gives a catch-all class the texts that are like none of its rows, and like no other class', async () => {
  const rows = labelled([
    ['parcel', ['where is my parcel', 'has my package shipped', 'track my delivery', 'my parcel is late']],
    ['refund', ['I want my money back', 'please refund me', 'can I get a refund', 'refund my payment']],
    ['login', ['I forgot my password', 'I cannot log in', 'reset my password', 'my login fails']],
    ['Other', ['tell me a joke', 'how tall is Everest', 'bake bread at home', 'who won the match']],
  ]);
  const strays = [
    'my cat is sneezing',
    'I want to learn the violin',
    'can I grow tomatoes indoors',
    'my knee hurts',
    'where is Peru',
  ];
  const model = await trainer.fit('prototype', rows);
  const answers = await classify(model, [...strays, 'my package has not come', 'give me a refund', 'wrong password']);
  const likeliest = answers.map((answer) => [...answer].sort((a, b) => b[1] - a[1])[0][0]);
  expect(likeliest).toEqual([...strays.map(() => 'Other'), 'parcel', 'refund', 'login']);
  await model.release();
});

test('fine-tuning pulls harder on few classes, on vectors that lie close, and where the encoder misplaces rows', () => {
  const onCircle = (...angles: number[]) =>
    floats(
      angles.flatMap((angle) => [Math.cos(angle), Math.sin(angle)]),
      [angles.length, 2],
    );
  const apart = onCircle(0, 0.1, 2, 2.1);
  expect(trainingScale(4, apart)).toBeLessThan(trainingScale(77, apart) / 2);
  expect(trainingScale(4, onCircle(0, 0.1, 0.5, 0.6))).toBeGreaterThan(2 * trainingScale(4, apart));
  const rows = labelled([
    ['a', ['one', 'two']],
    ['b', ['three', 'four']],
  ]);
  expect([rateFactor(rows, apart), rateFactor(rows, onCircle(0, 2, 0.1, 2.1))]).toEqual([1, 2]);
});
