import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { Transformer } from '../../src/models/encoders/transformer.js';
import { Bert } from '../../src/nn/architectures/bert.js';
import { packedFeeds, packedLogits } from '../../src/nn/architectures/language-model.js';
import { openLanguageModel } from '../../src/nn/architectures/open-language-model.js';
import { Graph } from '../../src/nn/graph.js';
import { frozenLayers, loraLayers } from '../../src/nn/layers.js';
import { crossEntropy } from '../../src/nn/ops.js';
import { compile, releasing, type Feeds } from '../../src/nn/program.js';
import { drawNucleus, Sampler } from '../../src/nn/sampling/sampler.js';
import { filled, floats, indices, rowOf, type Tensors } from '../../src/nn/values.js';
import { DEFAULT_GENERATOR, SENTENCE_ENCODER } from '../../src/base/pretrained.js';
import { pretrained } from '../support/models.js';
import { expectClose } from '../support/numbers.js';

const expected = JSON.parse(readFileSync('test/fixtures/models/expected.json', 'utf8')) as {
  sentences: string[][];
  encoders: Record<string, number[][]>;
  generators: Record<string, { prompt: string; ids: number[]; greedy: number[]; loss: number }[]>;
  embeddings: Record<string, Record<string, number[]>>;
};

/** The other checkpoints are 3.8 GB of downloads, so only CI fetches them. */
const DEFAULTS = [DEFAULT_GENERATOR, SENTENCE_ENCODER, 'distilbert/distilbert-base-uncased'];
const wanted = <T>(table: Record<string, T>) =>
  Object.entries(table).filter(([name]) => process.env.CI || DEFAULTS.includes(name));

async function evaluate(g: Graph, value: Parameters<typeof crossEntropy>[0], feeds: Feeds) {
  return releasing(await compile(g, { value }), async (program) => (await program.run(feeds)).value);
}

test.each(wanted(expected.encoders))('%s gives the word states of transformers', async (name, states) => {
  const encoder = new Transformer(await pretrained(name, 'encoder'));
  const graph = new Graph();
  const actual = await evaluate(
    graph,
    encoder.build({ graph, parameters: new Map() }).words,
    encoder.feeds(expected.sentences.map((words) => encoder.segmenter.segmentOf(words))),
  );
  expectClose(
    states.flatMap((_, word) => [...rowOf(actual, word).subarray(0, 4)]),
    states.flat(),
    2e-4,
  );
});

test.each(wanted(expected.embeddings))('%s gives the vectors of sentence-transformers', async (name, starts) => {
  await releasing(new Transformer(await pretrained(name, 'encoder')), async (encoder) => {
    const vectors = await encoder.embed(Object.keys(starts));
    Object.values(starts).forEach((start, i) => expectClose(rowOf(vectors, i).subarray(0, 8), start, 1e-4));
  });
});

test.each(wanted(expected.embeddings).slice(0, 2))('%s gives the same states on padded rows', async (name) => {
  const bert = new Bert(await pretrained(name, 'encoder'));
  const marked = (text: string) => bert.marked(bert.tokenizer.encode(text));
  const short = marked('Why');
  const long = marked('My card does not work at the shop on the corner of the street');
  const packed = new Graph();
  const padded = new Graph();
  const rows = (value: (row: number[], i: number) => number) =>
    [short, long].flatMap((row) => long.map((_, i) => value(row, i)));
  const ids = padded.constant(
    indices(
      rows((row, i) => row[i] ?? 0),
      [2, long.length],
    ),
  );
  const present = padded.constant(
    floats(
      rows((row, i) => Number(i < row.length)),
      [2, long.length],
    ),
  );
  const { data } = await evaluate(padded, bert.forwardPadded(ids, present, frozenLayers(padded, bert.weights)), {});
  const wanted = await evaluate(
    packed,
    bert.forward(packed, frozenLayers(packed, bert.weights)),
    bert.feeds([short, long]),
  );
  expectClose(
    [...data.subarray(0, short.length * bert.width), ...data.subarray(long.length * bert.width)],
    wanted.data,
    1e-4,
  );
});

test('a long text is read to its end', async () => {
  await releasing(new Transformer(await pretrained(SENTENCE_ENCODER, 'encoder')), async (encoder) => {
    const long = await encoder.embed(['cats', 'taxes'].map((last) => `${'one more word '.repeat(200)}${last}`));
    expect(rowOf(long, 0)).not.toEqual(rowOf(long, 1));
  });
});

describe.each(wanted(expected.generators))('%s', (name, cases) => {
  const load = async () => openLanguageModel(await pretrained(name, 'generator'));

  test('has the loss of transformers on packed sequences', async () => {
    const model = await load();
    const sequences = cases.map(({ ids, greedy }) => [...ids, ...greedy]);
    const targets = sequences.flatMap((sequence) => sequence.slice(1));
    const weights = sequences.flatMap(({ length }) => range(length - 1).map(() => 1 / (length - 1)));
    const g = new Graph();
    const loss = crossEntropy(
      packedLogits(model, g, frozenLayers(g, model.weights)),
      g.constant(indices(targets, [targets.length, 1])),
      g.constant({ data: Float32Array.from(weights), shape: [targets.length, 1] }),
    );
    const feeds = packedFeeds(
      model,
      sequences.map((sequence) => sequence.slice(0, -1)),
      range(targets.length),
    );
    expect((await evaluate(g, loss, feeds)).data[0]).toBeCloseTo(
      cases.reduce((total, each) => total + each.loss, 0),
      3,
    );
  });

  test('continues prompts of several lengths as transformers does, while finished rows leave the batch', async () => {
    const model = await load();
    for (const { prompt, ids } of cases) expect(model.tokenizer.encode(prompt)).toEqual(ids);
    // An early token of the first continuation stands in for the end mark.
    const stop = cases[0].greedy[2];
    Object.assign(model, { endMarks: [stop] });
    const order = [0, 1, 2, 0, 2];
    const options = { topK: 1, topP: 1 };
    const samples = await releasing(await Sampler.create(model, options), (sampler) =>
      sampler.sample(
        order.map((i) => ({ prompt: cases[i].ids, random: new Random(i) })),
        10,
      ),
    );
    const until = (tokens: number[]) =>
      tokens.includes(stop)
        ? { tokens: tokens.slice(0, tokens.indexOf(stop)), finished: true }
        : { tokens, finished: false };
    expect(samples).toMatchObject(order.map((i) => until(cases[i].greedy)));
    expect(samples.some(({ finished }) => !finished)).toBe(true);
  });
});

test.each(['generator', 'encoder'] as const)('merged adapters give what the %s trained with', async (role) => {
  const folder = await pretrained(role === 'generator' ? DEFAULT_GENERATOR : SENTENCE_ENCODER, role);
  const model = role === 'generator' ? openLanguageModel(folder) : new Bert(folder);
  const ids = model.tokenizer.encode('Where is my parcel?');
  const feeds = 'endMark' in model ? packedFeeds(model, [ids], [2]) : model.feeds([ids]);
  const run = (layers: (g: Graph) => ReturnType<typeof frozenLayers>, extra: () => Feeds = () => ({})) => {
    const g = new Graph();
    const output = 'endMark' in model ? packedLogits(model, g, layers(g), range(50)) : model.forward(g, layers(g));
    return evaluate(g, output, { ...feeds, ...extra() });
  };
  const parameters = new Map() as Tensors;
  const random = new Random('adapters');
  const adapted = await run(
    (g) => loraLayers(g, model.weights, { rank: 2, random, parameters }),
    () => {
      for (const [name, { shape }] of parameters)
        parameters.set(
          name,
          filled(shape, () => 0.05 * random.normal()),
        );
      return Object.fromEntries(parameters);
    },
  );
  expectClose((await run((g) => frozenLayers(g, model.weights, parameters))).data, adapted.data, 1e-3);
  expect(Math.abs((await run((g) => frozenLayers(g, model.weights))).data[0] - adapted.data[0])).toBeGreaterThan(0.005);
});

test('text that spells a special token stays text', async () => {
  const model = openLanguageModel(await pretrained(DEFAULT_GENERATOR, 'generator'));
  expect(model.tokenizer.encode('a <|endoftext|> b')).not.toContain(model.endMark);
  const { tokenizer } = new Bert(await pretrained(SENTENCE_ENCODER, 'encoder'));
  expect(tokenizer.encode('a [SEP] b')).not.toContain(tokenizer.marks[1]);
});

test('nucleus sampling follows the probabilities, and never leaves the nucleus', () => {
  const logits = Float32Array.from([0.6, 0.3, 0.07, 0.03], Math.log);
  const random = new Random('nucleus');
  const draws = range(6000).map(() => drawNucleus(logits, 0.85, random));
  expectClose(
    range(4).map((i) => draws.filter((draw) => draw === i).length / 6000),
    [2 / 3, 1 / 3, 0, 0],
    0.02,
  );
  expect(Math.max(...draws)).toBe(1);
});
