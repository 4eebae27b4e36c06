import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { range, sum } from '../../src/base/collections.js';
import { USER, type Tagged, type Text } from '../../src/data/example.js';
import { score } from '../../src/evaluation/scores.js';
import { decode } from '../../src/inference/decoders.js';
import { tagSetOf } from '../../src/inference/tags.js';
import { readingWindows, trainingParts } from '../../src/inference/windows.js';
import { gloveVectors } from '../../src/inference/word-vectors.js';
import { bilstmEncoder } from '../../src/models/encoders/bilstm.js';
import type { TrainingData } from '../../src/models/model.js';
import { batchesFor } from '../../src/models/train-network.js';
import { Trainer } from '../support/models.js';
import { scratchFolders } from '../support/scratch.js';
import { tinyBert, writeCheckpoint } from '../support/tiny.js';

const scratch = scratchFolders();

function mentioning(before: string, mention: string, after = '', type = 'city'): Tagged {
  const spans = [{ start: before.length, end: before.length + mention.length, type }];
  return { id: before + mention, origin: USER, text: before + mention + after, spans };
}

describe.each(['bilstm-crf', 'bert-crf'] as const)('%s', (name) => {
  test('learns the only mention of 600 tokens, and its offsets slice the text', async () => {
    const long = mentioning('and then we went on '.repeat(120), 'Lake Constance', '', 'lake');
    const rows = [
      long,
      mentioning('we flew to ', 'Bonn', ' today'),
      mentioning('🙂 we drove to ', 'St. Gallen'),
      mentioning('\u200b ', 'Oslo'),
    ];
    const tagger = await new Trainer(writeCheckpoint(scratch(), tinyBert())).fit(name, rows);
    const tag = async (texts: Text[]) => decode('ner', await tagger.infer(texts), texts).map(({ spans }) => spans!);
    const found = await tag([{ text: ' ' }, ...rows]);
    expect(found).toEqual([[], ...rows.map(({ spans }) => spans)]);
    expect(rows[2].text.slice(found[3][0].start, found[3][0].end)).toBe('St. Gallen');

    const unseenType = [mentioning('we flew to ', 'Bonn', ' today', 'capital')];
    expect(score('ner', unseenType, await tag(unseenType)).recall).toBe(0);
    await tagger.release();
  });
});

test('added rows are drawn at each epoch, and do not change the number of steps', () => {
  const rows = [mentioning('we flew to ', 'Bonn'), mentioning('they came from ', 'Oslo')];
  const encoder = bilstmEncoder({ width: 4, of: () => undefined });
  const network = { encoder, labels: [], tags: tagSetOf(rows), parameters: new Map() };
  const recipe = { name: 'test', leastSteps: 1, mostSteps: 99, epochs: 4, batchLength: 4, rate: 0, headRate: 0 };
  const stepsWith = (added: TrainingData['added']) =>
    batchesFor(network, recipe, { task: 'ner', rows, added, seed: 1 }).length;
  const epochs = new Set<number>();
  expect([stepsWith(() => []), stepsWith((epoch) => (epochs.add(epoch), rows))]).toEqual([8, 8]);
  expect([...epochs]).toEqual([0, 1]);
});

test('windows fit, cover every word once, and cut no mention that fits', () => {
  const word = fc.record({ length: fc.integer({ min: 1, max: 16 }), tag: fc.constantFrom('O', 'B-x', 'I-x') });
  fc.assert(
    fc.property(fc.array(word, { maxLength: 200, size: 'max' }), fc.integer({ min: 16, max: 100 }), (words, window) => {
      const lengths = words.map(({ length }) => length);
      const tags = words.map((each) => each.tag);
      const parts = trainingParts(lengths, tags, window);
      const windows = readingWindows(lengths, window);
      const covered = (ranges: typeof parts) =>
        ranges.flatMap(({ start, end }) => range(end - start).map((i) => start + i));
      expect([covered(parts), covered(windows.map(({ kept }) => kept))]).toEqual([
        range(words.length),
        range(words.length),
      ]);
      for (const { start, end } of [...parts, ...windows])
        expect(sum(lengths.slice(start, end))).toBeLessThanOrEqual(window);
      for (const { start, end, kept } of windows) expect(start <= kept.start && kept.end <= end).toBe(true);
      for (const { start, end } of parts.filter((part) => tags[part.end] === 'I-x')) {
        expect(tags.slice(start + 1, end).every((each) => each === 'I-x')).toBe(true);
      }
    }),
    { seed: 1 },
  );
});

describe('a GloVe file', () => {
  const open = (content: string) => {
    const path = join(scratch(), 'vectors.txt');
    writeFileSync(path, content);
    return gloveVectors(path);
  };

  test.each([
    ['plain', 'the 1 2\nbonn 3 -4e-1\n'],
    ['saved on Windows', '\ufeffthe 1 2\r\nbonn 3 -4e-1'],
    ['with counts, blank lines and a word with a space', '3 2\nthe 1 2 \n\nbonn x 5 6\nbonn 3 -0.4\n'],
    ['with tabs', 'the\t1\t2\nbonn\t3\t-0.4\n'],
  ])('is read: %s', async (_, content) => {
    const vectors = await open(content);
    expect(['the', 'Bonn', 'oslo'].map((word) => vectors.of(word))).toEqual([
      Float32Array.of(1, 2),
      Float32Array.of(3, -0.4),
      undefined,
    ]);
  });

  test('with a bad line is refused by that line', async () => {
    await expect(open('text,label\n')).rejects.toThrow('vectors.txt:1: expected a word');
    await expect(open('the 1 2 3\nbonn 3 4\n').then((vectors) => vectors.of('bonn'))).rejects.toThrow(
      ':2: expected a word and 3 numbers',
    );
  });
});
