import { afterEach, expect, jest, test } from '@jest/globals';
import { checkCommand } from '../../src/cli/check.js';
import { assertUsable, checkDatasets, type CheckReport } from '../../src/formats/check.js';
import { read, save } from './files.js';

const table = (...rows: string[]): string => `text,label\n${rows.join('\n')}\n`;

afterEach(() => void jest.restoreAllMocks());

test('each kind of problem is counted and located', async () => {
  const train = await read(
    'a.csv',
    table('hi,greet', 'HI ,greet', 'hi,bye', ',bye', 'yo,Greet', `${'long '.repeat(500)},bye`, 'a@b.org,bye ', 'what,'),
  );
  const test = await read('t.csv', table('Yo,greet', `${'new '.repeat(600)}bo@example.org,other`));
  const report = checkDatasets({ train, test });
  expect(report).toMatchObject({
    format: 'csv',
    task: 'classification',
    examples: 8,
    usable: 6,
    labels: 2,
    test: { examples: 2 },
  });
  expect(report).not.toHaveProperty('mentions');
  expect(
    Object.fromEntries(report.problems.map(({ kind, message }) => [kind, /\w\.csv(:\d+)?/.exec(message)?.[0]])),
  ).toEqual({
    duplicate: 'a.csv:3',
    'conflicting-labels': 'a.csv:4',
    'empty-text': 'a.csv:5',
    'merged-labels': 'a.csv:6',
    'long-text': 'a.csv:7',
    'padded-labels': 'a.csv:8',
    'personal-email': 'a.csv:8',
    'no-label': 'a.csv:9',
    'train-test-overlap': 't.csv:2',
    'unseen-label': 't.csv:3',
  });
  expect(() => assertUsable(report)).not.toThrow();
});

test.each([
  ['a.csv', table('a,x', 'b,x'), 'at least two classes'],
  ['a.csv', table(',x'), 'no row has'],
  ['a.csv', table(...Array.from({ length: 1001 }, (_, i) => `t${i},c${i}`)), 'over the limit of 1,000'],
  ['a.csv', table(`${'a'.repeat(100_001)},x`), /two classes[^]*a\.csv:2: .*over the limit of 100,000/],
  ['a.conll', 'a O\nb O\n', 'a.conll: no mention'],
])('a file that cannot be trained on is refused (%#)', async (name, content, message) => {
  const report = checkDatasets({ train: await read(name, content) });
  expect(() => assertUsable(report)).toThrow(message);
});

test.each([true, false])(
  'the command prints counts despite an error, and no control character (json: %s)',
  async (json) => {
    const log = jest.spyOn(console, 'log').mockImplementation(() => {});
    expect(await checkCommand(save('a.csv', table('\u001b[2J\u009b,x\vy', 'b,x\vy')), { json })).toBe(2);
    const printed = String(log.mock.calls[0][0]);
    expect(printed).toContain(json ? '"examples": 2' : '2 examples, 1 class');
    expect(printed).toContain('\\u001b[2J\\u009b');
    expect(printed).not.toMatch(/(?!\n)\p{Cc}/u);
  },
);

test('a file in which nearly every row has a class of its own is stopped, unless that is meant', async () => {
  const rows = [...'abcdefghh'].map((label, i) => `text number ${i},${label}\n`).join('');
  const errorsIn = async (header: string, task?: 'classification') =>
    checkDatasets({ train: await read('a.csv', `${header}\n${rows}`, { task }) })
      .problems.filter(({ severity }) => severity === 'error')
      .map(({ message }) => message);
  expect(await errorsIn('text,label')).toEqual([expect.stringContaining('7 of 9 rows have a class of their own')]);
  expect(await errorsIn('text,label', 'classification')).toEqual([]);
  expect(await errorsIn('description,label')).toEqual([]);
});

test.each([
  [undefined, ['bye', 'greet']],
  ['none', ['bye', 'greet', 'oos']],
  ['bye', ['greet', 'oos']],
])('with --out-of-scope %s, the classes are %j', async (outOfScope, names) => {
  const { path } = await read(
    'scope.csv',
    table('hi,greet', 'yo,greet', 'see you,bye', 'ciao,bye', 'zz,oos', 'qq,oos'),
  );
  const printed = jest.spyOn(console, 'log').mockReturnValue();
  await checkCommand(path, { outOfScope, json: true });
  const { classes } = JSON.parse(printed.mock.calls[0][0] as string) as CheckReport;
  expect(classes.map(({ name }) => name).sort()).toEqual(names);
});
