import { expect, test } from '@jest/globals';
import { checkDatasets } from '../../src/formats/check.js';
import { readDataset } from '../../src/formats/dataset.js';
import { augment, jsonLines, labelled, mentions, pairs, read, save, tagged } from './files.js';

const task = (list: string, start: number, extra = {}) => ({
  data: { text: '😀 Bonn' },
  [list]: [
    {
      ...extra,
      result: [{ from_name: 'e', to_name: 't', value: { start, end: start + 4, text: 'Bonn', labels: ['city'] } }],
    },
  ],
});

test('doccano counts code points, in and out', async () => {
  const dataset = await read('a.jsonl', jsonLines({ text: '😀 Bonn', label: [[2, 6, 'city']] }));
  expect(mentions(dataset)).toEqual(['Bonn/city']);
  expect((await augment(dataset, [tagged('😀😀 [Rome](city)')])).text).toContain('"label": [[3,7,"city"]]');
});

test.each([
  ['annotations', 2],
  ['annotations', 3],
  ['completions', 2],
  ['completions', 3],
])('Label Studio %s that start at %i after an emoji are read, and written in the same unit', async (list, start) => {
  const dataset = await read('a.json', JSON.stringify([task(list, start)]));
  expect(mentions(dataset)).toEqual(['Bonn/city']);
  const added = (JSON.parse((await augment(dataset, [tagged('😀 [Rome](city)')])).text) as unknown[])[1];
  expect(added).toMatchObject({ [list]: [{ result: [{ from_name: 'e', value: { start, text: 'Rome' } }] }] });
});

test('rejected rows, nested spans and broken spans are counted, and kept from training', async () => {
  const span = (start: number, end: number) => ({ start, end, label: 'x' });
  const train = await read(
    'a.jsonl',
    jsonLines(
      { text: 'New York', spans: [span(4, 8), span(0, 8)], answer: 'accept' },
      { text: 'wrong', spans: [span(0, 5)], answer: 'reject' },
      { text: 'short', spans: [span(2, 9)], answer: 'accept' },
      { text: 'nothing', answer: 'accept' },
    ),
  );
  expect(mentions(train)).toEqual(['New York/x']);
  expect(checkDatasets({ train })).toMatchObject({ examples: 4, usable: 2, mentions: 3 });
  expect(train.problems.map(({ kind, message }) => `${kind} ${/:(\d+):/.exec(message)?.[1]}`)).toEqual([
    'nested-span 1',
    'rejected 2',
    'broken-span 3',
  ]);
  const cancelled = await read('a.json', JSON.stringify([task('annotations', 2, { was_cancelled: true })]));
  expect(cancelled.problems).toMatchObject([{ kind: 'rejected' }]);
});

test('several lists of bare tags give their names as types', async () => {
  const dataset = await read(
    'a.jsonl',
    jsonLines({ tokens: ['lead', 'SQL'], pos_tags: ['B', 'O'], tags_skill: ['B', 'O'], tags_tool: ['O', 'B'] }),
  );
  expect(mentions(dataset)).toEqual(['lead/skill', 'SQL/tool']);
  const { text } = await augment(dataset, [tagged('[Big Query](tool)')]);
  expect(JSON.parse(text.split('\n')[1])).toEqual({
    tokens: ['Big', 'Query'],
    tags_skill: ['O', 'O'],
    tags_tool: ['B', 'I'],
  });
});

test('JSON labels keep their spelling and type', async () => {
  const dataset = await read(
    'a.jsonl',
    '{"id": 1, "text": "a", "label": 1.0}\n{"text": "b", "label": "2"}\n{"text": "c", "label": false}\n',
  );
  expect(pairs(dataset).map(([, label]) => label)).toEqual(['1.0', '2', 'false']);
  const { text } = await augment(dataset, [labelled('d', '1.0'), labelled('e', '2'), labelled('f', 'false')]);
  expect(
    text
      .split('\n')
      .slice(3, 6)
      .map((line) => line.split('"label": ')[1]),
  ).toEqual(['1.0}', '"2"}', 'false}']);
});

test.each<[string, unknown, string[]]>([
  [
    'pairs',
    [
      ['to Bonn', 'go'],
      ['hi there', 'go'],
    ],
    ['go'],
  ],
  ["spaCy's tuples", [['to Bonn', { entities: [[3, 7, 'city']] }]], ['Bonn/city']],
  ["spaCy's cats", [{ text: 'to Bonn', cats: { go: 1, stay: 0 } }], ['go']],
  [
    "doccano's entities",
    [{ text: 'to Bonn', entities: [{ id: 1, label: 'city', start_offset: 2, end_offset: 7 }] }],
    ['Bonn/city'],
  ],
  [
    "Label Studio's JSON-MIN",
    [{ text: 'to Bonn', label: [{ start: 3, end: 7, text: 'Bonn', labels: ['city'] }] }],
    ['Bonn/city'],
  ],
  [
    "Label Studio's choices",
    [{ data: { text: 'to Bonn' }, annotations: [{ result: [{ value: { choices: ['go'] } }] }] }],
    ['go'],
  ],
  ["Prodigy's choices", [{ text: 'to Bonn', accept: ['go'], answer: 'accept' }], ['go']],
  [
    "Rasa's JSON",
    { rasa_nlu_data: { common_examples: [{ text: 'to Bonn', intent: 'go' }], entity_synonyms: [{}] } },
    ['go'],
  ],
])('%s are read', async (_, value, expected) => {
  const dataset = await read('a.json', JSON.stringify(value));
  expect(dataset.examples[0].text).toBe('to Bonn');
  expect(dataset.task === 'ner' ? mentions(dataset) : [dataset.examples[0].label]).toEqual(expected);
});

test.each([
  ['a.jsonl', '{"text": "a", "label": "x"}\n{"text": \n', 'a.jsonl:2: this line is not valid JSON'],
  ['a.json', '[\n{"text": "a"\n"label": "x"}]', 'a.json:3: this is not valid JSON: comma expected'],
  ['a.json', '['.repeat(100_000), 'nested more than 100 deep'],
  ['a.jsonl', '{"tokens": ["a", "b"], "tags": ["O"]}\n', 'a.jsonl:1: 2 tokens have 1 tags'],
  ['a.jsonl', '{"tokens": ["a"], "ner_tags": [3]}\n', 'a.jsonl:1: the tags are numbers'],
])('bad JSON is refused (%#)', async (name, content, message) => {
  await expect(read(name, content)).rejects.toThrow(message);
});

test('brat counts code points, joins fragments over a line break, and survives CRLF', async () => {
  const path = save('a.txt', '😀 x\r\nNew\r\nYork');
  save('a.ann', 'T1\tcity 4 7;8 12\tNew York\n', path);
  expect(mentions(await readDataset(path))).toEqual(['New\nYork/city']);
  save('a.ann', 'T1\tcity 2 3\tx\nT2\tcity 0 3\tBonn\n', path);
  expect((await readDataset(path)).problems[0].message).toContain('a.ann:2: the span from 0 to 3 covers');
});

test('a long document is split into sentences, never inside a mention', async () => {
  const sentence = 'We left St. Gallen. ';
  const label = Array.from({ length: 120 }, (_, i) => [i * sentence.length + 8, i * sentence.length + 18, 'city']);
  const dataset = await read('a.jsonl', jsonLines({ text: sentence.repeat(120), label }));
  expect(dataset.examples[119]).toMatchObject({ id: '1.120', text: sentence.trim() });
  expect(mentions(dataset)).toEqual(Array(120).fill('St. Gallen/city'));
});

test.each<[string, (start: number, end: number, text: string) => unknown]>([
  ['a pair', (start, end) => ({ span: [start, end], type: 'city' })],
  ['a list of pairs', (start, end) => ({ offsets: [[start, end]], type: 'city' })],
  ['a pair in a tuple', (start, end) => [[start, end], 'city']],
  ["DataTurks's points", (start, end, text) => ({ points: [{ start, end: end - 1, text }], label: ['city'] })],
])('bounds as %s are read and written', async (_, spanOf) => {
  const dataset = await read('a.jsonl', jsonLines({ content: 'to Bonn now', annotation: [spanOf(3, 7, 'Bonn')] }));
  expect(mentions(dataset)).toEqual(['Bonn/city']);
  const { text } = await augment(dataset, [tagged('[Oslo](city) soon')]);
  expect(JSON.parse(text.split('\n')[1])).toEqual({ content: 'Oslo soon', annotation: [spanOf(0, 4, 'Oslo')] });
});
