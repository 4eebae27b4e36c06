import { afterEach, expect, test } from '@jest/globals';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { answersIn, type Guide } from '../../src/augmenters/llm-labeller/questions.js';
import { readDataset, type Options } from '../../src/api/index.js';
import { judging, mockEndpoint, paraphrasing, saying, type Answer } from '../support/endpoint.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const closers: (() => void)[] = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

async function serving(answer: Answer) {
  const server = await mockEndpoint(answer);
  closers.push(server.close);
  return server;
}

const GUIDE: Guide = {
  heads: ['label', 'spans'],
  labels: new Map([
    ['book_trip', { name: 'book trip' }],
    ['7', {}],
  ]),
  types: new Map([['city', {}]]),
};
const TEXTS = [{ text: 'Bonner went from Bonn to Bonn' }, { text: 'hello' }];
const FIRST = { id: 1, label: 'Book Trip', entities: [1, 2].map(() => ({ text: 'Bonn', type: 'CITY' })) };
const SECOND = { id: '2', label: 7, entities: [] };

test.each([
  `${JSON.stringify(SECOND)}\n${JSON.stringify(FIRST)}`,
  `Sure!\n\`\`\`json\n${JSON.stringify([FIRST, SECOND], null, 2)}\n\`\`\``,
  `[\n${JSON.stringify(FIRST)},\n${JSON.stringify(SECOND)},\n{"id": 3, "lab`,
])('the rulings of the reply %j are found', (reply) => {
  const spans = [17, 25].map((start) => ({ start, end: start + 4, type: 'city' }));
  expect(answersIn(reply, GUIDE, TEXTS)).toEqual([
    { label: 'book_trip', spans },
    { label: '7', spans: [] },
  ]);
});

test.each([
  { label: 'other' },
  { entities: [{ text: 'Rome', type: 'city' }] },
  { entities: [{ text: 'Bonn', type: 'day' }] },
])('an answer with %j is not used', (fault) =>
  expect(answersIn(JSON.stringify({ ...FIRST, ...fault }), GUIDE, TEXTS)).toEqual([undefined, undefined]),
);

test("the judge's labels stand, it sees no held-out row, no text is asked about twice on the same rows, and the use is reported", async () => {
  const server = await serving(judging((text) => ({ label: text.includes('Oslo') ? null : 'log_in' })));
  const project = new Project(scratch());
  project.write({ 'pool.txt': 'is my parcel late\ngive me a refund\nthey take the bus to Oslo\nwhere is my order\n' });
  const options: Options = { judge: server.url, unlabelled: 'pool.txt', augmenter: ['self-training'], effort: 'quick' };
  const { use } = await project.compare('train.csv', { ...options, test: 'test.csv', seeds: 2, model: ['svm'] });
  const { length: asked } = server.requests;
  expect(use).toEqual({ requests: asked, tokens: expect.any(Number) });
  expect(server.requests[0].prompt).toMatch(/similar texts:\n\{"text":"[^"]+","label":"\w+"\}/);
  for (const { prompt } of server.requests) expect(prompt).not.toContain('where is my order');
  // The whole sample sees all 12 rows, so each fold asks again with its own 8.
  expect(new Set(server.requests.map(({ prompt }) => prompt.match(/^\{"text"/gm)!.length > 8))).toEqual(
    new Set([true, false]),
  );

  const { path } = await project.augment('train.csv', options);
  expect(server.requests[asked].prompt).toMatch(/are:\n\{"id":1,"text":"where is my order"\}$/);
  const added = (await readDataset(path)).examples.filter(({ origin }) => origin !== 'user');
  expect(added.map(({ label }) => label)).toEqual(['log_in', 'log_in', 'log_in']);
});

test('an endpoint writes tagged sentences, and another tags them', async () => {
  const writer = await serving(saying('- we sail to {city: Lund} on {day: Friday}\n- off to {town: Graz}'));
  const judge = await serving(
    judging(() => ({
      entities: [
        { text: 'Lund', type: 'city' },
        { text: 'Friday', type: 'day' },
      ],
    })),
  );
  const project = new Project(scratch());
  const { path, use } = await project.augment('train.conll', {
    augmenter: ['lambada'],
    generator: writer.url,
    judge: judge.url,
  });
  expect(writer.requests[0].prompt).toContain('{city: ');
  expect(use!.requests).toBe(writer.requests.length + judge.requests.length);
  const [added, ...others] = (await readDataset(path)).examples.slice(6);
  expect([added.text, added.spans!.map(({ type }) => type), others]).toEqual([
    'we sail to Lund on Friday',
    ['city', 'day'],
    [],
  ]);
});

test('a judge that strays from the form is held to a schema', async () => {
  const answers = [1, 2, 3, 4].map((id) => ({ id, label: 'refund' }));
  const server = await serving((response, asked) =>
    saying(asked.body.response_format ? JSON.stringify({ answers }) : 'Here are my thoughts.')(response, asked),
  );
  const options: Options = {
    judge: server.url,
    unlabelled: 'texts.txt',
    augmenter: ['self-training'],
    effort: 'quick',
  };
  expect(await new Project(scratch()).augment('train.csv', options)).toMatchObject({
    written: 4,
    use: { requests: 2 },
  });
  const { json_schema: sent } = server.requests[1].body.response_format as { json_schema: { schema: object } };
  const isValid = new Ajv2020().compile(sent.schema);
  const stray = answers.with(0, { id: 1, label: 'other' });
  expect([answers, stray, answers.slice(1)].map((each) => isValid({ answers: each }))).toEqual([true, false, false]);
});

test('a judge that never answers in form stops the run', async () => {
  const server = await serving((response, asked) =>
    asked.body.response_format
      ? response.writeHead(400).end('{"error":{"message":"response_format is not supported"}}')
      : saying('I would rather not.')(response, asked),
  );
  const options: Options = {
    judge: server.url,
    unlabelled: 'texts.txt',
    augmenter: ['self-training'],
    effort: 'quick',
  };
  await expect(new Project(scratch()).augment('train.csv', options)).rejects.toThrow('no answer in the form');
});

test('a dry run counts the requests and makes none, and a grid asks each of two models at one address', async () => {
  const server = await serving(paraphrasing);
  const project = new Project(scratch());
  const { stderr, stdout } = await project.run(
    'augment',
    'train.csv',
    '--generator',
    server.url,
    '--per-class',
    '2',
    '--dry-run',
  );
  expect(stderr).toMatch(/about 2 requests and [\d,]+ tokens/);
  expect(stdout).toMatch(/^ask +1 /m);
  expect(server.requests).toEqual([]);

  const augmenter = { name: 'lambada-paper', generator: server.url, generatorModel: ['small', 'large'], perClass: 1 };
  project.write({
    'grid.yaml': `data: { train: train.csv, dev: dev.csv, test: test.csv }\nmodel: svm\naugmenter: [${JSON.stringify(augmenter)}]\n`,
  });
  await project.compare('grid.yaml');
  const promptsTo = (name: string) =>
    server.requests.flatMap(({ model, prompt }) => (model === name ? prompt : [])).sort();
  expect(promptsTo('small')).not.toEqual([]);
  expect(promptsTo('large')).toEqual(promptsTo('small'));
});
