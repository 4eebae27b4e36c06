import { describe, expect, test } from '@jest/globals';
import type { Example } from '../../src/data/example.js';
import { TASKS } from '../../src/data/tasks/index.js';
import { tokensOf } from '../../src/data/tokens.js';
import { decode } from '../../src/inference/decoders.js';
import { matchesOf } from '../../src/inference/patterns.js';
import { withEvidence } from '../../src/inference/ruler.js';
import { forbiddenMoves, tagSetOf } from '../../src/inference/tags.js';
import { fitRuler } from '../../src/models/crf/fit-ruler.js';
import { compileRegex } from '../../src/models/crf/regex.js';
import type { TrainingData } from '../../src/models/model.js';
import { floats } from '../../src/nn/values.js';
import { markedRow } from '../support/rows.js';

function found(regex: string, text: string): string[] {
  const tokens = tokensOf({ text });
  return matchesOf(compileRegex(regex), text, tokens).map(({ start, end }) =>
    text.slice(tokens[start].start, tokens[end - 1].end),
  );
}

describe("a regex in Python's syntax", () => {
  test.each([
    [String.raw`\b[A-Z]{2}-\d{5}\b`, '🙂 ab-12345, XY-123456 and CD-00000.', ['ab-12345', 'CD-00000']],
    [String.raw`(?i)(?P<code>\#\d{,3})(?#a comment)`, 'see #12', ['#12']],
    [String.raw`\w+[\-_]\d`, 'café-٣', ['café-٣']],
    [String.raw`^\d+$|\Ano\Z`, '12', ['12']],
    [String.raw`^\d+$`, '12 13', []],
    [String.raw`(?<=😀 )\d+(?! kg)`, '1 😀 2 😀 3 kg', ['2']],
    ['[]x]{a}', '] ]{a}', [']{a}']],
    ['(a+)+b', `${'a'.repeat(50_000)} aab`, ['aab']],
  ])('%s finds whole words', (regex, text, matches) => expect(found(regex, text)).toEqual(matches));

  test.each([
    [String.raw`(a)\1`, 'a backreference'],
    ['a*+', 'a possessive quantifier'],
    ['a.*?b', 'a lazy quantifier'],
    ['(?x)a', 'a flag'],
    ['a(?=b)b', 'a lookaround'],
    ['(a', 'not valid'],
    ['[ab]*a[ab]{30}', 'states'],
    ['((a{99}){99}){99}', 'states'],
  ])('%s is refused for %s', (regex, reason) => expect(() => compileRegex(regex)).toThrow(reason));
});

/** The marked text, from a network that gives each word's `tag` a lead over the others, by default `O`. */
function tagger(rows: Example[], lists: Pick<TrainingData, 'regexes' | 'names'> = {}) {
  const ruler = fitRuler({ rows, ...lists });
  const tags = tagSetOf(rows);
  return (text: string, lead = 12, tagged: Record<string, string> = {}) => {
    const words = tokensOf({ text }).map(({ start, end }) => text.slice(start, end));
    const emissions = words.flatMap((word) => tags.map((tag) => (tag === (tagged[word] ?? 'O') ? lead : 0)));
    const scores = {
      emissions: floats(emissions, [words.length, tags.length]),
      transitions: forbiddenMoves(tags),
      logits: floats([0], [1, 1]),
    };
    const [prediction] = decode('ner', { labels: [rows[0].label ?? ''], tags, ruler, scores }, [{ text }]);
    return TASKS.ner.show(text, prediction)[0];
  };
}

describe('a tagger', () => {
  const taggerOf = (lines: string[], lists = {}) =>
    tagger(
      lines.map((line) => markedRow(line)),
      lists,
    );

  test.each([
    [['ann@example.com', 'b.lee@example.org'], "zoë.o'neil+1@mail.example.co.uk", '@ann'],
    [['https://example.com', 'www.example.org/a'], 'http://shop.example.net:80/a-b?c=1#d', 'ann@example.com'],
    [['+44 20 7946 0000', '555-0100'], '(212) 555-0199', '2024-01-15'],
    [['$5', '20 euros'], '£1,200.50', '7'],
    [['AB-48213', 'KT-10057', 'ZX-99310'], 'qq-00001', 'AB-1'],
    [['X7K9QP', '4HH2ZT', 'PLM09A'], 'A1B2C3', 'PLEASE'],
    [['BA 123', 'LH 456', 'KL 789'], 'AF 100', 'at 100'],
  ])('learns the shape of %j', (values, value, other) => {
    const tag = taggerOf(values.map((each) => `use [${each}](x)`));
    expect(tag(`not ${other}, but ${value}.`)).toBe(`not ${other}, but [${value}](x).`);
  });

  test('gives a type that always has its shape to nothing else', () => {
    const tag = taggerOf(['1', '2', '3', '4'].map((each) => `to [a${each}@example.com](email)`));
    expect(tag('hello', 6, { hello: 'B-email' })).toBe('hello');
  });

  test('follows a regex, unless the rows leave its matches unmarked', () => {
    const tagWith = (text: string) => taggerOf(['track [abc](id) for me'], { regexes: [{ type: 'id', text }] });
    expect(tagWith('[a-c]{3}')('is cab late')).toBe('is [cab](id) late');
    expect(tagWith('[a-z]+')('is cab late')).toBe('is cab late');
  });

  test('takes a listed name for evidence', () => {
    const names = ['Nice', 'Aix-en-Provence'].map((text) => ({ type: 'city', text }));
    const tag = taggerOf(['to [Bonn](city)'], { names });
    expect(tag('to nice', 2)).toBe('to [nice](city)');
    expect(tag('how nice')).toBe('how nice');
    expect(tag('Aix-en-Provence', 6, { Aix: 'B-city', Provence: 'B-city' })).toBe('[Aix-en-Provence](city)');
  });

  test('needs strong evidence for a type that the label never has', () => {
    const greetings = ['hi', 'hello', 'hey', 'good day', 'morning', 'hi there'].map((line) => markedRow(line, 'greet'));
    const tag = tagger([...greetings, markedRow('to [Bonn](city)', 'travel')]);
    expect(tag('hi Jo', 3, { Jo: 'B-city' })).toBe('hi Jo');
    expect(tag('hi Bonn', 20, { Bonn: 'B-city' })).toBe('hi [Bonn](city)');
  });

  test('cuts words as the rows do, and holds none of their words', () => {
    const lines = [
      '[5](amount)[kg](unit)',
      'x[2](amount)',
      '[pizza](dish)s',
      '[taco](dish)s',
      '[hummus](dish)',
      "[Ann](name)'s",
    ];
    const tagged = { '9lb': 'B-amount', x3: 'B-amount', pies: 'B-dish', hummus: 'B-dish', "Jo'dan": 'B-name' };
    expect(taggerOf(lines)("9lb x3 pies hummus Jo'dan", 12, tagged)).toBe(
      "[9](amount)[lb](unit) x[3](amount) [pie](dish)s [hummus](dish) [Jo](name)'dan",
    );
    expect(JSON.stringify(fitRuler({ rows: lines.map((line) => markedRow(line)) }))).not.toMatch(/kg|pizza|hummus|"s"/);
  });
});

test("a mention whose type is unusual for the text's label takes no other type", () => {
  const usual = [{ label: 'hours', types: ['day'], penalty: 4 }];
  const ruler = { matchers: [], usual, shaped: [], affixes: [], uncut: [] };
  const text = { text: 'eight', tokens: [{ start: 0, end: 5 }], label: 'hours' };
  const [scores] = withEvidence(ruler, ['O', 'B-day', 'B-guests', ''], text, [Float32Array.of(0, 2, 3, 0)]);
  expect([...scores.subarray(0, 3)]).toEqual([0, -2, -1]);
});
