import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { candidateSentences } from '../../src/augmenters/entities/candidates.js';
import { sentenceCounts } from '../../src/augmenters/entities/counts.js';
import { labelSentences } from '../../src/augmenters/entities/filter.js';
import { parseLine, taggedLines, typeNames } from '../../src/augmenters/entities/inline-tags.js';
import { epochMix } from '../../src/augmenters/rules/draw.js';
import { mentionReplacement } from '../../src/augmenters/rules/functions.js';
import { range } from '../../src/base/collections.js';
import type { Tagged } from '../../src/data/example.js';
import { wordsOf } from '../../src/data/tokens.js';
import { readMentions } from '../../src/formats/mentions-file.js';
import { tagSetOf } from '../../src/inference/tags.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const row = (text: string, ...spans: [number, number, string][]): Tagged => ({
  ...{ id: text, text, origin: 'user' },
  spans: spans.map(([start, end, type]) => ({ start, end, type })),
});
const ROWS = [
  row('fly to New York on Monday', [7, 15, 'to_city'], [19, 25, 'Day']),
  row('from Bonn', [5, 9, 'to.city']),
];
const names = typeNames(ROWS);
const mentionsOf = ({ text, spans }: Pick<Tagged, 'text' | 'spans'>) =>
  spans.map(({ start, end, type }) => `${type}=${text.slice(start, end)}`);

describe('inline tags', () => {
  test('give back the sentence, also where two types read alike', () => {
    expect(taggedLines(ROWS[1], names)).toEqual(['from {to city: Bonn}']);
    for (const each of ROWS)
      expect(parseLine(taggedLines(each, names)[0], names, ROWS)).toEqual({ text: each.text, spans: each.spans });
  });

  test('keep every mention of a long sentence', () => {
    const long = row(
      'to Bonn '.repeat(60).trim(),
      ...range(60).map((i): [number, number, string] => [8 * i + 3, 8 * i + 7, 'Day']),
    );
    const lines = taggedLines(long, names);
    expect([lines.length, lines.flatMap((line) => mentionsOf(parseLine(line, names, ROWS)!)).length]).toEqual([3, 60]);
  });

  test.each(['to {town: Bonn}', 'to {day: Bonn', 'to Bonn}', 'to {day: }', 'to {day: Bo}nn', '{day: a {day: b}}'])(
    '%s is refused',
    (line) => {
      expect(parseLine(line, names, ROWS)).toBeUndefined();
    },
  );

  test('whatever is accepted has spans of known types, in order, on whole words', () => {
    const parts = fc.array(fc.constantFrom('{day: ', '{day: x}', '{to city: y z}', '}', '{', ' ', 'a', '😀', ', '), {
      maxLength: 8,
    });
    const holds = (line: string[]) => {
      const { text = '', spans = [] } = parseLine(line.join(''), names, ROWS) ?? {};
      return spans.every(
        ({ start, end, type }, i) =>
          names.has(type) &&
          start >= (spans[i - 1]?.end ?? 0) &&
          end > start &&
          !/\w\w/.test(text.slice(end - 1, end + 1)),
      );
    };
    fc.assert(fc.property(parts, holds), { seed: 1, numRuns: 2_000 });
  });
});

test('mention replacement draws listed names, also for a type with one mention', () => {
  const { added } = mentionReplacement(ROWS, {
    p: 1,
    copies: 3,
    mentions: [
      { type: 'to.city', text: 'St. Gallen' },
      { type: 'other', text: 'x' },
    ],
  });
  expect(added.map(mentionsOf)).toEqual([['to.city=St. Gallen']]);
});

test('the judge relabels, a swapped name keeps a vote, and every candidate is kept or has a reason', () => {
  const written = ['leave {day: today}', 'leave {day: today', 'from {day: Bonn}', 'perhaps'].map((text) => ({
    label: '',
    text,
    finished: true,
  }));
  const sources = {
    rows: ROWS,
    invented: [{ type: 'to.city', text: 'Oslo' }],
    written,
    unlabelled: ['go home'],
    counts: sentenceCounts(ROWS),
    seed: 1,
  };
  const { sentences, dropped } = candidateSentences(sources);
  expect(sentences.map(({ text }) => text)).toEqual(['from Oslo', 'leave today', 'perhaps', 'go home']);
  expect(dropped.map(({ reason }) => reason)).toEqual(['invalid tags', 'copy']);

  const tags = tagSetOf(ROWS);
  const shares = (given: Record<string, number>) => Float32Array.from(tags, (tag) => given[tag] ?? 0);
  const outside = shares({ O: 1 });
  const judged = labelSentences(
    sentences,
    [
      [outside, shares({ O: 0.8, 'B-to.city': 0.2 })],
      [outside, outside],
      [shares({ O: 0.4, 'B-Day': 0.3, 'B-to_city': 0.3 })],
      [outside, shares({ 'I-to_city': 0.1, 'B-to_city': 0.9 })],
    ],
    tags,
  );
  expect(judged.kept.map(mentionsOf)).toEqual([['to.city=Oslo'], [], ['to_city=home']]);
  expect(judged.kept[0].softTags![1]).toEqual([
    ['O', 0.333],
    ['B-to.city', 0.667],
  ]);
  expect([judged.kept[2].origin, judged.dropped]).toMatchObject([
    'unlabelled-data',
    [{ text: 'perhaps', reason: 'judge unsure' }],
  ]);
});

test('an epoch takes the judged sentences in turn', () => {
  const judged = range(12).map((i) => row(`judged ${i}`));
  const byRule = range(9).map((i) => row(`rule ${i}`));
  const epochs = range(3).map(epochMix(1, judged, () => byRule, 1));
  expect(epochs.map(({ length }) => length)).toEqual([6, 6, 6]);
  expect(epochs.flat()).toEqual(expect.arrayContaining(judged));
});

describe('a file of mentions', () => {
  const read = (name: string, content: string, notes: string[] = []) => {
    const path = join(scratch(), name);
    writeFileSync(path, content);
    return readMentions(path, ['city', 'DAY'], {}, (note) => notes.push(note));
  };

  test.each([
    ['a.csv', 'type,name\ncity,New York\nDAY,Monday\ncity,New York\n'],
    ['a.csv', '\ufeffName;Entity type\r\n New  York ;City\r\n\r\nMonday;day'],
    ['a.csv', 'id,name,,type\n1,New York,,city\n2,Monday,,DAY'],
    ['a.tsv', 'city\tNew York\nDAY\tMonday'],
    ['a.json', '{"city": ["New York"], "DAY": "Monday"}'],
    ['a.yaml', 'city:\n  - New York\nDAY: [Monday]'],
  ])('%s %j', async (name, content) => {
    expect(await read(name, content)).toEqual([
      { type: 'city', text: 'New York' },
      { type: 'DAY', text: 'Monday' },
    ]);
  });

  test('names the line at fault, and the types that it leaves out', async () => {
    await expect(read('a.csv', 'city,Bonn\ncity,Bonn,Oslo\n')).rejects.toThrow('a.csv:2');
    await expect(read('a.csv', 'type,name\ncity,Paris, Texas\n')).rejects.toThrow('a.csv:2');
    await expect(read('a.csv', 'town,Bonn\n')).rejects.toThrow('no name of the types in your rows: "city", "DAY"');
    const notes: string[] = [];
    expect([(await read('a.csv', 'city,Bonn\ntown,Oslo\n', notes)).length, notes]).toEqual([
      1,
      [expect.stringContaining('"town"')],
    ]);
  });
});

test('a made-up name that is a slur or a handle goes into no sentence', () => {
  const invented = ['Oslo', 'Wetback', 'Mr @bob'].map((text) => ({ type: 'to.city', text }));
  const counts = { swapped: 100, written: 0, unlabelled: 0 };
  const { sentences } = candidateSentences({ rows: ROWS, invented, written: [], unlabelled: [], counts, seed: 1 });
  expect(sentences.map(({ text }) => text)).toEqual(['from Oslo']);
});

test('a new sentence among Chinese rows with tokens has a token for each character', () => {
  const chinese = { ...row('去北京', [1, 3, 'city']), tokens: range(3).map((start) => ({ start, end: start + 1 })) };
  const { text, tokens } = parseLine('我想去{city: 上海}玩', typeNames([chinese]), [chinese])!;
  expect(wordsOf(text, tokens)).toEqual([...'我想去上海玩']);
});
