import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { convertDataset } from '../../src/formats/convert.js';
import { readDataset } from '../../src/formats/dataset.js';
import type { Example } from '../../src/data/example.js';
import { FORMATS } from '../../src/formats/codecs/catalogue.js';
import { writeAugmented } from '../../src/formats/output/write-augmented.js';
import {
  SAMPLES,
  jsonLines,
  labelled,
  mentions,
  mentionsIn,
  pairs,
  read,
  samplePath,
  scratch,
  tagged,
} from './files.js';

const ONE_LINE = ['fasttext', 'trec', 'rasa-yaml', 'rasa-markdown', 'seq'];
const ONLY_READ = ['brat', 'folders', 'two-files', 'dialogflow'];
const TOKENISED = ['conll', 'conllu', 'seq'];
const HARD_TEXTS = [
  '😀 café 我想订机票',
  'say "hi", it\'s; a|b',
  'two\nlines',
  'two\r\nmore',
  '=1+1',
  "'-5",
  '# - x: y',
  'a\\n <b> &amp;',
];
const HARD_LABELS = ['01', '1.0', 'NA', '-1', '__proto__', 'no', 'größe', '10'];
const squeezed = (text: string): string => text.replace(/\s/g, '');

/** Whether `part` is left when bytes are deleted from `whole`. */
function survives(part: Uint8Array, whole: Uint8Array): boolean {
  return whole.reduce((found, byte) => found + Number(part[found] === byte), 0) === part.length;
}

describe.each(FORMATS)('$name', ({ name, holds }) => {
  const isFolder = name === 'seq';
  /** The format of the augmented file, for one that is only read. */
  const other = ONLY_READ.includes(name) ? 'jsonl' : { 'rasa-project': 'rasa-yaml' }[name];

  test('its sample is detected and read', async () => {
    const dataset = await readDataset(samplePath(name));
    expect(dataset.format).toBe(name === 'rasa-project' ? other : name);
    const order = ['folders', 'dialogflow'].includes(name) ? [1, 0, 2] : [0, 1, 2];
    const examples = order.map((i) => dataset.examples[i]);
    expect(dataset.examples).toHaveLength(3);
    expect(examples.map(({ text }) => squeezed(text))).toEqual(['flytoBonn', 'hello,Anna', 'atraintoNewYork']);
    const expected =
      dataset.task === 'ner' ? ['Bonn/city', 'Anna/name', 'New York/city'] : ['travel', 'greet', 'travel'];
    expect(examples.flatMap((example) => example.label ?? mentionsIn(example))).toEqual(expected);
    expect((await readDataset(samplePath(name), { format: name })).examples).toEqual(dataset.examples);
  });

  test('augmenting keeps every byte, gives the same bytes twice, and the new rows are known again', async () => {
    const dataset = await readDataset(samplePath(name));
    const added =
      dataset.task === 'ner'
        ? [tagged('😀 to [St. Gallen](city) now')]
        : [labelled('😀 "hi" Anna', 'greet'), labelled('go to Bonn', 'travel')];
    const outs = [0, 1].map(() => scratch(SAMPLES[other ?? name]));
    for (const out of outs) expect((await writeAugmented(dataset, added, out)).written).toBe(added.length);

    const back = await readDataset(outs[0]);
    const describe = (example: Example): string =>
      `${squeezed(example.text)} ${example.origin} ${example.label ?? squeezed(mentionsIn(example).join())}`;
    expect(back.format).toBe(other ?? name);
    expect(back.examples.map(describe).sort()).toEqual([...dataset.examples, ...added].map(describe).sort());
    expect((await readDataset(outs[1])).hash).toBe(back.hash);
    if (other || name === 'xlsx' || name === 'parquet') return;
    const inside = (path: string): string => (isFolder ? join(path, 'seq.in') : path);
    expect(survives(await readFile(inside(dataset.path)), await readFile(inside(outs[0])))).toBe(true);
  });

  if (other) return;

  if (holds.includes('labels')) {
    test('hard texts and labels come back as they were written', async () => {
      const source = await read(
        'in.jsonl',
        jsonLines(...HARD_TEXTS.map((text, i) => ({ text, label: HARD_LABELS[i] }))),
      );
      const out = scratch(SAMPLES[name]);
      const { notes } = await convertDataset(source, out, name);
      const folds = ONE_LINE.includes(name);
      expect(pairs(await readDataset(out))).toEqual(
        HARD_TEXTS.map((text, i) => [folds ? text.replace(/[\r\n]/g, ' ') : text, HARD_LABELS[i]]),
      );
      expect(notes).toEqual(folds ? [expect.stringContaining('Line breaks became spaces in 2 rows')] : []);
      expect((await stat(out)).isDirectory()).toBe(isFolder);
    });

    test('any text is either read back or counted as left out', async () => {
      const piece = fc.constantFrom(
        ...'ab ,;|\t\n\r"\'=-#[](){}:<>&\\é😀\u0001\u0085',
        '__label__',
        '<!--',
        '_x0041_',
        '[a](b)',
      );
      const texts = fc.sample(fc.string({ unit: piece, minLength: 1, maxLength: 8 }), { seed: 5, numRuns: 300 });
      const rows = texts.map((text, i) => ({ text, label: `c${i}` }));
      const out = scratch(SAMPLES[name]);
      const { written } = await convertDataset(await read('in.jsonl', jsonLines(...rows)), out, name);
      const back = await readDataset(out, { task: 'classification' });
      expect(written).toBeGreaterThan(150);
      expect(back.examples).toHaveLength(written);
      const normal = (text: string): string =>
        (ONE_LINE.includes(name) ? text.replace(/[\r\n\u0085]/g, ' ') : text).trim();
      for (const { text, label = '' } of back.examples) expect(text).toBe(normal(texts[Number(label.slice(1))]));
    });
  }

  if (holds.includes('spans')) {
    test('mentions survive emoji, accents, CJK, quotes and line breaks', async () => {
      const examples = [
        '😀👍🏽 [Zoë](name) "[St. Gallen](city)"',
        '我在[北京](city)[上海](city)',
        'one\n[two](n) # three',
      ].map(tagged);
      const records = examples.map(({ text, spans = [] }) => ({
        text,
        label: 'a',
        spans: spans.map(({ start, end, type }) => [
          [...text.slice(0, start)].length,
          [...text.slice(0, end)].length,
          type,
        ]),
      }));
      const out = scratch(SAMPLES[name]);
      await convertDataset(await read('in.jsonl', jsonLines(...records)), out, name);
      const back = await readDataset(out, { task: 'ner' });
      const normal = TOKENISED.includes(name)
        ? squeezed
        : (text: string) => (ONE_LINE.includes(name) ? text.replace('\n', ' ') : text);
      expect(mentions(back).map(normal)).toEqual(examples.flatMap(mentionsIn).map(normal));
      expect(back.examples.map(({ text }) => normal(text))).toEqual(examples.map(({ text }) => normal(text)));
    });
  }
});
