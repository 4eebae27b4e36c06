import { expect, test } from '@jest/globals';
import { InputError } from '../../src/base/errors.js';
import { Random } from '../../src/base/random.js';
import { checkDatasets } from '../../src/formats/check.js';
import { augment, jsonLines, mentions, read, tagged } from './files.js';

const WORDS = [
  'I',
  'to',
  'a',
  'Bonn',
  'Zoë',
  'Москва',
  'met',
  'Anna',
  '42',
  'U.S.',
  'yesterday',
  '😀',
  '🎉🎉',
  '👍🏽',
  ',',
];
const GAPS = [' ', ' ', ' ', '\r\n'];

/** Each counts the text before an offset, independently of the code under test. */
const COUNTS: Record<string, (before: string) => number> = {
  'code points': (before) => [...before].length,
  'UTF-16 units': (before) => before.length,
  'UTF-8 bytes': (before) => Buffer.byteLength(before),
  'code points, CRLF as one': (before) => [...before.replaceAll('\r\n', '\n')].length,
  'UTF-16 units, CRLF as one': (before) => before.replaceAll('\r\n', '\n').length,
  words: (before) => before.match(/\S+/g)?.length ?? 0,
};
const CONVENTIONS = Object.keys(COUNTS).flatMap((unit) => [0, 1].map((inclusive) => ({ unit, inclusive })));

function randomRow(random: Random) {
  let text = '';
  const spans: [number, number][] = [];
  for (let i = 4 + random.int(8); i > 0; i--) {
    const word = random.pick(WORDS);
    if (/^\p{Lu}\p{Ll}/u.test(word)) spans.push([text.length, text.length + word.length]);
    text += word + (i > 1 ? random.pick(GAPS) : '');
  }
  return { text, spans };
}

test.each(CONVENTIONS)(
  'spans in $unit (inclusive: $inclusive) are read whole or refused, and written alike',
  async ({ unit, inclusive }) => {
    const random = new Random('offsets', unit, inclusive);
    const count = (text: string, [start, end]: number[]) => [
      COUNTS[unit](text.slice(0, start)),
      COUNTS[unit](text.slice(0, end)) - inclusive,
      'x',
    ];
    const save = (rows: ReturnType<typeof randomRow>[]) =>
      read(
        'a.jsonl',
        jsonLines(...rows.map(({ text, spans }) => ({ text, entities: spans.map((span) => count(text, span)) }))),
      );
    let whole = 0;
    const runs = Number(process.env.FUZZ_RUNS ?? 40);
    for (let run = 0; run < runs; run++) {
      const rows = Array.from({ length: 2 + random.int(8) }, () => randomRow(random));
      const dataset = await save(rows).catch((error: unknown) => expect(error).toBeInstanceOf(InputError));
      if (!dataset) continue;
      const meant = rows.map(({ text, spans }) => spans.map((span) => `${text.slice(...span)}/x`));
      expect(mentions(dataset)).toEqual(dataset.examples.flatMap(({ id }) => meant[Number(id) - 1]));
      whole += Number(dataset.examples.length === rows.length);
    }
    expect(whole).toBeGreaterThan(runs * 0.75);

    const added = tagged('😀 é\r\nto [Oslo](x) now');
    const out = await augment(await save(Array.from({ length: 30 }, () => randomRow(random))), [added]);
    const [{ start, end }] = added.spans!;
    expect(JSON.parse(out.text.trim().split('\n').at(-1)!)).toMatchObject({
      entities: [count(added.text, [start, end])],
    });
  },
);

const rows = (...spans: number[][]) =>
  jsonLines(...spans.map((span, i) => ({ text: `${i} flew from Lisbon today`, spans: [[...span, 'x']] })));

test('offsets that no convention makes whole are refused, unless the labels alone are wanted', async () => {
  await expect(read('a.jsonl', rows([14, 20], [9, 15], [4, 9]))).rejects.toThrow(
    /a\.jsonl:1: the span "sbon t" cuts a word, and no way/,
  );
  const both = jsonLines({ text: 'from Lisbon', label: 'go', spans: [[2, 8, 'x']] });
  expect((await read('a.jsonl', both, { task: 'classification' })).examples).toHaveLength(1);
});

test('one slip among whole spans costs only its row, and a quote vouches for part of a word', async () => {
  const slip = await read('a.jsonl', rows([12, 17], ...Array<number[]>(9).fill([12, 18])));
  expect(mentions(slip)).toEqual(Array(9).fill('Lisbon/x'));
  expect(slip.problems).toMatchObject([{ kind: 'cut-word' }]);
  const meant = await read(
    'a.jsonl',
    jsonLines({ text: 'Bonner', spans: [{ start: 0, end: 4, label: 'x', text: 'Bonn' }] }),
  );
  expect(mentions(meant)).toEqual(['Bonn/x']);
});

test('scripts without spaces keep the usual convention, and check shows the mentions', async () => {
  const train = await read(
    'a.jsonl',
    jsonLines({ text: '😀我在北京和上海', spans: [[3, 5, 'x']] }, { text: '서울에서 만나요', spans: [[0, 2, 'x']] }),
  );
  expect(checkDatasets({ train }).sample).toMatchObject([
    { line: 1, mentions: [{ text: '北京' }] },
    { mentions: [{ text: '서울' }] },
  ]);
});
