import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { Random } from '../../src/base/random.js';
import { networkOnnx } from '../../src/export/graphs.js';
import { softmaxRows } from '../../src/inference/decoders.js';
import { Transformer } from '../../src/models/encoders/transformer.js';
import { linearNetwork } from '../../src/models/heads/linear.js';
import { networkModel } from '../../src/models/network.js';
import { Graph } from '../../src/nn/graph.js';
import { multiply, total, unitRows } from '../../src/nn/ops.js';
import { promptByName } from '../../src/nn/pretrained/card-prompts.js';
import { ModelCache } from '../../src/nn/pretrained/model-cache.js';
import { compile, releasing } from '../../src/nn/program.js';
import { dot, filled, rowOf, type Tensors } from '../../src/nn/values.js';
import { pretrained } from '../support/models.js';
import { expectClose } from '../support/numbers.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const fixture = (name: string) => resolve('test/fixtures/checkpoints', name);
const { texts, vectors } = JSON.parse(readFileSync(fixture('encoders.json'), 'utf8')) as {
  texts: string[];
  vectors: Record<string, number[][]>;
};
const cache = () => new ModelCache(scratch(), { endpoint: 'http://127.0.0.1:0' });

async function expectVectors(encoder: Transformer, expected: number[][]) {
  const actual = await releasing(encoder, () => encoder.embed(texts));
  expected.forEach((start, i) => expectClose(rowOf(actual, i).subarray(0, 16), start, 1e-4));
}

describe.each(['dense-bert', 'modern-bert'])('%s', (name) => {
  const open = () => new Transformer(fixture(name));

  test('gives the vectors of sentence-transformers', () => expectVectors(open(), vectors[name]));

  test('trains on those vectors, with the gradients that finite differences give', async () => {
    const encoder = open();
    const random = new Random(name);
    const graph = new Graph();
    const parameters: Tensors = new Map();
    const pooled = unitRows(encoder.build({ graph, parameters, random }).pooled);
    const loss = total(multiply(pooled, graph.constant(filled([texts.length, encoder.width], () => random.normal()))));
    const first = [...parameters.keys()].find((key) => key.endsWith('lora_up'))!;
    const gradient = graph.gradients(loss).get(first)!;
    const feeds = {
      ...encoder.feeds(texts.flatMap((text) => encoder.segmenter.segmentsOf(text))),
      ...Object.fromEntries(parameters),
    };
    await releasing(await compile(graph, { pooled, loss, gradient }), async (program) => {
      const start = await program.run(feeds);
      vectors[name].forEach((vector, i) => expectClose(rowOf(start.pooled, i).subarray(0, 16), vector, 1e-4));
      const { data, shape } = start.gradient;
      const norm = Math.sqrt(dot(data, data));
      const lossAt = async (step: number) =>
        (await program.run({ ...feeds, [first]: { data: data.map((slope) => (step * slope) / norm), shape } })).loss
          .data[0];
      expect(((await lossAt(0.005)) - (await lossAt(-0.005))) / 0.01 / norm).toBeCloseTo(1, 1);
    });
  });

  test('exports a model that reads the windows of a long text, padded, as Tenfold does', async () => {
    const encoder = open();
    const random = new Random(name);
    const weight = filled([3, encoder.width], () => random.normal());
    const network = linearNetwork(encoder, { labels: ['a', 'b', 'c'], scale: 3 }, new Map([['head.weight', weight]]));
    const text = `${texts[2]} `.repeat(9).trim();
    const { scores } = await releasing(networkModel(network), (model) => model.infer([{ text }]));

    const windows = encoder.segmenter.segmentsOf(text).map(({ ids }) => ids);
    expect(windows.length).toBeGreaterThan(1);
    const length = windows[0].length + 3;
    const padded = (value: (ids: number[], i: number) => number) => {
      const values = windows.flatMap((ids) => Array.from({ length }, (_, i) => value(ids, i)));
      return new Tensor('int64', BigInt64Array.from(values, BigInt), [windows.length, length]);
    };
    const onnx = networkOnnx(network, new Map(), 1);
    const { pooled } = await releasing(await InferenceSession.create(onnx.model), (session) =>
      session.run({
        input_ids: padded((ids, i) => ids[i] ?? 0),
        attention_mask: padded((ids, i) => Number(i < ids.length)),
      }),
    );
    const sums = new Float32Array(pooled.dims[1]);
    (pooled.data as Float32Array).forEach((value, i) => (sums[i % sums.length] += value));
    const { probabilities } = await releasing(await InferenceSession.create(onnx.head!), (session) =>
      session.run({ pooled: new Tensor('float32', sums, [1, sums.length]) }),
    );
    expectClose(probabilities.data as Float32Array, softmaxRows(scores.logits!).data, 1e-4);
  });

  test('puts the prompt before words too', () => {
    const encoder = open();
    const { ids, firstPieces } = encoder.segmenter.segmentOf(['my', 'card']);
    expect(ids).toEqual(encoder.segmenter.segmentsOf('my card')[0].ids);
    expect(encoder.bert.tokenizer.decode(ids.slice(1, firstPieces[0]))).toMatch(/^(topic|query) ?:$/);
  });
});

test('e5 gets the prompt of its model card', async () => {
  const name = 'intfloat/e5-small-v2';
  const ref = await cache().pin(name, 'encoder');
  await expectVectors(new Transformer(await pretrained(name, 'encoder'), 'float32', ref), vectors[name]);
});

test.each([
  ['intfloat/multilingual-e5-base', 'query: '],
  ['C:\\models\\e5-base-v2', 'query: '],
  [`/hub/models--intfloat--e5-small-v2/snapshots/${'a'.repeat(40)}`, 'query: '],
  ['intfloat/multilingual-e5-large-instruct', 'Instruct: Classify the given text\nQuery: '],
  ['nomic-ai/modernbert-embed-base', 'classification: '],
  ['/e5-small-v2/other', undefined],
])('the prompt of %s is %j', (name, prompt) => expect(promptByName(name)).toBe(prompt));

test('a folder is pinned with the prompt of the model that it was saved from, and by all of its files', async () => {
  const folder = scratch();
  cpSync(fixture('dense-bert'), folder, { recursive: true });
  const config = JSON.parse(readFileSync(join(folder, 'config.json'), 'utf8')) as object;
  writeFileSync(join(folder, 'config.json'), JSON.stringify({ ...config, _name_or_path: 'intfloat/e5-small' }));
  const ref = await cache().pin(folder, 'encoder');
  expect(ref).toMatchObject({ whole: true, prompt: 'query: ' });
  writeFileSync(join(folder, '2_Dense/model.safetensors'), 'other weights');
  await expect(cache().fetch(ref, 'encoder')).rejects.toThrow('has changed');
});

test('a pin of release 0.3.0 is read with no prompt, dense layer or lower-casing', () => {
  const encoder = new Transformer(fixture('dense-bert'), 'float32', {});
  expect(encoder.width).toBe(32);
  expect(encoder.bert.tokenizer.decode(encoder.segmenter.segmentsOf('Where')[0].ids.slice(1, -1))).toBe('Where');
});

test.each<[string, string, string, object]>([
  ['word_tokenizer_type', 'dense-bert', 'tokenizer_config.json', { word_tokenizer_type: 'mecab' }],
  ['tokenizer_class', 'dense-bert', 'config.json', { tokenizer_class: 'BertJapaneseTokenizer' }],
  [
    'added_tokens_decoder',
    'dense-bert',
    'tokenizer_config.json',
    { added_tokens_decoder: { 900: { content: '<url>' } } },
  ],
  ['is_decoder', 'dense-bert', 'config.json', { is_decoder: true }],
  ['byte_fallback', 'modern-bert', 'tokenizer.json', { model: { type: 'Unigram', byte_fallback: true } }],
  [
    'behavior',
    'modern-bert',
    'tokenizer.json',
    { pre_tokenizer: { type: 'Sequence', pretokenizers: [{ type: 'Split', behavior: 'MergedWithNext' }] } },
  ],
])('a folder that sets %s is refused by that name', async (setting, name, file, settings) => {
  const folder = scratch();
  cpSync(fixture(name), folder, { recursive: true });
  await cache().pin(folder, 'encoder');
  const saved = JSON.parse(readFileSync(join(folder, file), 'utf8')) as object;
  writeFileSync(join(folder, file), JSON.stringify({ ...saved, ...settings }));
  await expect(cache().pin(folder, 'encoder')).rejects.toThrow(`its ${file} sets ${setting} to`);
});
