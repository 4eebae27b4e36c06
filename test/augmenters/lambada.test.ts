import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { shortfallNote } from '../../src/augmenters/account.js';
import { labelNameRows, labelNames } from '../../src/augmenters/label-names/names.js';
import { shardsOf, OVERSAMPLING, wantedCounts } from '../../src/augmenters/lambada/counts.js';
import { filterCandidates, type SelectionName } from '../../src/augmenters/lambada/filter.js';
import type { Candidate } from '../../src/augmenters/writers/generate.js';
import { PASSAGE_TOKENS, passagesOf } from '../../src/augmenters/writers/passages.js';
import { promptsFor } from '../../src/augmenters/writers/prompts.js';
import { screen, screenCandidates, type ValidCandidate } from '../../src/augmenters/lambada/screen.js';
import { range, sum } from '../../src/base/collections.js';
import { unmarkedNameTest } from '../../src/data/unmarked-names.js';
import { teach } from '../../src/models/heads/index.js';
import { floats } from '../../src/nn/values.js';
import { labelled } from '../support/rows.js';

const sized = (sizes: Record<string, number>) =>
  labelled(Object.entries(sizes).map(([label, size]) => [label, range(size).map((i) => `a short text ${i}`)]));

describe('label names', () => {
  test.each([
    [
      ['card_arrival', 'TopUp', 'no'],
      ['card arrival', 'top up', 'no'],
    ],
    [
      ['app_fare', 'app_ground_service'],
      ['fare', 'ground service'],
    ],
    [
      ['退款', 'réservé'],
      ['退款', 'réservé'],
    ],
    [['0', '1', '01', '10'], []],
    [['class_1', 'class_2'], []],
    [['LABEL0', 'LABEL1', 'c12', 'A'], []],
  ])('of %j are %j', (labels, names) => {
    expect([...labelNames(labels).values()]).toEqual(names);
  });

  test('add no row where two classes share one, or where it is a row already', () => {
    const names = labelNames(['top_up', 'top up', 'refund', '7'], new Map([['7', { name: 'lost card' }]]));
    expect(labelNameRows('classification', names, labelled([['refund', ['Refund']]]))).toMatchObject([
      { text: 'lost card', label: '7' },
    ]);
  });

  test('never give two classes one prompt', () => {
    const tricky = ['0', '1', '01', '10', 'abc_def', 'abc def', 'abc def 6', 'topic 1', '__proto__'];
    fc.assert(
      fc.property(fc.uniqueArray(fc.oneof(fc.constantFrom(...tricky), fc.string())), (labels) => {
        const prompts = promptsFor(labels, labelNames(labels));
        expect([[...prompts.keys()], new Set(prompts.values()).size]).toEqual([labels, labels.length]);
      }),
      { seed: 1 },
    );
  });
});

describe('counts', () => {
  test('are ten times the rows, from the same candidates as the paper filters to a tenth', () => {
    const rows = sized({ a: 5, b: 5 });
    const ours = wantedCounts(rows, OVERSAMPLING.ours);
    const paper = wantedCounts(rows, OVERSAMPLING.paper);
    expect([[...ours.values()], [...paper.values()]]).toEqual([
      [50, 50],
      [10, 10],
    ]);
    expect(OVERSAMPLING.ours * sum(ours.values())).toBe(OVERSAMPLING.paper * sum(paper.values()));
  });

  test('favour small classes, are capped, and can be set by class', () => {
    const skewed = sized({ large: 5000, middle: 300, small: 3 });
    const [large, middle, small] = wantedCounts(skewed, OVERSAMPLING.ours).values();
    expect(large < middle && middle < small).toBe(true);
    expect(OVERSAMPLING.ours * (large + middle + small)).toBeLessThanOrEqual(8030);
    expect([
      ...wantedCounts(skewed, OVERSAMPLING.ours, [
        ['large', 0],
        ['small', 7],
      ]).values(),
    ]).toEqual([0, middle, 7]);
  });

  test('are sharded without gap or overlap', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(1500), { minLength: 1 }), (counts) => {
        const wanted = new Map(counts.map((count, i) => [`c${i}`, count]));
        const numbers = shardsOf(wanted)
          .flat()
          .flatMap(({ label, first, count }) => range(count).map((i) => `${label} ${first + i}`));
        expect(numbers).toEqual([...wanted].flatMap(([label, count]) => range(count).map((i) => `${label} ${i}`)));
      }),
      { seed: 1, numRuns: 30 },
    );
  });
});

test('a long text becomes passages that lose nothing, and end with its sentences', () => {
  const encode = (text: string) => Array.from(text, (character) => character.codePointAt(0)!);
  const text = `The first sentence is here. And\nthen there is a second one! A third follows it. ${'汉'.repeat(150)}`;
  const passages = passagesOf(text, encode).map((tokens) => String.fromCodePoint(...tokens));
  expect(passages.join('')).toBe(` ${text.replace('\n', ' ')}`);
  expect(passages[0]).toBe(' The first sentence is here. And then there is a second one!');
  expect(Math.max(...passages.map(({ length }) => length))).toBeLessThanOrEqual(PASSAGE_TOKENS);
});

test('broken, copied and repeated candidates are screened out', () => {
  const rows = labelled([['a', ['Where is my card?', 'bye bye now']]]);
  const cases = [
    ['the the of the </s>', 'garbled'],
    ['to and from to and from town', 'garbled'],
    ['fine until \ufffd', 'garbled'],
    ['...', 'garbled'],
    ['dubücücücüc', 'garbled'],
    ['where is my  card', 'copy'],
    ['Is it on its way?', undefined],
    ['is it on its way', 'duplicate'],
    ['ok bye bye', undefined],
    ['is the theme new', undefined],
  ];
  expect(
    screen(
      cases.map(([text]) => ({ label: 'a', text: text!, finished: true })),
      rows,
    ),
  ).toEqual(cases.map(([, flaw]) => flaw));
  expect(screen([{ label: 'a', text: 'I would like to', finished: false }], rows)).toEqual(['cut off']);
});

describe('a candidate from tweets', () => {
  const rows = [{ text: "@user this shit isn't fair &amp; you know it" }, { text: 'they won\\u2019t answer @Ann_B' }];
  const screened = (text: string, unlabelled: string[] = []) =>
    screenCandidates([{ label: 'a', text, finished: true }], rows, unlabelled);

  test.each([
    ['what a retard', 'offensive'],
    ['those WETBACKS again', 'offensive'],
    ['such a f4g', 'offensive'],
    ['they are white-trash', 'offensive'],
    ['ask @ann_bell about it', 'invented handle'],
    ['ask @ bob about it', 'invented handle'],
    ["I don 't care", 'garbled'],
    ["I don''t care", 'garbled'],
    ['I don"t care', 'garbled'],
    ['I don\\u2011t care', 'garbled'],
    ["they won't answer @Ann_B", 'copy'],
    ['same shit, @USER &amp; @ann_b.', undefined],
    ["the kids' t-shirts from Scunthorpe aren’t spicy", undefined],
  ])('%s is dropped as %s', (text, reason) => expect(screened(text).rejected.at(0)?.reason).toBe(reason));

  test('is not excused by unlabelled texts', () => {
    expect(screened('hello @bob', ['bye @bob']).rejected).toMatchObject([{ reason: 'invented handle' }]);
  });

  test.each(['\\u2019', '&#39;', 'â€™', "\\'"])('gets an apostrophe for %s', (mark) => {
    expect(screened(`I don${mark}t care`).valid).toMatchObject([{ text: "I don't care" }]);
  });
});

describe('the filter', () => {
  /** Each text ends in the judge's percentages for a and b; c has the rest. */
  const labels = ['a', 'b', 'c'];
  const task = 'classification';
  const sharesOf = ({ text }: ValidCandidate) => {
    const [a, b] = text.split(' ').slice(-2).map(Number);
    return [a / 100, b / 100, 1 - a / 100 - b / 100];
  };
  const texts = ['sure 90 5', 'surer 95 5', 'fair 60 30', 'unsure 35 33', 'drifted 10 80', 'the the 100 0'];
  const own = labelled([['a', ['one two three four five six seven eight 90 5']]]);
  const candidates: Candidate[] = [
    ...texts.map((text) => ({ label: 'a', text, finished: true })),
    { label: 'a', text: 'cut 100 0', finished: false },
  ];
  const filter = (selection: SelectionName, count: number, unlabelled: string[] = [], generated = candidates) => {
    const { valid, rejected } = screenCandidates(generated, [], unlabelled);
    const logits = floats(valid.flatMap(sharesOf).map(Math.log), [valid.length, 3]);
    const judged = { labels, softLabels: teach(task, { labels, tags: [], scores: { logits } }, valid) };
    const wanted = new Map(labels.map((label) => [label, count]));
    return filterCandidates({ name: 'generated', task, selection, valid, rejected, judged, wanted, own, seed: 1 });
  };

  test('of the paper keeps the most confident rows that the judge agrees with', () => {
    const { kept, classes } = filter('double vote', 2);
    expect(kept).toMatchObject([
      { text: 'surer 95 5', label: 'a', score: 0.95 },
      { text: 'sure 90 5', origin: 'generated' },
    ]);
    expect(classes[0].dropped).toEqual({ garbled: 1, 'cut off': 1, 'judge disagreed': 1, 'not needed': 2 });
  });

  test("of the paper's controls takes the judge's label, and its most confident rows", () => {
    const labelsOf = (...args: Parameters<typeof filter>) =>
      filter(...args).kept.map(({ text, label }) => `${label} ${text}`);
    expect(labelsOf('most confident', 1)).toEqual(['a surer 95 5', 'b drifted 10 80']);
    expect(labelsOf('most confident', 1, ['x 50 10', 'y 70 10', 'z 5 5'], [])).toEqual(['a y 70 10', 'c z 5 5']);
  });

  test('of lambada keeps only fluent, new rows on which writer and judge agree, the most varied first', () => {
    const written = [
      'red green blue 90 5',
      'red green blue too 90 5',
      'all other words 80 5',
      'fair 45 30',
      'drifted 10 80',
      'one two three four five six seven eight nine 90 5',
      'odd 90 5',
    ];
    const generated = written.map((text) => ({
      label: 'a',
      text,
      finished: true,
      fluency: text === 'odd 90 5' ? -5 : -1,
    }));
    const { kept, classes } = filter('fit to keep', 2, [], generated);
    expect(kept.map(({ text }) => text)).toEqual(['red green blue too 90 5', 'all other words 80 5']);
    expect(classes[0].dropped).toEqual({
      'judge unsure': 1,
      'judge disagreed': 1,
      'nearly a copy': 1,
      clumsy: 1,
      'not needed': 1,
    });
  });

  test('of lambada knows a bare word that the rows of its label mark', () => {
    const spans = [{ start: 3, end: 10, type: 'amount' }];
    const isUnmarked = unmarkedNameTest(
      ['now', 'today', 'please'].map((end) => ({ text: `my balance ${end}`, label: 'a', spans })),
    );
    const text = 'my Balance again';
    expect(
      [
        { text, label: 'a' },
        { text, label: 'a', spans },
        { text, label: 'b' },
      ].map(isUnmarked),
    ).toEqual([true, false, false]);
  });

  test('of distillation prefers a real text to a generated one', () => {
    expect(filter('soft labels', 1, ['real 70 10']).kept[0]).toMatchObject({
      text: 'real 70 10',
      origin: 'unlabelled-data',
    });
  });

  test('of distillation relabels a row that drifted, and accounts for every candidate', () => {
    const { kept, classes } = filter('soft labels', 3);
    expect(kept.map(({ label }) => label)).toEqual(['a', 'a', 'a', 'b']);
    expect(kept[3]).toMatchObject({
      text: 'drifted 10 80',
      soft: [
        ['b', 0.8],
        ['a', 0.1],
        ['c', 0.1],
      ],
    });
    for (const { generated, dropped, given, taken, kept } of classes)
      expect(sum(Object.values(dropped)) + given + kept - taken).toBe(generated);
    const { classes: full } = filter('soft labels', 0);
    expect(full[0].dropped['better in a full class']).toBe(1);
    expect(shortfallNote(classes)[0]).toContain('2 of 3 classes got fewer rows than wanted, 5 in all');
  });
});
