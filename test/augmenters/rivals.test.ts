import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { cvae } from '../../src/augmenters/papers/cvae.js';
import { eda, edaNotes } from '../../src/augmenters/papers/eda.js';
import { keepSound } from '../../src/augmenters/papers/rival.js';
import { cbert, type EditInput } from '../../src/augmenters/writers/masked-edits.js';
import { joinWords, splitWords } from '../../src/augmenters/writers/words.js';
import { UNTRACKED } from '../../src/base/job.js';
import { PRETRAINED, SENTENCE_ENCODER } from '../../src/base/pretrained.js';
import { wordingOf } from '../../src/evaluation/measures.js';
import { Bert } from '../../src/nn/architectures/bert.js';
import { pretrained } from '../support/models.js';
import { labelled } from '../support/rows.js';

function input(classes: [string, string[]][], count: number, seed = 1): EditInput {
  return { rows: labelled(classes), wanted: new Map(classes.map(([label]) => [label, count])), seed };
}

const ODD = "Ping 192.168.1.1,  don't call the U.S. desk 汉 today (please)!";

test('a text is cut into words and joined again without loss', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab "(.)?\t\n汉🙂') });
  fc.assert(
    fc.property(text, (each) => expect(joinWords(splitWords(each))).toBe(each.trim())),
    { seed: 1 },
  );
});

describe('eda', () => {
  test('replaces, inserts, swaps and deletes, names its source, and repeats with its seed', () => {
    const given = input([['a', ['quick trains leave early']]], 8);
    const { kept } = keepSound('eda', eda(given, 0.1), given);
    const sorted = (text: string) => text.split(' ').sort().join();
    const kinds = kept.map(({ text }) =>
      sorted(text) === sorted(given.rows[0].text) ? 'swap' : Math.sign(text.split(' ').length - 4),
    );
    expect(new Set(kinds)).toEqual(new Set(['swap', -1, 0, 1]));
    expect(kept.map(({ source, label }) => source + label)).toEqual(Array(8).fill('1a'));
    expect(eda(given, 0.1)).toEqual(eda(given, 0.1));
    expect(eda({ ...given, seed: 2 }, 0.1)).not.toEqual(eda(given, 0.1));
  });

  test.each([
    ['I am not leaving, keep my plan', 'not leaving'],
    ["please don't delete the booking", "don't delete"],
    ['bitte das Konto nicht löschen', 'nicht löschen'],
    ['je ne veux pas annuler ma commande', 'ne veux.* pas annuler'],
  ])('keeps the negation of "%s" in its place', (text, negated) => {
    const given = input([['keep', [text]]], 20);
    const { kept, classes } = keepSound('eda', eda(given, 0.1), given);
    expect(kept.length).toBeGreaterThan(2);
    for (const row of kept) expect(row.text.replaceAll(',', '')).toMatch(new RegExp(negated));
    expect(classes[0].dropped['negation changed']).toBeGreaterThan(0);
  });

  test('adds no negation, and nor does any other edit', () => {
    const given = input([['cancel', ['do cancel my order']]], 2);
    const edits = ['never cancel my order', 'please cancel my order'].map((text) => ({
      ...{ label: 'cancel', source: given.rows[0].id },
      ...{ text, finished: true },
    }));
    expect(keepSound('cbert', edits, given).kept).toMatchObject([{ text: 'please cancel my order' }]);
  });

  test('counts no copy as a new row, and says why it changed nothing', () => {
    const given = input([['a', ['我想订机票']]], 3);
    expect(keepSound('eda', eda(given, 0.1), given)).toMatchObject({ kept: [], classes: [{ dropped: { copy: 9 } }] });
    expect(edaNotes(given)).toEqual([expect.stringContaining('cannot change 1 of your rows')]);
  });
});

test('cvae writes new rows in the words of their own class', async () => {
  const pairs = (first: string[], second: string[]) =>
    first.flatMap((a, i) => second.flatMap((b, k) => (i === k ? [] : `${a} ${b}`)));
  const given = input(
    [
      ['travel', pairs(['fly to', 'drive to', 'walk to', 'sail to'], ['Bonn', 'Oslo', 'Rome', 'Bern'])],
      ['food', pairs(['boil some', 'fry some', 'eat some', 'buy some'], ['eggs', 'rice', 'beans', 'leeks'])],
    ],
    20,
  );
  const candidates = await cvae(given, UNTRACKED);
  const faithful = candidates.filter(({ label, text }) =>
    (label === 'travel' ? /^\w+ to [A-Z]\w+$/ : /^\w+ some [a-z]+$/).test(text),
  );
  expect(faithful.length).toBeGreaterThan(0.8 * candidates.length);
  expect(keepSound('cvae', candidates, given).kept.length).toBeGreaterThan(1);
});

describe('cbert', () => {
  test('refills whole words, and leaves every other byte', async () => {
    const given = input(
      [
        ['a', [ODD]],
        ['b', ['我想订机票']],
      ],
      4,
    );
    const bert = new Bert(await pretrained(PRETRAINED.words.english, 'encoder'));
    const { kept } = keepSound('cbert', await cbert(bert, given, UNTRACKED), given);
    expect(kept.map(({ label }) => label)).toEqual(['a', 'a', 'a', 'a']);
    for (const { text } of kept) {
      expect(text).toMatch(
        /^\p{Lu}\p{L}* 192\.168\.1\.1, {2}don't \p{L}+ \p{L}+ U\.S\. \p{L}+ \p{L}+ \p{L}+ \(\p{L}+\)!$/u,
      );
    }
  });

  test('refuses an encoder that has no head to refill with', async () => {
    const bert = new Bert(await pretrained(SENTENCE_ENCODER, 'encoder'));
    await expect(cbert(bert, input([['a', [ODD]]], 1), UNTRACKED)).rejects.toThrow('masked-language-model head');
  });
});

test('novelty and diversity count trigrams, with the ends of a text', () => {
  expect(wordingOf(['A b c', 'a b, d'], ['a b c'])).toEqual({ novelty: 100 / 3, diversity: 500 / 6 });
  expect(wordingOf([], ['a'])).toEqual({});
});
