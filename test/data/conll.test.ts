import { expect, test } from '@jest/globals';
import { readDataset } from '../../src/formats/dataset.js';
import { augment, mentions, read, save, tagged } from './files.js';

const WORDS = ['Anna', 'met', 'New', 'York', 'City', 'Bonn'];
const file = (words: string[], tags: string): string =>
  `${tags
    .split(' ')
    .map((tag, i) => `${words[i]}\t${tag}\n`)
    .join('')}\n`;

test.each([
  ['IOB1', 'I-PER O I-LOC I-LOC I-LOC B-LOC'],
  ['BIO', 'B-PER O B-LOC I-LOC I-LOC B-LOC'],
  ['IOBES', 'S-PER O B-LOC I-LOC E-LOC S-LOC'],
  ['BILOU', 'U-PER O B-LOC I-LOC L-LOC U-LOC'],
])('%s is read, and new rows are written in it', async (scheme, tags) => {
  const dataset = await read('a.conll', file(WORDS, tags));
  expect(mentions(dataset)).toEqual(['Anna/PER', 'New York City/LOC', 'Bonn/LOC']);
  expect(dataset.detected).toContain(`Tags are in ${scheme}.`);
  const { text } = await augment(dataset, [tagged('[Li](PER) saw [St. Gallen](LOC) [Rome](LOC)')]);
  expect(text).toBe(file(WORDS, tags) + file(['Li', 'saw', 'St', '.', 'Gallen', 'Rome'], tags));
});

test('a hash may start a token or a comment', async () => {
  const dataset = await read('a.conll', '# id = 1\n#London B-LOC\n# O\n\n# O\n#Bonn B-LOC\n');
  expect(dataset.examples.map(({ text }) => text)).toEqual(['#London #', '# #Bonn']);
});

test('between tabs a token may hold a space', async () => {
  const dataset = await read('a.tsv', 'in\tO\nNew York\tB-LOC\n');
  expect(dataset.examples[0].tokens).toEqual([
    { start: 0, end: 2 },
    { start: 3, end: 11 },
  ]);
});

test('-DOCSTART- is a boundary, and new rows get their own document and full columns', async () => {
  const content = '-DOCSTART- -X- -X- O\r\nBonn NNP B-NP B-LOC\r\n-DOCSTART- -X- -X- O\r\nhi UH O O';
  const dataset = await read('a.txt', content);
  expect(dataset.examples.map(({ text }) => text)).toEqual(['Bonn', 'hi']);
  expect((await augment(dataset, [tagged('[Rome](LOC)')])).text).toBe(
    `${content}\r\n\r\n-DOCSTART- -X- -X- O\r\n\r\nRome _ _ B-LOC\r\n\r\n`,
  );
});

test.each([
  ['the tag first', 'O\tin\nB-LOC\tBonn\n'],
  ['numbered tokens', '#\tsource\n1\tin\tO\tO\n2\tBonn\tB-LOC\tO\n'],
  ['a header', 'token\ttag\nin\tO\nBonn\tB-LOC\n'],
  ['aligned columns', 'in     O  \nBonn   B-LOC\n \n\n'],
])('a file with %s is read', async (_, content) => {
  const dataset = await read('a.txt', content);
  expect([dataset.examples[0].text, ...mentions(dataset)]).toEqual(['in Bonn', 'Bonn/LOC']);
});

test.each([
  ['in O\nBonn\nnow O\n', 'a.conll:2: the token "Bonn" has no tag'],
  ['in O\nBonn NNP B-LOC\nnow O\n', 'a.conll:2: this line has 3 columns where the others have 2'],
  ['in O\nBonn X-LOC\nnow O\n', 'a.conll:2: "X-LOC" is a tag of no known scheme'],
])('%j is refused', async (content, message) => {
  await expect(read('a.conll', content)).rejects.toThrow(message);
});

test('a tag that continues nothing is reported', async () => {
  const { problems } = await read('a.conll', 'a B-X\nb O\nc B-X\nd I-Y\n');
  expect(problems).toMatchObject([{ kind: 'stray-tag', message: expect.stringContaining('a.conll:4') }]);
});

test('CoNLL-U skips ranges and empty nodes', async () => {
  const line = (id: string, form: string, misc = '_'): string => `${id}\t${form}${'\t_'.repeat(7)}\t${misc}\n`;
  const content =
    line('1-2', 'del') +
    line('1', 'de') +
    line('2', 'el') +
    line('2.1', 'x') +
    line('3', 'Perú', 'NER=S-LOC|SpaceAfter=No') +
    line('4', '.');
  const dataset = await read('a.conll', content);
  expect([dataset.format, dataset.examples[0].text, ...mentions(dataset)]).toEqual([
    'conllu',
    'de el Perú.',
    'Perú/LOC',
  ]);
});

test('the files of a seq folder must match line for line', async () => {
  const texts = save('seq.in', 'to Bonn\nhi\n');
  save('seq.out', 'O B-city\nO O\n', texts);
  await expect(readDataset(texts)).rejects.toThrow('seq.out:2: 1 tokens in seq.in have 2 tags');
  save('label', 'travel\n', texts);
  await expect(readDataset(texts)).rejects.toThrow('label:2: this file has 1 lines and seq.in has 2');
});

test.each([
  ['李 明 在 2 0 1 9 年 任 C E O 。', '李明在2019年任CEO。'],
  ['私 は New York の コーヒー が 好き', '私はNew Yorkのコーヒーが好き'],
  ['the name 北 京 means capital', 'the name 北京 means capital'],
  ['서울 에 간다', '서울 에 간다'],
])('the tokens of %s have spaces only where their script does', async (tokens, text) => {
  const lines = tokens.split(' ').map((token, i) => `${token} ${i ? 'O' : 'S-X'}\n`);
  expect((await read('a.bmes', lines.join(''))).examples[0].text).toBe(text);
});
