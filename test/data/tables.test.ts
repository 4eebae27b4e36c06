import { readFile, truncate } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import writeWorkbook from 'write-excel-file/node';
import { readDataset, readDatasets, type ReadOptions } from '../../src/formats/dataset.js';
import { LIMITS } from '../../src/data/limits.js';
import { readTextList } from '../../src/formats/texts.js';
import { augment, jsonLines, labelled, pairs, read, samplePath, save } from './files.js';

const ROWS = [
  ['where is my card', 'card'],
  ['a café near me', 'food'],
  ['my card is lost', 'card'],
  ['I want some lunch', 'food'],
];
const body = (separator = ',', end = '\n'): string => ROWS.map((row) => row.join(separator) + end).join('');
const CLEAN = `text,label\n${body()}`;

describe('delimited files', () => {
  test.each<[string, string | Uint8Array]>([
    ['a BOM', `\ufeff${CLEAN}`],
    ['UTF-16 with tabs', Buffer.from(`\ufefftext\tlabel\r\n${body('\t', '\r\n')}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16()],
    ['semicolons', `text;label\n${body(';')}`],
    ['bars', `text|label\n${body('|')}`],
    ['a declared separator', `sep=;\ntext;label\n${body(';')}`],
    ['CR line ends', CLEAN.replaceAll('\n', '\r')],
    ['a title', `Requests, by intent\nExported in May,\n\n${CLEAN}`],
    ['blank rows', CLEAN.replaceAll('\n', '\n,\n\n')],
    ['padded, capitalised headers', ` Text , LABEL \n${body()}`],
    ['padded cells', `text, label\n${body(' , ')}`],
    ['spaces before quotes', `"text", "label"\n${ROWS.map(([text, label]) => `"${text}", "${label}"\n`).join('')}`],
    ['empty columns', CLEAN.replace(/^.+$/gm, ',$&,,')],
    ['a repeated header', CLEAN.replace('my card is', 'text,label\nmy card is')],
    ['no header', body()],
    ['no header, and ids', ROWS.map(([text, label], i) => `${i},${label},${text}\n`).join('')],
    ['names of several words', `What they said,What they want\n${body()}`],
    ['unusual names', `frage,thema\n${body()}`],
  ])('with %s read as the clean file does', async (_, content) => {
    expect(pairs(await read('a.csv', content))).toEqual(ROWS);
  });

  test('unusual names are a header also above a second column of classes', async () => {
    const rows = [...ROWS, ...ROWS].map(([text, label], i) => `${i};${text} ${i};${label};${i % 3 ? 'Ann' : 'Bob'}\n`);
    const dataset = await read('a.csv', `Nr;Customer said;Topic of chat;Checked by\n${rows.join('')}`);
    expect(dataset.examples.map(({ label }) => label)).toEqual([...ROWS, ...ROWS].map(([, label]) => label));
  });

  test('a test file may lack the columns that were named for the training file', async () => {
    const own = save('a.csv', `said,topic,desk\n${body(',', ',north\n')}`);
    const options = { textColumn: 'said', labelColumn: 'topic' };
    const { test: held } = await readDatasets(own, { ...options, test: save('b.csv', CLEAN) });
    expect(pairs(held!)).toEqual(ROWS);
    const ofDesks = { ...options, labelColumn: 'desk', test: save('b.csv', CLEAN) };
    await expect(readDatasets(own, ofDesks)).rejects.toThrow('"desk" is not among the columns');
  });

  test('a label that is a usual column name makes no header', async () => {
    expect((await read('a.csv', 'why,question\ngo home now,order\nis it late,question\n')).examples).toHaveLength(3);
  });

  test('ids are line numbers, also after a text of two lines', async () => {
    const { examples } = await read('a.csv', 'text,label\r\n"one\r\ntwo",a\r\n\r\nthree,b\r\n');
    expect(examples.map(({ id }) => id)).toEqual(['2', '5']);
  });

  test('a TSV may use quotation marks as ordinary characters', async () => {
    const dataset = await read('a.tsv', 'text\tlabel\n"so it begins\ta\n"Dune" is long\tb\n');
    expect(pairs(dataset)).toEqual([
      ['"so it begins', 'a'],
      ['"Dune" is long', 'b'],
    ]);
  });

  test('options choose columns by name or number', async () => {
    const content = 'a,b,c\none two,x,p\nthree four,x,p\nfive six,y,q\n';
    await expect(read('a.csv', content)).rejects.toThrow(/a\.csv:1: cannot tell .*--label-column/);
    expect(pairs(await read('a.csv', content, { labelColumn: 'C' }))[0]).toEqual(['one two', 'p']);
    expect(pairs(await read('a.csv', content, { textColumn: '1', labelColumn: '2' }))[0]).toEqual(['one two', 'x']);
    await expect(read('a.csv', content, { textColumn: 'body' })).rejects.toThrow(
      '"body" is not among the columns "a", "b", "c"',
    );
  });

  test.each([
    ['text,label\nhi,a\nyes, please,b\n', /a\.csv:3: this row has 3 cells/],
    ['text,label\nhi,a\n"open,b\nmore,a\n', /a\.csv:3: a quotation mark/],
    ['text,label\n"open,b\nsay "hi" now,a\n', /a\.csv:2: a quotation mark/],
    ['text\nhello there\n', /a\.csv:1: found only the column "text"/],
    ['id,text\n1,a b\n2,c d\n3,e f\n', /cannot tell which column holds the label/],
    ['text,intent,category\nhi,a,b\n', /"intent", "category".*--label-column/],
    ['', /a\.csv: the file is empty/],
  ])('%j is refused', async (content, message) => {
    await expect(read('a.csv', content)).rejects.toThrow(message);
  });

  test('bytes of another encoding are refused until it is named', async () => {
    const bytes = Buffer.from(CLEAN.replace('lunch', '\x80'), 'latin1');
    await expect(read('a.csv', bytes)).rejects.toThrow(/a\.csv:3: .*--encoding/);
    await expect(read('a.csv', Buffer.from('text,label\na,b\n', 'utf16le'))).rejects.toThrow('--encoding');
    expect(pairs(await read('a.csv', bytes, { encoding: 'latin-1' }))[3][0]).toBe('I want some €');
  });

  test('a missing file, and one past the limit, are refused', async () => {
    const path = save('a.csv', CLEAN);
    await expect(readDataset(`${path}x`)).rejects.toThrow('a.csvx: no such file');
    await expect(read('b.csv', 'a,b\n'.repeat(LIMITS.rows + 1000))).rejects.toThrow('limit of 2,000,000 rows');
    await truncate(path, LIMITS.fileBytes + 1);
    await expect(readDataset(path)).rejects.toThrow('over the limit of 200 MB');
  });
});

test('a no-break space ends a fastText label', async () => {
  expect(pairs(await read('a.txt', '__label__food\u00a0some lunch\n'))).toEqual([['some lunch', 'food']]);
});

describe('workbooks', () => {
  const SHEET = 'xl/worksheets/sheet2.xml';
  const edited = async (edit: (xml: string) => string): Promise<Uint8Array> => {
    const parts = unzipSync(await readFile(samplePath('xlsx')));
    return zipSync({ ...parts, [SHEET]: strToU8(edit(strFromU8(parts[SHEET]))) }, { level: 1 });
  };

  test('new rows are strings inside the table, and all else stays', async () => {
    const bytes = await readFile(samplePath('xlsx'));
    const [before, after] = [
      bytes,
      (await augment(await read('a.xlsx', bytes), [labelled('=1+1', 'greet')])).bytes,
    ].map((zip) => unzipSync(zip));
    const sheet = strFromU8(after[SHEET]);
    expect(sheet).toContain('<c r="B7" t="inlineStr"><is><t xml:space="preserve">=1+1</t>');
    expect(sheet.match(/<f>/g)).toHaveLength(3);
    expect(
      sheet
        .match(/<row r="\d+"/g)
        ?.join('')
        .match(/\d+/g),
    ).toEqual(['1', '3', '4', '5', '6', '7', '40']);
    expect(strFromU8(after['xl/tables/table1.xml'])).toContain('ref="B3:D7"');
    expect(after['xl/styles.xml']).toEqual(before['xl/styles.xml']);
  });

  test('a label that is a number stays one', async () => {
    const bytes = await writeWorkbook([
      ['text', 'label'],
      ['good', 1],
      ['bad', '01'],
    ]).toBuffer();
    const out = await augment(await read('a.xlsx', bytes), [labelled('fine', '1'), labelled('poor', '01')]);
    expect(pairs(await readDataset(out.path)).map(([, label]) => label)).toEqual(['1', '01', '1', '01']);
    expect(strFromU8(unzipSync(out.bytes)['xl/worksheets/sheet1.xml'])).toContain('<c r="B4" t="n"><v>1</v>');
  });

  test('one that expands enormously is refused', async () => {
    const far = await edited((xml) =>
      xml.replace('<row r="40"', '<row r="1048576"').replace('r="B40"', 'r="XFD1048576"'),
    );
    await expect(read('a.xlsx', far)).rejects.toThrow('limit of 20,000,000 cells');
    const bomb = zipSync({ [SHEET]: new Uint8Array(LIMITS.workbookBytes + 1) }, { level: 1 });
    await expect(read('a.xlsx', bomb)).rejects.toThrow('once unpacked');
    await expect(read('a.xlsx', CLEAN)).rejects.toThrow('not a readable .xlsx workbook');
  });
});

describe('several columns as one text', () => {
  const TICKETS = [
    ['Crash\n=it closes\nat once', 'bug'],
    ['Dark mode', 'wish'],
    ['It hangs', 'bug'],
  ];
  const csv = (header: string) => `${header}\n"=it closes\nat once",Crash,bug\n,Dark mode,wish\nIt hangs, ,bug\n`;
  const records = jsonLines(
    { id: 1, Subject: 'Crash', message: '=it closes\nat once', label: 'bug' },
    { id: 2, Subject: 'Dark mode', message: null, label: 'wish' },
    { id: 3, message: 'It hangs', label: 'bug' },
  );

  test.each<[string, string, ReadOptions, string[]]>([
    ['a.csv', csv('body,title,label'), {}, ['title', 'body']],
    ['a.csv', csv('b,a,c'), { textColumn: 'a, b' }, ['a', 'b']],
    ['a.csv', csv('b,a,label'), { textColumn: '2,1' }, ['a', 'b']],
    ['a.csv', csv('b,a,label'), { knownColumns: ['a', 'b'] }, ['a', 'b']],
    ['a.jsonl', records, {}, ['Subject', 'message']],
  ])('%s with %#: they are read, and written back apart', async (name, content, options, names) => {
    const dataset = await read(name, content, options);
    expect(pairs(dataset)).toEqual(TICKETS);
    expect(dataset.textColumns).toEqual(names);
    expect(await readTextList(dataset.path, options)).toEqual(TICKETS.map(([text]) => text));
    const { path, text } = await augment(dataset, [labelled('Slow\n-it takes\n\na minute', 'bug')]);
    expect(text).toMatch(/"'-it takes\n\na minute",Slow,bug|"Subject": "Slow", "message": "-it takes/);
    expect(pairs(await readDataset(path, options)).at(-1)).toEqual(['Slow\n-it takes\n\na minute', 'bug']);
  });

  test.each([
    ['a subject that is the label', 'message,subject\nadd two,sums\nadd six,sums\n', ['add two', 'sums']],
    ['a review beside them', 'title,description,review,label\nMug,It is red,I like it,good\n', ['I like it', 'good']],
  ])('they are not joined with %s', async (_, content, first) => {
    expect(pairs(await read('a.csv', content))[0]).toEqual(first);
  });

  test('offsets cannot count in several fields', async () => {
    const marked = jsonLines({ a: 'to Bonn', b: 'soon', spans: [{ start: 3, end: 7, label: 'city' }] });
    await expect(read('a.jsonl', marked, { textColumn: 'a,b' })).rejects.toThrow('entities are marked in one field');
  });
});

describe('rows of totals', () => {
  test.each([
    `${CLEAN}Total,4\n`,
    `${CLEAN}Total,4\n`.replaceAll('\n', ',remark\n'),
    CLEAN.replace('my card is', 'Grand total:,=COUNTA(B2:B3)\nmy card is'),
  ])('are skipped with a warning', async (content) => {
    const dataset = await read('a.csv', content);
    expect(pairs(dataset)).toEqual(ROWS);
    expect(dataset.problems.map(({ kind }) => kind)).toEqual(['totals']);
  });

  test.each(['text,label\nthe sum,1\nthe date,0\ntotal,1\n', 'text,label\n12.50,total\nMay,date\n3.20,total\n'])(
    'are told from examples',
    async (content) => expect((await read('a.csv', content)).examples).toHaveLength(3),
  );
});

describe('fastText saved as a table', () => {
  test.each([',', ';'])('a label ends at %s', async (separator) => {
    const lines = ROWS.map(([text, label], i) => `__label__${label}${separator}${i ? text : `"${text}"`}\n`);
    const { path } = await augment(await read('a.txt', lines.join('')), [labelled('"no", thanks', 'food')]);
    expect(pairs(await readDataset(path))).toEqual([...ROWS, ['"no", thanks', 'food']]);
  });

  test('labels that recur with their commas stay whole', async () => {
    const lines = ROWS.map(([text, label]) => `__label__${label},x ${text}\n`);
    expect(pairs(await read('a.txt', lines.join('')))).toEqual(ROWS.map(([text, label]) => [text, `${label},x`]));
  });
});

describe('texts and labels in two files', () => {
  function folder(files: Record<string, string>): string {
    const first = save('train_text.txt', ROWS.map(([text]) => `${text}\n`).join(''));
    for (const [name, content] of Object.entries(files)) save(name, content, first);
    return dirname(first);
  }
  const TRAIN = { 'train_labels.txt': '0\n1\n0\n1\n', 'mapping.txt': '0\tcard\n1\tfood' };

  test('a folder gives its training pair, and a file its own', async () => {
    const path = folder({ ...TRAIN, 'test_text.txt': 'a, b\nc, d\n', 'test_labels.txt': '1\n1\n' });
    expect(pairs(await readDataset(path))).toEqual(ROWS);
    expect(pairs(await readDataset(join(path, 'test_text.txt')))).toEqual([
      ['a, b', 'food'],
      ['c, d', 'food'],
    ]);
  });

  test.each([
    ['0\n1\n0\n', 'train_labels.txt:4: this file has 3 lines and train_text.txt has 4'],
    ['0\n1\n0\n2\n', 'train_labels.txt:4: mapping.txt has no name for the label "2"'],
  ])('labels that do not fit are refused', (labels, cause) =>
    expect(readDataset(folder({ ...TRAIN, 'train_labels.txt': labels }))).rejects.toThrow(cause),
  );

  test("a list of the labels' names makes no pair", async () => {
    const data = save('data.txt', '__label__a one\n__label__b two\n');
    save('labels.txt', 'a\nb\n', data);
    expect((await readDataset(data)).format).toBe('fasttext');
  });
});
