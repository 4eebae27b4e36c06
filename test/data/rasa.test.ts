import { cp } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { convertDataset } from '../../src/formats/convert.js';
import { readDataset } from '../../src/formats/dataset.js';
import { augment, labelled, read, samplePath, scratch, tagged } from './files.js';

const NLU = `nlu:
- intent: travel
  examples: |
    - from [Bonn]{"entity": "city", "role": "origin"} to [Rome]{"entity": "city", "role": "goal"}
    - to [the big apple]{"entity": "city", "value": "NYC", "role": "goal"}
    - go [first](cabin) class
# Shops
- intent: shop
  examples: |
    - what did I spend at [Target](vendor)
    - when was [he](person) born
- intent: refund
  examples: |
    - money back from [Ikea](vendor)`;

test('a span starts at its markup, not at an earlier match', async () => {
  const { examples } = await read('nlu.yml', NLU, { task: 'ner' });
  expect(examples[4]).toMatchObject({
    id: '11',
    text: 'when was he born',
    spans: [{ start: 9, end: 11, type: 'person' }],
  });
});

test.each([
  [
    'travel',
    'to Bonn from the big apple',
    'to [Bonn]{"entity": "city", "role": "goal"} from [the big apple]{"entity": "city", "value": "NYC", "role": "origin"}',
  ],
  ['travel', 'First class please', '[First](cabin) class please'],
  ['shop', "the first of target's bills", "the first of [target](vendor)'s bills"],
  ['refund', 'a refund from Target', 'a refund from [Target](vendor)'],
  ['refund', 'he missed the target', 'he missed the target'],
])('a new %s row "%s" is marked up as the user marks up', async (intent, text, expected) => {
  const out = await augment(await read('nlu.yml', NLU), [labelled(text, intent)]);
  const { nlu } = parse(out.text) as { nlu: { intent: string; examples: string }[] };
  expect(
    nlu
      .find((item) => item.intent === intent)
      ?.examples.trimEnd()
      .split('\n')
      .at(-1),
  ).toBe(`- ${expected}`);
  expect(out.text.replace(`\n    - ${expected}`, '')).toBe(NLU);
});

test.each(['\r\n', '\r'])('lines may end in %j', async (end) => {
  const content = NLU.replaceAll('\n', end);
  const out = await augment(await read('nlu.yml', content), [labelled('my money', 'refund')]);
  expect(out.text).toBe(`${content}${end}    - my money`);
});

test('a row in which a role cannot be told is left out', async () => {
  const out = await augment(await read('nlu.yml', NLU), [labelled('I like Rome', 'travel')]);
  expect(out).toMatchObject({ written: 0, text: NLU, notes: [expect.stringContaining('role')] });
});

test.each([
  ['a bill from Best Buy', 0],
  ['a bill from Target Express', 0],
  ['Thanks. What did I spend at Target', 1],
])('a new row "%s" is written only if no name in it stays bare', async (text, written) => {
  expect(await augment(await read('nlu.yml', NLU), [labelled(text, 'shop')])).toMatchObject({ written });
});

test("a new row of entities takes its source's intent and roles", async () => {
  const out = await augment(await read('nlu.yml', NLU, { task: 'ner' }), [
    { ...tagged('fly to [Oslo](city)'), source: '4' },
  ]);
  expect(out.text).toContain('class\n    - fly to [Oslo]{"entity": "city", "role": "goal"}\n# Shops');
});

test('YAML that expands enormously, or is not training data, is refused', async () => {
  const levels = Array.from(
    { length: 10 },
    (_, i) => `a${i + 1}: &a${i + 1} [${Array(9).fill(`*a${i}`).join(', ')}]\n`,
  );
  await expect(read('a.yml', `a0: &a0 [x]\n${levels.join('')}${NLU}`)).rejects.toThrow('expand past the limit');
  await expect(read('a.yml', `a: &a x\nb: [${'*a, '.repeat(101)}]\n${NLU}`)).rejects.toThrow('limit of 100 uses');
  await expect(read('a.yml', 'stories: []\n')).rejects.toThrow('a.yml:1: expected Rasa training data');
  await expect(read('a.yml', 'nlu:\n- intent: a\n  examples: [x\n')).rejects.toThrow(
    /a\.yml:\d: this is not valid YAML/,
  );
});

const BLOCKS = `
- synonym: NYC
  examples: |
    - Gotham
- lookup: city
  examples: |
    - Oslo
- regex: zip
  examples: |
    - \\d{5}
`;

test.each([
  ['b.yml', 'rasa-yaml'],
  ['b.md', 'rasa-markdown'],
  ['b.json', 'rasa-json'],
])('values, roles and blocks outlast a conversion to %s', async (name, format) => {
  const source = await read('nlu.yml', NLU + BLOCKS, { task: 'ner' });
  const back = await readDataset((await convertDataset(source, scratch(name), format)).path, { task: 'ner' });
  expect(back.examples[1].spans).toEqual([{ start: 3, end: 16, type: 'city', value: 'NYC', role: 'goal' }]);
  expect(Object.fromEntries(back.synonyms!)).toEqual({ 'the big apple\ncity': 'NYC', gotham: 'NYC' });
  expect(back.lookups).toEqual([{ type: 'city', text: 'Oslo' }]);
  expect(back.file.blocks).toContainEqual({ kind: 'regex', name: 'zip', items: ['\\d{5}'] });
});

test('a row whose bracket Rasa would take for the start of a mention is left out', async () => {
  const out = await augment(await read('nlu.yml', NLU), [
    labelled('a [ refund from Ikea', 'refund'),
    labelled('see [1] Ikea', 'refund'),
  ]);
  expect(out).toMatchObject({ written: 1, notes: [expect.stringContaining('brackets')] });
});

test('a project gives one YAML file with the rows and blocks of its data folder', async () => {
  const project = scratch('bot');
  await cp(samplePath('rasa-project'), project, { recursive: true });
  const out = await augment(await readDataset(project), [labelled('hi there', 'greet')]);
  expect(out.path).toBe(`${project}.augmented.yml`);
  expect(out.text).toContain('- hi there\n');
  expect(out.text).toContain('- synonym: NYC');
  expect(out.text).not.toContain('held out');
});
