import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { range, sum } from '../../src/base/collections.js';
import { UNTRACKED } from '../../src/base/job.js';
import { Random } from '../../src/base/random.js';
import type { Labelled } from '../../src/data/example.js';
import { fitLogistic } from '../../src/models/embedding/embedding.js';
import { tableVectors } from '../../src/models/encoders/word-vectors.js';
import { ensemble } from '../../src/models/ensemble/entry.js';
import { softmaxRows } from '../../src/models/heads/label.js';
import { TfIdf } from '../../src/models/svm/tf-idf.js';
import { loadTensors } from '../../src/nn/safetensors.js';
import { rowOf, zeros, type Floats } from '../../src/nn/values.js';
import { SENTENCE_ENCODER } from '../../src/spec/pretrained.js';
import type { Trained } from '../../src/spec/run-spec.js';
import { pretrained } from '../support/models.js';
import { expectClose, noise } from '../support/numbers.js';
import { labelled } from '../support/rows.js';

const ROWS = labelled([
  ['positive', ['what a lovely film', 'I loved it', 'wonderful acting']],
  ['negative', ['a terrible film', 'I hated it', 'awful acting']],
  ['__proto__', ['when does it start', 'where is the cinema']],
]);

let encoder: SentenceEncoder;
beforeAll(async () => void (encoder = SentenceEncoder.open(await pretrained(SENTENCE_ENCODER, 'encoder'))));
afterAll(() => encoder.release());

// So few rows are learnt sooner.
BERT_SCHEDULE.leastSteps = LSTM_SCHEDULE.leastSteps = 50;

const recurrent = () => bilstmNetwork(tableVectors(encoder.bert));
const CLASSIFIERS: Record<string, [(rows: Labelled[]) => Promise<Trained> | Trained, (saved: Uint8Array) => Trained]> =
  {
    svm: [(rows) => trainSvm(rows, UNTRACKED), loadSvm],
    embedding: [(rows) => trainEmbedding(rows, encoder, UNTRACKED), (saved) => loadEncoderClassifier(saved, encoder)],
    prototype: [
      (rows) => trainPrototype(rows, encoder, 1, UNTRACKED),
      (saved) => loadEncoderClassifier(saved, encoder),
    ],
    bert: [(rows) => trainBert(rows, encoder, 1, UNTRACKED), (saved) => loadEncoderClassifier(saved, encoder)],
    lstm: [(rows) => trainLstm(rows, recurrent(), 1, UNTRACKED), (saved) => loadLstm(saved, recurrent())],
  };

describe.each(Object.entries(CLASSIFIERS))('%s', (_, [train, load]) => {
  test('keys probabilities by label, follows weights, and is the same when loaded again', async () => {
    const disputed = ['positive', 'negative'].map((label, i) => ({
      id: label,
      origin: 'x',
      text: 'the popcorn',
      label,
      weight: [0.1, 2][i],
    }));
    const model = await train([...ROWS, ...disputed]);
    const texts = ['lovely and wonderful', 'terrible and awful', 'when is the cinema open', 'the popcorn', '🙂'];
    const answers = await classify(model, texts);
    ['positive', 'negative', '__proto__', 'negative'].forEach((label, i) =>
      expect(answers[i].get(label)).toBeGreaterThan(0.5),
    );
    for (const answer of answers) expect(sum(answer.values())).toBeCloseTo(1, 4);
    expect(await classify(load(model.save()), texts)).toEqual(answers);
  });
});

test.each(['svm', 'embedding'])('%s learns from a soft label, not only its likeliest class', async (name) => {
  const row = { id: 'x', origin: 'x', text: 'the popcorn', label: 'positive' };
  const negativeWith = async (soft?: Labelled['soft']) =>
    (await classify(await CLASSIFIERS[name][0]([...ROWS, { ...row, soft }]), [row.text]))[0].get('negative')!;
  expect(await negativeWith()).toBeLessThan(0.2);
  expect(
    await negativeWith([
      ['positive', 0.51],
      ['negative', 0.49],
    ]),
  ).toBeGreaterThan(0.35);
});

test("the SVM is trained to the end: its primal objective's gradient is zero", () => {
  const { tensors, info } = loadTensors<{ labels: string[]; terms: string[] }>(trainSvm(ROWS, UNTRACKED).save());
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
  const shares = softmaxRows(headScores(vectors, weight, bias));
  const pull = (k: number, j: number) =>
    30 * sum(range(40).map((i) => (rowOf(targets, i)[k] - rowOf(shares, i)[k]) * rowOf(vectors, i)[j]));
  expectClose(
    weight.data,
    range(3).flatMap((k) => range(5).map((j) => pull(k, j))),
    0.2,
  );
  expect(weight.data[0]).toBeGreaterThan(2);
});

test('added rows change no step count, and soft ones leave the plain batches as they are', () => {
  const schedule = { name: 'test', batchLength: 8, epochs: 3, leastSteps: 1, mostSteps: 99, softBatches: 2 };
  const labels = ['__proto__', 'negative', 'positive'];
  const courseOf = (rows: Labelled[]) =>
    scheduleOf(schedule, { rows, labels, seed: 1, windowsOf: (text) => [text.split(' ')], feeds: () => ({}) });
  const added = range(200).map((i) => ({ id: `x${i}`, origin: 'x', text: 'more of it', label: 'positive' }));
  const soft: Labelled['soft'] = [
    ['positive', 8 / 9],
    ['negative', 1 / 9],
  ];
  const [alone, hard, taught] = [[], added, added.map((row) => ({ ...row, soft }))].map((more) =>
    courseOf([...ROWS, ...more]),
  );
  expect([hard.steps, taught.steps]).toEqual([alone.steps, alone.steps]);
  const [plain, ...others] = taught.batch(2);
  expect([[plain], others.length]).toEqual([alone.batch(2), 2]);
  const [, negative, positive] = rowOf(others[0].targets as Floats, 0);
  expect(positive / negative).toBeCloseTo(2, 4);
});

test('an ensemble takes the mean of log probabilities', async () => {
  const fewer = ROWS.filter((_, i) => i % 2 === 0);
  const members = [];
  for (const rows of [ROWS, fewer])
    members.push(loadEncoderClassifier((await trainEmbedding(rows, encoder, UNTRACKED)).save(), encoder));
  const [a, b, both] = await Promise.all(
    [...members, ensemble(members)].map((model) => model.probabilities(['a film'])),
  );
  const roots = a.data.map((share, k) => Math.sqrt(share * b.data[k]));
  expect(a.data).not.toEqual(b.data);
  expectClose(
    both.data,
    roots.map((root) => root / sum(roots)),
    1e-5,
  );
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
  const model = await trainPrototype(rows, encoder, 1, UNTRACKED);
  const answers = await classify(model, [...strays, 'my package has not come', 'give me a refund', 'wrong password']);
  const likeliest = answers.map((answer) => [...answer].sort((a, b) => b[1] - a[1])[0][0]);
  expect(likeliest).toEqual([...strays.map(() => 'Other'), 'parcel', 'refund', 'login']);
  await model.release();
});
