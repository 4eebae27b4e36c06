import { execFileSync } from 'node:child_process';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { allRules, RULES } from '../../src/augmenters/rules/functions.js';
import { synonymsOf } from '../../src/augmenters/rules/wordnet.js';
import { range } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import { textKey, USER, type Span, type Tagged } from '../../src/data/example.js';
import { bioTags, spansFromBio, tokensOf } from '../../src/data/tokens.js';

type RuleName = keyof typeof RULES;

/** Reads sentences whose mentions are written `[Bonn](city)`. */
function sentences(...lines: string[]): Tagged[] {
  return lines.map((line, i) => {
    const spans: Span[] = [];
    let text = '';
    for (const [all, mention, type] of line.matchAll(/\[(.+?)\]\((.+?)\)|./gsu)) {
      if (mention) spans.push({ start: text.length, end: text.length + mention.length, type });
      text += mention ?? all;
    }
    return { id: `${i}`, text, origin: USER, spans };
  });
}

const words = (row: Tagged) => tokensOf(row).map(({ start, end }) => row.text.slice(start, end));
const tags = (row: Tagged) => bioTags(tokensOf(row), row.spans);
const mentions = ({ text, spans }: Tagged) => spans.map(({ start, end }) => text.slice(start, end));

/** Many copies of the first sentence. */
const copiesOfFirst = (name: RuleName, rows: Tagged[], p = 0.5) =>
  RULES[name](rows, { p, copies: 30 }).added.filter(({ source }) => source === '0');

const TRAVEL = sentences(
  'The [old train](vehicle) leaves [Bonn](city) at noon, rain or shine.',
  'A [night bus](vehicle) reached [St. Gallen](city) very late.',
);

describe.each(Object.keys(RULES) as RuleName[])('%s', (name) => {
  const rule = RULES[name];
  const perRow = name === 'all' ? 4 : 1;
  const word = fc.constantFrom('car', 'Big', 'the', 'heated', 'U.S.', ',', '3.5', '汉', '😀', 'é', 'constructor');
  const phrase = fc.array(fc.tuple(word, fc.constantFrom(' ', ' ', '', ' \t')), { minLength: 1, maxLength: 3 });
  const part = fc.tuple(phrase, fc.constantFrom('', '', '__proto__', '01', '1')).map(([pieces, type]) => {
    const text = pieces.flat().join('');
    return type ? `[${text.trim()}](${type})${text.slice(text.trim().length)}` : text;
  });
  const line = fc.array(part, { maxLength: 5 }).map((parts) => parts.join(''));
  const corpus = fc
    .tuple(fc.array(line, { maxLength: 5 }), fc.boolean())
    .map(([lines, own]) => sentences(...lines).map((row) => (own ? { ...row, tokens: tokensOf(row) } : row)));

  test('rows are new, spans stay valid and mention types survive', () => {
    const property = fc.property(corpus, fc.constantFrom(0.1, 0.5, 1), fc.nat(), (rows, p, seed) => {
      const before = JSON.stringify(rows);
      const { added, shortfall, reason } = rule(rows, { p, seed, copies: 2 });
      expect(JSON.stringify(rows)).toBe(before);
      expect(added.length + shortfall).toBe(2 * perRow * rows.length);
      expect(Boolean(reason)).toBe(shortfall > 0);
      const distinct = (list: Tagged[]) => new Set(list.map(({ text }) => textKey(text))).size;
      expect(distinct([...rows, ...added])).toBe(distinct(rows) + added.length);
      expect(new Set([...rows, ...added].map(({ id }) => id)).size).toBe(rows.length + added.length);
      for (const row of added) {
        const source = rows[Number(row.source)];
        expect(row.spans.map(({ type }) => type)).toEqual(source.spans.map(({ type }) => type));
        expect(spansFromBio(tokensOf(row), tags(row))).toEqual(row.spans);
        expect(words(row).join('')).toBe(row.text.replace(/\s/g, ''));
        expect('tokens' in row).toBe('tokens' in source);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test('p = 0 changes nothing', () => {
    const property = fc.property(corpus, (rows) => {
      expect(rule(rows, { p: 0 })).toMatchObject({ added: [], shortfall: perRow * rows.length });
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });

  test('a seed fixes the bytes', () => {
    const property = fc.property(corpus, fc.nat(), (rows, seed) => {
      expect(JSON.stringify(rule(rows, { seed }))).toBe(JSON.stringify(rule(rows, { seed })));
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });

  test('seeds and epochs give fresh copies', () => {
    const variety = (option: string) => new Set(range(8).map((n) => rule(TRAVEL, { [option]: n }).added[0].text)).size;
    expect(variety('seed')).toBeGreaterThan(1);
    expect(variety('epoch')).toBeGreaterThan(1);
  });

  test('each new row names its source and its rule', () => {
    const origins = name === 'all' ? ['lwtr', 'sr', 'mr', 'sis'] : [name];
    const rows = sentences('[old train](a) leaves [Bonn](b)', '[night bus](a) reached [Ulm](b)');
    expect(rule(rows).added.map(({ origin, source }) => [origin, source])).toEqual(
      origins.flatMap((origin) => rows.map(({ id }) => [origin, id])),
    );
  });

  test('text without spaces gets none', () => {
    const { added } = rule(sentences('我想去[北京](city)，订[机票](item)。', '从[乌鲁木齐](city)出发'), { copies: 5 });
    expect(added.length > 0).toBe(name !== 'sr');
    expect(added.filter(({ text }) => text.includes(' '))).toEqual([]);
  });
});

test('the same seed gives the same bytes in another process', () => {
  const index = new URL('../../src/augmenters/rules/functions.ts', import.meta.url).href;
  const script = `import { allRules } from ${JSON.stringify(index)};
    process.stdout.write(JSON.stringify(allRules(JSON.parse(process.argv[1]), { seed: 7, copies: 3 })));`;
  const flags = ['--import', 'tsx', '--input-type=module', '--eval', script, JSON.stringify(TRAVEL)];
  const output = execFileSync(process.execPath, flags, { encoding: 'utf8' });
  expect(output).toBe(JSON.stringify(allRules(TRAVEL, { seed: 7, copies: 3 })));
});

test.each([{ p: -0.1 }, { p: 30 }, { p: NaN }, { copies: 1.5 }, { copies: Infinity }, { seed: NaN }, { epoch: -1 }])(
  'refuses %p',
  (options) => expect(() => allRules(TRAVEL, options)).toThrow(InputError),
);

test('ids stay unique when added rows come back as input', () => {
  const once = [...TRAVEL, ...RULES.sr(TRAVEL).added];
  const twice = [...once, ...RULES.sr(once).added];
  expect(new Set(twice.map(({ id }) => id)).size).toBe(8);
});

test('a sentence that cannot change is reported, after a bounded number of tries', () => {
  expect(RULES.sis(sentences('hello hello hello'))).toEqual({
    added: [],
    shortfall: 1,
    reason: 'sis: 1 sentence had no segment with two different tokens',
  });
  expect(RULES.sr(sentences('我想订机票')).reason).toContain('English only');
  expect(RULES.sis(sentences('hello there'), { copies: 3, p: 1 })).toMatchObject({
    added: [{ text: 'there hello' }],
    shortfall: 2,
    reason: expect.stringContaining('only repeats'),
  });
});

test('untouched text keeps its bytes, case and spacing', () => {
  const rows = sentences("Ping 192.168.1.1,  don't call the U.S. desk 汉\n");
  const copies = copiesOfFirst('sr', rows);
  expect(copies).toHaveLength(30);
  for (const { text } of copies) expect(text).toMatch(/^[A-Z].* 192\.168\.1\.1, {2}don't .+ the U\.S\. .+ 汉\n$/);
  for (const { text } of allRules(rows, { copies: 10 }).added) expect(text).toMatch(/U\.S/);
});

test('Bonn replaced by St. Gallen has one tag a token and valid offsets, after an emoji too', () => {
  const [row] = copiesOfFirst('mr', sentences('😀 To [Bonn](city), now', '[St. Gallen](city)'));
  expect(row.text).toBe('😀 To St. Gallen, now');
  expect(mentions(row)).toEqual(['St. Gallen']);
  expect(tags(row)).toEqual(['O', 'O', 'B-city', 'I-city', 'I-city', 'O', 'O']);
});

test('a mention inside a word is replaced in place', () => {
  expect(copiesOfFirst('mr', sentences('[서울](city)에 간다', '[부산](city)'))[0].text).toBe('부산에 간다');
});

test('lwtr draws from tokens of the same full tag, by frequency, and leaves stop words', () => {
  const rows = sentences('the [red car](x) stops', '[blue bus](x) waits');
  const copies = copiesOfFirst('lwtr', rows, 1);
  expect(copies.length).toBeGreaterThan(4);
  for (const { text } of copies) expect(text).toMatch(/^the (red|blue) (car|bus) (stops|waits)$/);

  const skewed = sentences('often '.repeat(900) + 'seldom '.repeat(100));
  const drawn = words(RULES.lwtr(skewed, { p: 1 }).added[0]);
  expect(drawn.filter((text) => text === 'often').length / 1000).toBeCloseTo(0.9, 1);
});

test('sis keeps each token in its segment, the tags in place and the words apart', () => {
  const rows = sentences('hot, dry (windy) [New Mexico](place) days, nights.');
  const sorted = (row: Tagged) => [0, 6, 8].map((from, i) => words(row).slice(from, [6, 8, 99][i]).sort());
  const copies = copiesOfFirst('sis', rows, 1);
  // The words have 23 other orders, and a copy that moves only punctuation is none.
  expect(copies.length).toBeGreaterThan(15);
  expect(copies.length).toBeLessThanOrEqual(23);
  for (const row of copies) expect([sorted(row), tags(row)]).toEqual([sorted(rows[0]), tags(rows[0])]);
});

test('a synonym of several words stays inside its mention', () => {
  const row = copiesOfFirst('sr', sentences('the [car](x)'), 1).find(({ text }) => text === 'the cable car');
  expect(tags(row!)).toEqual(['O', 'B-x', 'I-x']);
});

test('WordNet gives all senses and base forms, without the word itself or markers', () => {
  expect(synonymsOf('Car')).toEqual(expect.arrayContaining(['automobile', 'railway car', 'gondola']));
  expect(synonymsOf('Car')).not.toContain('car');
  expect(synonymsOf('geese')).toContain('goose');
  expect(synonymsOf('abounding')).toContain('galore');
  expect(synonymsOf('zyrian')).toEqual(['Komi']);
  expect(['', ' ', '__proto__', 'qzx', '汉'].flatMap(synonymsOf)).toEqual([]);
});

test('no rule changes a negation in a row with a class, though the mention that it denies may change', () => {
  const rows = sentences('please do not cancel the [soup](dish) today', 'pizza with no [onions](dish) tonight').map(
    (row) => ({ ...row, label: 'keep' }),
  );
  const texts = allRules(rows, { p: 0.5, copies: 20 }).added.map(({ source, text }) => `${source} ${text}`);
  expect(texts).toContain('1 pizza with no soup tonight');
  expect(texts.filter((text) => text.startsWith('0')).length).toBeGreaterThan(10);
  for (const text of texts) {
    expect(text.match(/\b(not|no|non)\b/g)).toEqual([text.startsWith('0') ? 'not' : 'no']);
    if (text.startsWith('0')) expect(text).toContain('not cancel');
  }
});

test('no rule brings in a slur or a handle', () => {
  const rows = sentences(
    '@carpenter saw the queen eat a taco in [Guinea](place)',
    'wait for the train in [Bonn](place)',
  );
  const texts = allRules(rows, { p: 0.5, copies: 100 }).added.map(({ text }) => text);
  expect(texts.length).toBeGreaterThan(200);
  expect(texts.filter((text) => /fag|poove|pouf|greaser|wetback|\bwop|dago|@(?!carpenter)\w/i.test(text))).toEqual([]);
});

test('the functions put stand-ins for personal values', () => {
  const rows = sentences('write to [ann.lee@corp.org](mail) today', 'call 415-867-5309 or [bo@corp.org](mail) soon');
  const { added } = allRules(rows, { p: 1, copies: 5, mentions: [{ type: 'mail', text: 'cy@corp.org' }] });
  expect(added.flatMap(mentions)).toContainEqual(expect.stringContaining('@example.com'));
  expect(added.filter(({ text }) => /corp|867/.test(text))).toEqual([]);
});
