import { describe, expect, test } from '@jest/globals';
import { convertDataset } from '../../src/formats/convert.js';
import { readDataset, readDatasets, type Dataset } from '../../src/formats/dataset.js';
import { readLabelNames } from '../../src/formats/label-names-file.js';
import { findSeparator } from '../../src/formats/joined-labels.js';
import { augment, jsonLines, labelled, read, save, scratch } from './files.js';

const SETS = [['a'], ['a', 'b'], ['b', 'c'], [], ['c'], ['a', 'c']];
const NAMES = ['a', 'b', 'c'];
const labelsOf = ({ file }: Dataset) => file.rows.map(({ labels }) => labels);
const table = (header: string, cells: (labels: string[]) => string, sets = SETS): string =>
  `${header}\n${sets.map((labels, i) => `text number ${i},${cells(labels)}\n`).join('')}`;
const records = (fields: (labels: string[]) => object): string =>
  jsonLines(...SETS.map((labels, i) => ({ text: `text number ${i}`, ...fields(labels) })));
const marks = (labels: string[]) => Object.fromEntries(NAMES.map((name) => [name, Number(labels.includes(name))]));
const column = (...cells: string[]): string =>
  table(
    'text,label',
    ([cell]) => `"${cell}"`,
    cells.map((cell) => [cell]),
  );
const several = (text: string, labels: string[]) => ({ id: text, text, labels, origin: 'lambada' });

describe('several labels on a row', () => {
  test.each<[string, string, string, string]>([
    ['commas', 'a.csv', table('text,label', (labels) => `"${labels.join(', ')}"`), 'new,"b, a"\nnone,\n'],
    ['bars', 'a.csv', table('text,label', (labels) => labels.join('|')), 'new,b|a\nnone,\n'],
    [
      'Python lists',
      'a.csv',
      table('text,label', (labels) => `"[${labels.map((label) => `'${label}'`).join(', ')}]"`),
      `new,"['b', 'a']"\nnone,[]\n`,
    ],
    [
      'NumPy arrays',
      'a.csv',
      table('text,label', (labels) => `[${labels.map((label) => `'${label}'`).join(' ')}]`),
      'none,[]\n',
    ],
    [
      '0 and 1',
      'a.csv',
      table('text,a,b,c', (labels) => Object.values(marks(labels)).join()),
      'new,1,1,0\nnone,0,0,0\n',
    ],
    [
      'crosses',
      'a.csv',
      table('Anfrage,a,b,c', (labels) => NAMES.map((name) => (labels.includes(name) ? 'x' : '')).join()),
      'new,x,x,\nnone,,,\n',
    ],
    ['lists', 'a.jsonl', records((labels) => ({ labels })), '"labels": ["b", "a"]}\n{"text": "none", "labels": []}'],
    ['joined strings', 'a.jsonl', records((labels) => ({ label: labels.join(';') })), '"label": "b;a"'],
    ['fields of marks', 'a.jsonl', records(marks), '"a": 1, "b": 1, "c": 0'],
    ['cats', 'a.jsonl', records((labels) => ({ cats: marks(labels) })), '{"a":1,"b":1,"c":0}'],
    [
      "spaCy's tuples",
      'a.json',
      JSON.stringify(SETS.map((labels, i) => [`text ${i}`, { cats: marks(labels) }])),
      '["new", {"cats": {"a":1,"b":1,"c":0}}]',
    ],
    ['accept', 'a.jsonl', records((accept) => ({ accept, answer: 'accept' })), '"accept": ["b", "a"]'],
    [
      'JSON-MIN',
      'a.jsonl',
      records((choices) => ({ topic: choices.length === 1 ? choices[0] : { choices } })),
      '{"choices": ["b", "a"]}',
    ],
    [
      'fastText',
      'a.ft',
      SETS.map((labels, i) => `${labels.map((label) => `__label__${label} `).join('')}text ${i}\n`).join(''),
      '__label__b __label__a new\nnone\n',
    ],
    [
      'choices',
      'a.json',
      JSON.stringify(
        SETS.map((choices, i) => ({
          data: { text: `text ${i}` },
          annotations: [{ result: choices.length > 0 ? [{ from_name: 'f', to_name: 't', value: { choices } }] : [] }],
        })),
      ),
      '"choices":["b","a"]',
    ],
  ])('as %s are read, and written alike', async (_, name, content, written) => {
    const dataset = await read(name, content);
    expect(labelsOf(dataset)).toEqual(SETS);
    const out = await augment(dataset, [several('new', ['b', 'a']), several('none', [])]);
    expect(out.text).toContain(written);
    expect(labelsOf(await readDataset(out.path)).map((labels) => labels?.toSorted())).toEqual([
      ...SETS,
      ['a', 'b'],
      [],
    ]);
  });

  test.each(['b.csv', 'b.xlsx', 'b.jsonl', 'b.ft'])('outlast a conversion to %s', async (name) => {
    const { path } = await convertDataset(
      await read(
        'a.jsonl',
        records((labels) => ({ labels })),
      ),
      scratch(name),
    );
    expect(labelsOf(await readDataset(path))).toEqual(SETS);
  });

  test.each([
    ['a comma in a name', ['Billing, general', 'Billing, general', 'Login', 'Post']],
    ['a hierarchy', ['shop|refund', 'shop|post', 'bank|card', 'bank|loan']],
    ['combined intents', ['fare', 'flight', 'flight#fare', 'time', 'flight#time']],
    ['decimal commas', ['1', '1,5', '2', '2,5', '5']],
  ])('%s stays whole', async (_, cells) => {
    expect(labelsOf(await read('a.csv', column(...cells))).flat()).toEqual(cells);
  });

  test('the task settles a doubtful cell', async () => {
    const content = column('a', 'b', 'a', 'a,b');
    await expect(read('a.csv', content)).rejects.toThrow(
      'a.csv:5: "a,b" may be one label or several; --task settles it',
    );
    const whole = await read('a.csv', content, { task: 'classification' });
    expect(labelsOf(whole)[3]).toEqual(['a,b']);
    expect(findSeparator('a.csv', whole.file.rows, 'many')).toBe(',');
  });

  test('a test file is split as the training file is', async () => {
    const test = save('t.csv', column('a', 'x|y'));
    const split = await readDatasets(
      save(
        'a.csv',
        table('text,label', (labels) => labels.join('|')),
      ),
      { test },
    );
    expect(labelsOf(split.test!)).toEqual([['a'], ['x', 'y']]);
    const whole = await readDatasets(save('a.csv', column('a', 'b')), {
      test: save('t.csv', column('a', 'b', 'a|b', 'b|a')),
    });
    expect(labelsOf(whole.test!)[2]).toEqual(['a|b']);
  });
});

describe('spellings', () => {
  test('of one entity type count as one', async () => {
    const { examples } = await read('a.conll', 'Anna B-per\nLind I-PER\nand O\nBo B-PER\nor O\nIda B-PER\n');
    expect(examples[0].spans?.map(({ type }) => type)).toEqual(['PER', 'PER', 'PER']);
  });

  test('of one label count as one, in the training file and beyond', async () => {
    const train = save('a.csv', column('refund', 'Refund', 'refund ', 'refund', '1.0', '01', '1.10', '1.1'));
    const both = await readDatasets(train, { test: save('t.csv', column('REFUND', '1')) });
    expect(labelsOf(both.train).flat()).toEqual([...Array<string>(4).fill('refund'), '1.0', '01', '1.10', '1.1']);
    expect(labelsOf(both.test!).flat()).toEqual(['refund', '1.0']);
  });

  test.each([
    ['a.csv', 'text,label,label_text\nmy money,0,refund\nmy box,1,post\n', 'new,1,post'],
    [
      'a.jsonl',
      jsonLines({ text: 'my money', label: 0, label_text: 'refund' }, { text: 'my box', label: 1, label_text: 'post' }),
      '"label": 1, "label_text": "post"',
    ],
  ])('numbers in %s go by the names beside them', async (name, content, written) => {
    const { train, test } = await readDatasets(save(name, content), { test: save('t.csv', column('1', '0')) });
    expect([...labelsOf(train), ...labelsOf(test!)].flat()).toEqual(['refund', 'post', 'post', 'refund']);
    expect((await augment(train, [labelled('new', 'post')])).text).toContain(written);
  });
});

describe('--label-names', () => {
  const names = { 0: { name: 'lost card' }, 1: { name: 'fees' } };
  const both = { 0: { name: 'lost card', description: 'It is gone' }, 1: { name: 'fees' } };
  test.each<[string, string, object]>([
    ['a.csv', 'Label;Name\n0;lost card\n1;fees\n', names],
    ['a.tsv', '0\tlost card\n1\tfees\n', names],
    ['a.txt', 'lost card\nfees\n', names],
    ['a.json', '["lost card", "fees"]', names],
    ['a.json', '{"id2label": {"0": "lost card", "1": "fees"}}', names],
    ['a.json', '{"lost card": 0, "fees": 1}', names],
    ['a.csv', 'description,id,name\nIt is gone,0,lost card\n,1,fees\n', both],
    ['a.yml', '0: {name: lost card, description: It is gone}\n1: fees\n', both],
    ['a.csv', 'name,description\nlost,It is gone\n', { lost: { description: 'It is gone' } }],
    ['a.json', '{"01": "Is the card gone?"}', { '01': { description: 'Is the card gone?' } }],
  ])('reads %s: %j', async (name, content, expected) => {
    expect(Object.fromEntries(await readLabelNames(save(name, content)))).toEqual(expected);
  });

  test('refuses a label with two names', async () => {
    await expect(readLabelNames(save('a.csv', '0,lost\n0,found\n'))).rejects.toThrow(
      'a.csv:2: the label "0" has two names',
    );
  });
});

describe('invisible characters', () => {
  const labelsRead = async (...cells: string[]) => labelsOf(await readDataset(save('a.csv', column(...cells))));

  test.each([...'\u200b\u200c\u200d\u200e\u202c\u2060\u00ad\ufe0f\u3164\u2800\u007f\u{e0041}'])(
    'such as %j make no class of their own',
    async (mark) => {
      const cells = [`refund${mark}`, `${mark} refund`, `re${mark}fund`, 'refund', `café${mark}`, 'café', mark];
      expect((await labelsRead(...cells)).flat()).toEqual([...Array<string>(4).fill('refund'), 'café', 'café']);
    },
  );

  test('stay where they shape an emoji or a letter', async () => {
    const flag = (region: string) =>
      `🏴${[...`${region}\u007f`].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join('')}`;
    const cells = ['❤\ufe0f', '👩\u200d💻', 'نامه\u200cها', flag('gbeng'), flag('gbsct')];
    expect((await labelsRead(...cells, '❤')).flat()).toEqual([...cells, cells[0]]);
  });

  test('are spelt out in the note, and make no type of entity', async () => {
    const rows = ['city', 'city\u200b'].map((label) => ({ text: 'to Bonn', spans: [{ start: 3, end: 7, label }] }));
    const { file, problems } = await readDataset(save('a.jsonl', jsonLines(...rows)));
    expect(file.labels!.types).toEqual(['city']);
    expect(problems.map(({ message }) => message).join()).toContain('"city", "city\\u200b" count as one');
  });
});
