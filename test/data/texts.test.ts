import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { isEnglish } from '../../src/runs/planning/language.js';
import { readDataset, type ReadOptions } from '../../src/formats/dataset.js';
import { linesOf } from '../../src/formats/lines.js';
import { readTexts } from '../../src/formats/texts.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();

async function textsIn(name: string, content: string | Uint8Array, options?: ReadOptions): Promise<string[]> {
  const path = join(scratch(), name);
  const texts: string[] = [];
  writeFileSync(path, content);
  for await (const batch of readTexts(path, options)) texts.push(...batch.map(({ text }) => text));
  return texts;
}

const TEXTS = ['hello, where is Zoë', 'well, I paid'];

test.each<[string, string | Uint8Array, ReadOptions?]>([
  ['a.txt', TEXTS.join('\n')],
  ['notes', `\ufeff${TEXTS.join('\r\n')}\r\n`],
  ['a.txt', Buffer.from(`\ufeff${TEXTS.join('\r\n')}`, 'utf16le')],
  ['a.txt', Buffer.from(TEXTS.join('\n'), 'latin1'), { encoding: 'windows-1252' }],
  ['a.csv', TEXTS.join('\n'), { format: 'lines' }],
  ['a.csv', `text\n"${TEXTS.join('"\n"')}"\n`],
  ['a.csv', `id;Message\n1;${TEXTS[0]}\n2;${TEXTS[1]}\n`],
  ['a.csv', `text,label\n"${TEXTS[0]}",a\n"${TEXTS[1]}",\n`],
  ['a.tsv', `a\tb\nx\t${TEXTS[0]}\ny\t${TEXTS[1]}\n`, { textColumn: 'b' }],
  ['a.jsonl', `{"id":1,"text":"${TEXTS[0]}"}\n\n"${TEXTS[1]}"\n`],
  ['a.txt', TEXTS.map((query) => JSON.stringify({ query })).join('\n')],
  ['a.json', JSON.stringify(TEXTS.map((text) => ({ text })))],
  ['a.txt', TEXTS.map((text) => `__label__a ${text}`).join('\n')],
])('texts need no labels: %s %j', async (name, content, options = {}) => {
  expect(await textsIn(name, content, options)).toEqual(TEXTS);
});

test.each<[string, string[], ReadOptions?]>([
  ['hello\n"well, I paid"\nbye\n', ['hello', 'well, I paid', 'bye']],
  ['text\none\n\n""\ntwo\n\n', ['one', '', '', 'two']],
  ['id,text\n1,one\n,\n\n2,\nid,text\n3,text\n', ['one', '', '', 'text']],
  ['text,label\none,a\n\ufeffText,Label\ntext,b\n', ['one', 'text']],
  [
    'my parcel is late,a\nI want a refund,b\nwhere is the van,a\n',
    ['my parcel is late', 'I want a refund', 'where is the van'],
  ],
  ['text\none; two;\nthree\tfour\n', ['one; two;', 'three\tfour']],
  ['1,one\n2,two\n', ['one', 'two'], { textColumn: '2' }],
])('each row of %j gives one text', async (content, texts, options = {}) => {
  expect(await textsIn('a.csv', content, options)).toEqual(texts);
});

test.each<[string, string | Uint8Array, string]>([
  ['a.csv', 'where is it\nhello, I paid\nbye\n', 'a.csv:2: this row has several cells'],
  ['a.csv', 'hi, where is it\nhi, I paid twice\n', 'a.csv:1: this row has several cells'],
  ['a.csv', 'question, if I may\nwhere is it\n', 'a.csv:1: this row has several cells'],
  ['a.csv', 'text\none\ntext\ntwo\n', 'a.csv:3: "text" may be a text, or the header again'],
  ['a.csv', 'My export\ntext\none\n', 'a.csv:2: "text" may be a header or a text'],
  ['a.txt', Buffer.from('one\nZoë\nthree', 'latin1'), 'a.txt:2: this is not utf-8'],
  ['a.jsonl', '{"text":"one"}\n{"text":\n', 'a.jsonl:2: this line is not valid JSON'],
  ['a.txt', `one\n${'x'.repeat(100_001)}\n`, 'a.txt:2: this text is over the limit'],
  ['a.txt', 'x'.repeat(1_100_000), 'a.txt:1: this line is over'],
  ['a.csv', `text\n${TEXTS.join('\n')}\n`, 'a.csv:2: this row has 2 cells'],
])('a bad line of %s is named', async (name, content, message) => {
  await expect(textsIn(name, content)).rejects.toThrow(message);
});

test('lines are the same wherever the stream is cut', async () => {
  const bytes = Buffer.from('Zoë\r\n\r\n🙂\rlast');
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.integer({ min: 1, max: bytes.length - 1 })), async (cuts) => {
      const ends = [...cuts.sort((a, b) => a - b), bytes.length];
      const lines: string[] = [];
      for await (const some of linesOf('a', Readable.from(ends.map((end, i) => bytes.subarray(ends[i - 1] ?? 0, end)))))
        lines.push(...some);
      expect(lines).toEqual(['Zoë', '', '🙂', 'last']);
    }),
    { seed: 1 },
  );
});

test('English is told from other languages, also in few words and in a mixed file', async () => {
  const english = (await readDataset('examples/requests.csv')).examples.map(({ text }) => text);
  const german = [
    'Wo ist mein Paket?',
    'Ich möchte mein Geld zurück',
    'Die Lieferung ist nicht angekommen',
    'Bitte ändern Sie meine Adresse',
  ];
  const recipes = readFileSync('examples/recipes.conll', 'utf8')
    .replace(/\t.*\n/g, ' ')
    .split('\n');
  const terse = ['reset password', 'wifi down', 'vpn error', 'printer jam', 'new laptop', 'email quota'];
  const files = [
    english,
    recipes,
    terse,
    ['hi', 'ok'],
    german,
    ['我想订机票', '退款'],
    ['¿Dónde está mi paquete?', 'Quiero un reembolso'],
    [...english, ...Array<string[]>(16).fill(german).flat()],
  ];
  expect(await Promise.all(files.map(isEnglish))).toEqual([true, true, true, true, false, false, false, false]);
});
