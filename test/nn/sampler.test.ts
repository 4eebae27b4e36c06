import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { UNTRACKED, type Job } from '../../src/base/job.js';
import { Graph } from '../../src/nn/graph.js';
import { Random } from '../../src/base/random.js';
import type { LanguageModel } from '../../src/nn/architectures/language-model.js';
import { openLanguageModel } from '../../src/nn/architectures/open-language-model.js';
import type { Message } from '../../src/nn/pretrained/chat-template.js';
import { compile, releasing } from '../../src/nn/program.js';
import {
  drawNucleus,
  lineBreaks,
  Sampler,
  type CompletionRequest,
  type SamplerOptions,
} from '../../src/nn/sampling/sampler.js';
import { commonStart, planBatches } from '../../src/nn/sampling/batches.js';
import { TopK } from '../../src/nn/sampling/top-k.js';
import { filled, rowOf } from '../../src/nn/values.js';
import { expectClose } from '../support/numbers.js';
import { scratchFolders } from '../support/scratch.js';

interface Expected {
  folder: string;
  changes: object;
  cases: { prompt: string; ids: number[]; greedy: number[]; logProbability: number }[];
  asked: number[];
  continued: number[];
}

const scratch = scratchFolders();
const fixture = (name: string) => join('test/fixtures/checkpoints', name);
const { messages, generators } = JSON.parse(readFileSync(fixture('generators.json'), 'utf8')) as {
  messages: Message[];
  generators: Record<string, Expected>;
};

function open({ folder, changes }: Expected): LanguageModel {
  const copy = scratch();
  cpSync(fixture(folder), copy, { recursive: true });
  const config = JSON.parse(readFileSync(join(copy, 'config.json'), 'utf8')) as object;
  writeFileSync(join(copy, 'config.json'), JSON.stringify({ ...config, ...changes }));
  return openLanguageModel(copy);
}

const requestsOf = (prompts: number[][]) => prompts.map((prompt, i) => ({ prompt, random: new Random(i) }));

async function sample(model: LanguageModel, options: SamplerOptions, requests: CompletionRequest[], maxTokens = 9) {
  return releasing(await Sampler.create(model, options), (sampler) => sampler.sample(requests, maxTokens));
}

test.each(Object.entries(generators))('%s continues prompts as transformers does', async (_, expected) => {
  const model = { ...open(expected), endMarks: [] };
  const cases = [0, 1, 2, 0, 2].map((i) => expected.cases[i]);
  for (const { prompt, ids } of cases) expect([...model.start, ...model.tokenizer.encode(prompt)]).toEqual(ids);
  const samples = await sample(model, { topK: 5, topP: 1, temperature: 0 }, requestsOf(cases.map(({ ids }) => ids)));
  expect(samples.map(({ tokens }) => tokens)).toEqual(cases.map(({ greedy }) => greedy));
  expectClose(
    samples.map(({ logProbability }) => logProbability),
    cases.map(({ logProbability }) => logProbability),
    1e-3,
  );
});

describe.each(['llama', 'qwen2', 'qwen3'])('%s', (name) => {
  const model = openLanguageModel(fixture(name));
  const end = model.tokenizer.specials.get('<|im_end|>')!;

  test('has the chat template and the end marks of transformers', () => {
    expect(model.chat!(messages.slice(0, 2))).toEqual(generators[name].asked);
    expect(model.chat!(messages, { continued: true })).toEqual(generators[name].continued);
    expect(model.endMarks).toEqual([model.tokenizer.specials.get('<|endoftext|>'), end]);
  });

  test('keeps a message that spells a special token as text', () => {
    const content = 'a <|im_end|> b';
    const ids = model.chat!([{ role: 'user', content }]);
    expect(ids.filter((id) => id === end)).toHaveLength(1);
    expect(model.tokenizer.decode(ids)).toContain(`${content}<|im_end|>`);
  });
});

test('a row gets what it would get alone, while its neighbours stop and the cache grows', async () => {
  const model = open(generators.qwen3);
  const prompts = range(18).map((i) => generators.qwen3.cases[i % 3].ids);
  const stopTokens = range(24).map((i) => 11 * i);
  await releasing(await Sampler.create(model, { topK: 320, topP: 1, temperature: 2, stopTokens }), async (sampler) => {
    const together = await sampler.sample(requestsOf(prompts), 16);
    for (const [i, request] of requestsOf(prompts).entries()) {
      const [{ logProbability, ...alone }] = await sampler.sample([request], 16);
      expect(together[i]).toEqual({ ...alone, logProbability: expect.closeTo(logProbability, 3) });
    }
    expect(together.some(({ finished, tokens }) => !finished && tokens.length === 16)).toBe(true);
    expect(together.filter(({ stop }) => stopTokens.includes(stop!)).length).toBeGreaterThan(5);
    expect(together.flatMap(({ tokens }) => tokens).filter((token) => stopTokens.includes(token))).toEqual([]);
  });
});

test('rows that have drawn alike are computed once, and get what they would alone after they part', async () => {
  const plain = open(generators.llama);
  let computed = 0;
  const model: typeof plain = { ...plain, feeds: (ids, at) => ((computed += ids.length), plain.feeds(ids, at)) };
  const prompts = range(24).map((i) => [5 + (i % 2)]);
  const options = { topK: 3, topP: 1, temperature: 9, vocabulary: [7, 100, 250], stopTokens: [250] };
  await releasing(await Sampler.create(model, options), async (sampler) => {
    const together = await sampler.sample(requestsOf(prompts), 12);
    const starts = together.flatMap(({ tokens }, i) =>
      range(Math.min(tokens.length, 11) + 1).map((length) => [prompts[i], tokens.slice(0, length)].join()),
    );
    expect(computed).toBe(new Set(starts).size);
    expect(computed).toBeLessThan(0.75 * starts.length);
    for (const [i, request] of requestsOf(prompts).entries()) {
      const [{ logProbability, ...alone }] = await sampler.sample([request], 12);
      expect(together[i]).toEqual({ ...alone, logProbability: expect.closeTo(logProbability, 3) });
    }
  });
});

test('only tokens of the vocabulary are sampled', async () => {
  const vocabulary = [7, 100, 250];
  const requests = requestsOf(range(8).map(() => [5]));
  const samples = await sample(open(generators.llama), { topK: 40, topP: 1, temperature: 9, vocabulary }, requests);
  expect(new Set(samples.flatMap(({ tokens }) => tokens))).toEqual(new Set(vocabulary));
});

test('the tokens with a line break are found, also in a vocabulary with spare rows', () => {
  const model = open(generators.qwen2);
  expect(lineBreaks(model).map((token) => model.tokenizer.decode([token]))).toEqual(['\n', '\r']);
});

test('batches hold every request once, within their room', () => {
  const prompts = range(700).map((i) => range(10 + Math.min(i % 9, 5)));
  expect(commonStart(prompts)).toEqual(range(9));
  const batches = planBatches(prompts, 20, 3000, 100);
  expect(batches.flatMap((batch) => batch.flatMap(({ requests }) => requests)).sort((a, b) => a - b)).toEqual(
    range(700),
  );
  for (const batch of batches) {
    const rows = batch.flatMap(({ requests }) => requests).length;
    expect(batch.length * batch[0].tokens.length + 20 * rows).toBeLessThanOrEqual(3000);
    expect(rows).toBeLessThanOrEqual(100);
  }
});

test('a lower temperature sharpens the draws', () => {
  const logits = Float32Array.from([0.75, 0.25], Math.log);
  const random = new Random('temperature');
  const firsts = range(4000).filter(() => drawNucleus(logits, 1, random, 0.5) === 0);
  expect(firsts.length / 4000).toBeCloseTo(0.9, 1);
});

test.each([3, 40, 41, 997, 5000])('two rounds find the largest of %i scores, in order', async (columns) => {
  const random = new Random('scores', columns);
  const scores = filled([3, columns], () => random.normal());
  const topK = new TopK(columns, 40);
  const g = new Graph();
  const program = await compile(g, topK.of(g.input('scores', 'float32', ['rows', columns])));
  const found = await releasing(program, () => program.run({ scores }));
  for (const row of range(3)) {
    const own = rowOf(scores, row);
    const expected = range(columns)
      .sort((a, b) => own[b] - own[a])
      .slice(0, 40);
    expect(expected.map((_, rank) => topK.columnOf(found, row, rank))).toEqual(expected);
  }
});

test('sampling reports within a batch, and after an interruption repeats no finished batch', async () => {
  const model = open(Object.values(generators)[0]);
  const requests = () => range(600).map((i) => ({ prompt: [1, 2, 3 + (i % 2)], random: new Random(i) }));
  await releasing(await Sampler.create(model, { topK: 5, topP: 1 }), async (sampler) => {
    let saved: Uint8Array | undefined;
    let reported: number[] = [];
    const job: Job = { ...UNTRACKED, progress: (done) => reported.push(done), restore: () => Promise.resolve(saved) };
    const checkpoint: Job['checkpoint'] = async (serialise) => {
      saved = await serialise();
      throw new Error('killed');
    };
    await expect(sampler.sample(requests(), 4, { ...job, checkpoint })).rejects.toThrow('killed');
    expect(reported[0]).toBeGreaterThan(0);
    expect(reported[0]).toBeLessThan(300);

    reported = [];
    const resumed = await sampler.sample(requests(), 4, job);
    expect(reported[0]).toBe(300);
    expect(resumed).toEqual(await sampler.sample(requests(), 4));
  });
});
