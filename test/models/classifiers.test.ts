import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { range, sum } from '../../src/base/collections.js';
import { UNTRACKED } from '../../src/base/job.js';
import { Random } from '../../src/base/random.js';
import type { Labelled } from '../../src/data/example.js';
import { classify, softmaxRows, type Trained } from '../../src/models/classifiers/classifier.js';
import { fitLogistic, loadEmbedding, trainEmbedding } from '../../src/models/classifiers/embedding.js';
import { headScores } from '../../src/models/classifiers/linear-head.js';
import { loadPrototype, trainPrototype } from '../../src/models/classifiers/prototype.js';
import { loadSvm, trainSvm } from '../../src/models/classifiers/svm.js';
import { TfIdf } from '../../src/models/classifiers/tf-idf.js';
import { SentenceEncoder } from '../../src/models/sentence-encoder.js';
import { loadTensors } from '../../src/nn/safetensors.js';
import { rowOf, zeros } from '../../src/nn/values.js';
import { SENTENCE_ENCODER } from '../../src/spec/pretrained.js';
import { pretrained } from '../support/models.js';
import { expectClose, noise } from '../support/numbers.js';
import { labelled } from '../support/rows.js';

const ROWS = labelled([
  ['positive', ['what a lovely film', 'I loved it', 'wonderful acting']],
  ['negative', ['a terrible film', 'I hated it', 'awful acting']],
  ['__proto__', ['when does it start', 'where is the cinema']],
]);

let encoder: SentenceEncoder;
beforeAll(async () => void (encoder = await SentenceEncoder.load(await pretrained(SENTENCE_ENCODER, 'encoder'))));
afterAll(() => encoder.release());

const CLASSIFIERS: Record<string, [(rows: Labelled[]) => Promise<Trained> | Trained, (saved: Uint8Array) => Trained]> =
  {
    svm: [(rows) => trainSvm(rows, UNTRACKED), loadSvm],
    embedding: [(rows) => trainEmbedding(rows, encoder, UNTRACKED), (saved) => loadEmbedding(saved, encoder)],
    prototype: [(rows) => trainPrototype(rows, encoder, 1, UNTRACKED), (saved) => loadPrototype(saved, encoder)],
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
  const [vectors, targets] = [noise([40, 5], random), zeros([40, 3])];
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
