import { dirname } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import writeWorkbook from 'write-excel-file/node';
import { checkDatasets } from '../../src/formats/check.js';
import { readDataset, readDatasets } from '../../src/formats/dataset.js';
import { withoutRows } from '../../src/formats/without-rows.js';
import { augment, jsonLines, labelled, mentions, pairs, read, save, tagged } from './files.js';

const CLASSES = { card: ['where is my card', 'my card is lost'], food: ['a café near me', 'I want some lunch'] };
const GROUPS = Object.entries(CLASSES);
const ROWS = GROUPS.flatMap(([label, texts]) => texts.map((text) => [text, label]));
const RECORDS = ROWS.map(([text, label]) => ({ text, label }));
const json = (value: unknown) => JSON.stringify(value, null, 1);
const table = (header: string, line: (text: string, label: string, i: number) => string) =>
  `${header}\n${ROWS.map(([text, label], i) => `${line(text, label, i)}\n`).join('')}`;

describe('classes', () => {
  test.each([
    [
      'patterns',
      'a.json',
      json({ intents: GROUPS.map(([tag, patterns]) => ({ tag, patterns, responses: ['ok then'] })) }),
    ],
    [
      'examples and a description',
      'a.json',
      json(
        GROUPS.map(([name, texts]) => ({
          name,
          description: `all about ${name}`,
          examples: texts.map((text) => ({ text })),
        })),
      ),
    ],
    ['a key for each class', 'a.json', json(CLASSES)],
    [
      "Alexa's model",
      'a.json',
      json({
        interactionModel: {
          languageModel: {
            intents: [{ name: 'Stop', samples: [] }, ...GROUPS.map(([name, samples]) => ({ name, samples }))],
          },
        },
      }),
    ],
    ['a class on each line', 'a.jsonl', jsonLines(...GROUPS.map(([intent, utterances]) => ({ intent, utterances })))],
    [
      'YAML',
      'a.yml',
      `\`\`\`yaml\nintents:\n${GROUPS.map(([name, texts]) => `  ${name}: [${texts.join(', ')}]\n`).join('')}\`\`\`\n`,
    ],
    ['columns of JSON', 'a.json', json({ text: ROWS.map(([text]) => text), label: ROWS.map(([, label]) => label) })],
    ['a fence', 'a.md', `Here are the rows, José:\n\n\`\`\`jsonl\n${jsonLines(...RECORDS)}\`\`\`\nAnything else?\n`],
    ['NaN and commas after lines', 'a.jsonl', jsonLines(...RECORDS).replaceAll('}', ', "score": NaN,},')],
    ['NaN and a trailing comma', 'a.json', json(RECORDS).replaceAll('\n }', ', "score": NaN}').replace(/\n]$/, ',\n]')],
    [
      "doccano's annotations",
      'a.jsonl',
      jsonLines(
        ...ROWS.map(([text, label], i) => ({
          text,
          annotations: [{ label, user: 1 }],
          annotation_approver: 'ab'[i % 2],
        })),
      ),
    ],
    [
      'predictions beside it',
      'a.csv',
      table('text,predicted,thema,annotator', (text, label, i) => `${text},card,${label},${'ab'[i % 2]}`),
    ],
    ['merged cells saved as CSV', 'a.csv', table('label,text', (text, label, i) => `${i % 2 ? '' : label},${text}`)],
    ['commas after fastText labels', 'a.txt', table('', (text, label) => `__label__${label} , ${text}`)],
  ])('with %s read as the clean file does, and take a row', async (_, name, content) => {
    const dataset = await read(name, content);
    expect(pairs(dataset)).toEqual(ROWS);
    const out = await augment(dataset, [labelled('some soup', 'food')]);
    expect(pairs(await readDataset(out.path))).toEqual([...ROWS, ['some soup', 'food']]);
    expect(out.notes.join().includes('JSON Lines')).toBe(!dataset.file.appender);
  });

  test('may have a column each, a sheet each or a file each', async () => {
    const columns = 'card,food\nwhere is my card,a café near me\nmy card is lost,I want some lunch\n';
    await expect(read('a.csv', columns)).rejects.toThrow('add --task classification');
    expect(pairs(await read('a.csv', columns, { task: 'classification' }))).toEqual(ROWS);
    expect(pairs(await read('a.csv', `${columns},a bun\n`))).toEqual([...ROWS, ['a bun', 'food']]);
    const sheets = GROUPS.map(([sheet, texts]) => ({ sheet, data: texts.map((text) => [text]) }));
    expect(pairs(await read('a.xlsx', await writeWorkbook(sheets).toBuffer()))).toEqual(ROWS);
    const first = save('card.txt', CLASSES.card.join('\n'));
    save('food.txt', CLASSES.food.join('\n'), first);
    expect(pairs(await readDataset(dirname(first)))).toEqual(ROWS);
  });

  test('a hidden sheet is passed over, and merged cells label all their rows', async () => {
    const data = [['text', 'label'], ...ROWS.map(([text, label], i) => [text, i === 1 ? null : label])];
    const parts = unzipSync(
      await writeWorkbook([
        { sheet: 'old', data: [data[0], ['gone', 'x']] },
        { sheet: 'new', data },
      ]).toBuffer(),
    );
    const edit = (name: string, from: string, to: string) =>
      (parts[name] = strToU8(strFromU8(parts[name]).replace(from, to)));
    edit('xl/workbook.xml', 'name="old"', 'name="old" state="hidden"');
    edit('xl/worksheets/sheet2.xml', '</sheetData>', '</sheetData><mergeCells><mergeCell ref="B2:B3"/></mergeCells>');
    expect(pairs(await read('a.xlsx', zipSync(parts)))).toEqual(ROWS);
  });

  test('stray quotes swallow no rows', async () => {
    const stray = (mark: string) =>
      table(`text${mark}label`, (text, label, i) => `${i === 0 ? '"' : ''}${text}${i === 2 ? '"' : ''}${mark}${label}`);
    expect((await read('a.tsv', stray('\t'))).examples).toHaveLength(4);
    await expect(read('a.csv', stray(','))).rejects.toThrow('a.csv:2: a stray quotation mark');
    expect((await read('a.csv', 'text,label\n"Hi, Bo\nwell, no",a\nbye,b\n')).examples).toHaveLength(2);
  });

  test('a list of several lines is one text', async () => {
    const text = 'mug, broken\nplate, broken\nbowl, chipped';
    for (const each of [text, text.replaceAll(' ', '')])
      expect(pairs(await read('a.csv', `text,label\n"${each}",damage\nhello,greet\n`))[0]).toEqual([each, 'damage']);
  });

  test.each([',', '\t'])('texts that look like rows between %j are read as they were written', async (mark) => {
    const line = fc.array(fc.constantFrom('mug', 'card', ' card', 'food', '"a"'), { minLength: 1, maxLength: 3 });
    const texts = fc.array(
      line.map((cells) => cells.join(mark)),
      { minLength: 2, maxLength: 4 },
    );
    const dataset = await read(
      'a.csv',
      table(`text${mark}label`, (text, label) => text + mark + label),
    );
    const readsBack = async (lines: string[]) => {
      const text = lines.join('\n').trim();
      const bytes = (await dataset.file.appender!.write([{ text, labels: ['card'] }])) as Uint8Array;
      expect(pairs(await read('a.csv', bytes))).toEqual([...ROWS, [text, 'card']]);
    };
    await fc.assert(fc.asyncProperty(texts, readsBack), { seed: 1, numRuns: 100 });
  });

  test('withheld labels score nothing', async () => {
    const files = await readDatasets(save('a.csv', 'text,label\nbad,-1\ngood,1\n'), {
      test: save('t.csv', 'text,label\nso,-1\n'),
    });
    expect(checkDatasets(files).problems[0]).toMatchObject({ severity: 'error', kind: 'withheld-labels' });
  });
});

const SENTENCES = [
  { tokens: ['to', 'New', 'York'], tags: ['O', 'B-LOC', 'I-LOC'] },
  { tokens: ['Anna', 'is', 'here'], tags: ['B-PER', 'O', 'O'] },
];
const NAMES = ['O', 'B-LOC', 'I-LOC', 'B-PER'];
const FOUND = ['New York/LOC', 'Anna/PER'];
const SPANS = [
  { text: 'to New York', span: { start: 3, end: 11, label: 'LOC' } },
  { text: 'Anna is here', span: { start: 0, end: 4, label: 'PER' } },
];
const tokenRows = (
  header: string,
  line: (token: string, tag: string, sentence: number, i: number) => string,
  gap = '',
) =>
  header +
  SENTENCES.map(({ tokens, tags }, n) => tokens.map((token, i) => `${line(token, tags[i], n + 1, i)}\n`).join('')).join(
    gap,
  );
const python = (items: string[]) => `[${items.map((item) => `'${item}'`).join(', ')}]`;

describe('entities', () => {
  test.each([
    [
      'sentence ids',
      'a.csv',
      tokenRows('sentence_id,word,tag\n', (token, tag, n) => `${n},${token},${tag}`),
      '3,Oslo,B-LOC',
    ],
    ['ids between tabs', 'a.tsv', tokenRows('', (token, tag, n) => `${n}\t${token}\t${tag}`), '3\tOslo\tB-LOC'],
    [
      'ids given once',
      'a.csv',
      tokenRows('Sentence #,Word,POS,Tag\n', (token, tag, n, i) => `${i ? '' : `Sentence: ${n}`},${token},NN,${tag}`),
      'Sentence: 3,in,,O\n,Oslo',
    ],
    [
      'bare types and empty rows',
      'a.csv',
      tokenRows('word;label\n', (token, tag) => `${token};${tag.replace(/^.-/, '')}`, ';\n'),
      'Oslo;LOC',
    ],
    [
      'bare types in CoNLL',
      'a.conll',
      tokenRows('', (token, tag) => `${token} ${tag.replace(/^.-/, '')}`, '\n'),
      'Oslo LOC',
    ],
    ['numbers in CoNLL', 'a.conll', tokenRows('', (token, tag) => `${token} ${NAMES.indexOf(tag)}`, '\n'), 'Oslo 1'],
    [
      'numbers in JSON',
      'a.jsonl',
      jsonLines(...SENTENCES.map(({ tokens, tags }) => ({ tokens, ner_tags: tags.map((tag) => NAMES.indexOf(tag)) }))),
      '[0,1]',
    ],
    [
      'Python lists',
      'a.csv',
      `tokens,tags\n${SENTENCES.map(({ tokens, tags }) => `"${python(tokens)}","${python(tags)}"\n`).join('')}`,
      `"['O', 'B-LOC']"`,
    ],
    [
      'tags between spaces',
      'a.csv',
      `text,labels\n${SENTENCES.map(({ tokens, tags }) => `${tokens.join(' ')},${tags.join(' ')}\n`).join('')}`,
      'in Oslo,O B-LOC',
    ],
    [
      'spans in cells',
      'a.csv',
      `text;entities\n${SPANS.map(({ text, span }) => `${text};[(${span.start}, ${span.end}, '${span.label}')]\n`).join('')}`,
      "[[3, 7, 'LOC']]",
    ],
    [
      'a mention on each row',
      'a.csv',
      `text,start,end,label\n${SPANS.map(({ text, span }) => `${text},${Object.values(span).join()}\n`).join('')}`,
      '"start":3',
    ],
    [
      'token offsets',
      'a.json',
      json([
        { tokens: SENTENCES[0].tokens, entities: [{ type: 'LOC', start: 1, end: 3 }] },
        { tokens: SENTENCES[1].tokens, entities: [{ type: 'PER', start: 0, end: 1 }] },
      ]),
      '"start":1,"end":2',
    ],
    [
      'predictions first',
      'a.jsonl',
      jsonLines(...SPANS.map(({ text, span }) => ({ text, prediction: [[0, 2, 'X']], annotation: [span] }))),
      '"annotation"',
    ],
    [
      'LUIS',
      'a.json',
      json({
        intents: [{ name: 'go' }],
        utterances: SPANS.map(({ text, span }) => ({
          text,
          intent: 'go',
          entities: [{ entity: span.label, startPos: span.start, endPos: span.end - 1 }],
        })),
      }),
      '"endPos":6',
    ],
    [
      'Dialogflow',
      'a.json',
      json([
        {
          displayName: 'go',
          trainingPhrases: [
            { parts: [{ text: 'to ' }, { text: 'New York', alias: 'LOC' }] },
            { parts: [{ text: 'Anna', alias: 'PER' }] },
          ],
        },
      ]),
      '"start":3',
    ],
  ])('with %s are read, and written alike', async (_, name, content, written) => {
    const options = { task: 'ner', labelNames: save('names.txt', NAMES.join('\n')) } as const;
    const dataset = await read(name, content, options);
    expect(mentions(dataset)).toEqual(FOUND);
    const out = await augment(dataset, [tagged('in [Oslo](LOC)')]);
    expect(out.text).toContain(written);
    const back = await readDataset(out.path, options);
    expect(mentions(back)).toEqual([...FOUND, 'Oslo/LOC']);
    expect((await withoutRows(back, [back.file.rows[2]], options)).file.rows).toHaveLength(2);
  });

  test('a type may have a space', async () => {
    const dataset = await read('a.conll', 'to -X- _ O\nNew -X- _ B-Big City\nYork -X- _ I-Big City\n');
    expect(mentions(dataset)).toEqual(['New York/Big City']);
    expect((await augment(dataset, [tagged('[Oslo](Big City)')])).text).toContain('Oslo _ _ B-Big City');
  });
});

describe('fields', () => {
  const task = (data: object, ...result: object[]) => ({ data, annotations: [{ result }] });
  const region = (from_name: string, type: string) => ({
    from_name,
    to_name: 'body',
    value: { start: 0, end: 4, labels: [type] },
  });
  const choice = (from_name: string) => ({ from_name, to_name: 'body', value: { choices: [from_name] } });

  test.each([
    [
      'a.jsonl',
      jsonLines({ text: 'Anna', spans: [[0, 4, 'a']], entities: [[0, 4, 'b']] }),
      '"spans", "entities"',
      { labelColumn: 'spans' },
    ],
    ['a.jsonl', jsonLines({ text: 'Anna', prediction: [[0, 4, 'a']] }), '"prediction"', { labelColumn: 'prediction' }],
    [
      'a.jsonl',
      jsonLines({ tokens: ['Anna'], tags: ['B-a'], gold: ['B-a'] }),
      '"tags", "gold"',
      { labelColumn: 'gold' },
    ],
    [
      'a.csv',
      table('description,Anfrage,label', (text, label) => `about ${label},${text},${label}`),
      '"description", "Anfrage"',
      { textColumn: 'Anfrage' },
    ],
    [
      'a.csv',
      table('text,approver', (text, _, i) => `${text},${'ab'[i % 2]}`),
      '"approver"',
      { labelColumn: 'approver' },
    ],
    ['a.json', json([task({ text: 'Anna' }, choice('a'), choice('b'))]), '"a", "b"', { labelColumn: 'b' }],
    [
      'a.json',
      json([task({ text: '/data/upload/1/a.txt', body: 'Anna' }, region('e', 'a'))]),
      'the path of a file',
      { textColumn: 'body' },
    ],
  ])('in doubt are listed, and the advice works (%#)', async (name, content, message, advice) => {
    await expect(read(name, content)).rejects.toThrow(message);
    await expect(read(name, content)).rejects.toThrow('textColumn' in advice ? '--text-column' : '--label-column');
    expect((await read(name, content, advice)).examples).not.toHaveLength(0);
  });

  test("new Label Studio rows use each type's own control", async () => {
    const dataset = await read(
      'a.json',
      json([task({ text: 'Anna' }, region('who', 'PER')), task({ text: 'Bonn' }, region('where', 'LOC'))]),
    );
    const added = (JSON.parse((await augment(dataset, [tagged('[Bo](PER) in [Oslo](LOC)')])).text) as unknown[])[2];
    expect(added).toMatchObject({
      annotations: [{ result: [{ from_name: 'who', to_name: 'body' }, { from_name: 'where' }] }],
    });
  });

  test('new Prodigy choice rows have the options', async () => {
    const options = [
      { id: 'a', text: 'A' },
      { id: 'b', text: 'B' },
    ];
    const dataset = await read(
      'a.jsonl',
      jsonLines({ text: 'hi', options, accept: ['a'], answer: 'accept', _view_id: 'choice' }),
    );
    const { text } = await augment(dataset, [labelled('yo', 'a')]);
    expect(JSON.parse(text.split('\n')[1])).toEqual({
      text: 'yo',
      options,
      accept: ['a'],
      answer: 'accept',
      _view_id: 'choice',
    });
  });
});
