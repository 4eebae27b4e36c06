// Each command that Tenfold prints, run as printed, does what its line says.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { Command } from 'commander';
import { range } from '../../src/base/collections.js';
import { adviceAfterAugment, adviceAfterRun } from '../../src/cli/advice.js';
import { addWorkFlags } from '../../src/cli/flags.js';
import { readDataset, type Example, type Options, type RunResult } from '../../src/api/index.js';
import { suggestedIn } from '../support/cli.js';
import { DATA } from '../support/data.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();

test('after a run: predict, export, and the very rows that helped', async () => {
  const table = (texts: (fruit: string) => string[]) =>
    [
      'text,label,said,kind',
      ...['apple', 'pear'].flatMap((fruit, k) => texts(fruit).map((text) => `x,y,${text},${k}`)),
    ].join('\n');
  const project = new Project(scratch()).write({
    "Ann's rows.csv": table((fruit) => range(6).map((i) => `row ${10 * fruit.length + i}`)),
    'held.csv': table((fruit) => range(30).map((i) => `${fruit} z${'z'.repeat(i)}`)),
    'names.json': '{"0": "apple", "1": "pear"}',
  });
  const options: Options = { test: 'held.csv', textColumn: 'said', labelColumn: 'kind', labelNames: 'names.json' };
  const { run } = await project.compare("Ann's rows.csv", {
    ...options,
    shots: [3],
    seed: 7,
    model: ['svm'],
    augmenter: ['label-names'],
  });
  const flags = '--test held.csv --text-column said --label-column kind --label-names names.json --shots 3 --seed 7';
  const { stderr } = await project.run(
    'run',
    "Ann's rows.csv",
    ...`${flags} --model svm --augmenter label-names`.split(' '),
  );

  const predicted = await project.follow(stderr, 'To use the model');
  expect(predicted).toMatchObject({ code: 0, stdout: expect.stringMatching(/^[01]\t[\d.]+\ta text\n$/) });

  await project.follow(stderr, 'To ship it');
  expect(project.read('model/README.md')).toContain(run);
  expect((await project.run('predict', 'model', 'a text')).stdout).toBe(predicted.stdout);

  await project.withTemporal();
  const augmented = await project.follow(stderr, 'To get the new rows');
  const written = "Ann's rows.augmented.csv";
  expect(augmented.stdout).toContain(written);
  const { inputs } = project.runner.computed('packageModel')[0];
  const measured = await Promise.all(
    [inputs.train, inputs.added].map((id) => project.store.getJson<Example[]>(id as string)),
  );
  const pairs = (rows: Example[]) => rows.map(({ text, label }) => `${text} ${label}`);
  const { examples } = await readDataset(project.at(written));
  expect(pairs(examples)).toEqual(pairs(measured.flat()));
  expect(measured.flat()).toHaveLength(8);
});

describe.each<[string, Options]>([
  ['train.csv', { augmenter: ['eda'], p: 0.5, shots: [3], seed: 4, effort: 'quick' }],
  ['train.csv', { augmenter: ['distillation'], effort: 'quick', generatorEpochs: 9, precision: 'float32' }],
  ['train.csv', { augmenter: ['lambada-paper'], model: ['embedding'], perClass: 2 }],
  ['train.csv', { augmenter: ['unlabelled-data'], unlabelled: 'texts.txt', effort: 'quick' }],
])('with %s and %j', (file, options) => {
  /** The options of a suggested command, as its flags are parsed. */
  function optionsIn(advice: string, lead: string): Options {
    const [name, path, ...flags] = suggestedIn(advice, lead);
    expect(path).toBe(file);
    return addWorkFlags(new Command().exitOverride(), name as 'run')
      .parse(flags, { from: 'user' })
      .opts();
  }

  test('augment and run each suggest the other, on the same new rows', async () => {
    const project = new Project(scratch());
    const { runner } = project;
    const made = await project.augment(file, options);
    const { added } = runner.calls.at(-1)!.result;

    const suggested = optionsIn(adviceAfterAugment(made, file, options), 'To learn whether they help');
    const given: Options = { model: ['svm'], ...suggested, dev: 'dev.csv', test: 'test.csv' };
    const report = await project.compare(file, given);
    expect(runner.computed('measure').map(({ inputs }) => inputs.added)).toEqual([added]);

    const helped = { outcome: 'helped', difference: 9 };
    const results = report.results.map((each) =>
      each.augmenter === made.augmenter ? { ...each, comparison: helped, overControl: helped } : each,
    );
    const advice = adviceAfterRun({ ...report, results } as RunResult, file, given);
    expect((await project.augment(file, optionsIn(advice, 'To get the new rows'))).run).toBe(made.run);
  });
});

test('the way out of a refusal', async () => {
  const project = new Project(scratch());
  const svm: Options = { test: 'test.csv', model: ['svm'], augmenter: ['none'], register: 'desk@staging' };
  const first = await project.compare('train.csv', svm);
  project.write({ 'cut.csv': DATA['train.csv'].replace(/.*log_in\n/g, '') });
  await project.compare('cut.csv', svm);
  const refused = await project.run('models', 'promote', 'desk@2', '--alias', 'staging');
  await project.follow(refused.stdout, 'If you meant that');
  expect(await project.json('models', 'show', 'desk')).toMatchObject({ aliases: { staging: 2 } });

  const unknown = await project.run('predict', 'desk@9', 'hello');
  expect((await project.follow(unknown.stderr, 'See')).stdout).toContain('staging');

  project.write({ [`.tenfold/store/runs/${first.run}`]: '{' });
  await project.follow((await project.run('status', first.run)).stderr, 'or:');
  expect((await project.runner.runs()).map(({ state }) => state)).toEqual(['finished']);
});

test('every command and flag that the source suggests exists', async () => {
  const project = new Project(scratch());
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
  const flags = new Map<string, string[]>();
  for (const name of sources) {
    const code = readFileSync(join('src', name), 'utf8');
    for (const [, command, rest] of code.matchAll(/\btenfold ((?:models|runs|schedule) [a-z]+|[a-z]+)(.*)/g))
      flags.set(command, [...(flags.get(command) ?? []), ...(rest.match(/--[a-z-]+/g) ?? [])]);
  }
  expect(flags.size).toBeGreaterThan(10);
  for (const [command, used] of flags) {
    const { stdout } = await project.run(...command.split(' '), '--help');
    for (const part of [`Usage: tenfold ${command}`, ...used]) expect(stdout).toContain(part);
  }
});

test('the help fits one screen, and each command that it names exists', async () => {
  const { stdout } = await new Project(scratch()).run('--help');
  const lines = stdout.trimEnd().split('\n');
  expect([lines.length <= 24, lines.filter(({ length }) => length > 80)]).toEqual([true, []]);
  const declared = readdirSync('src/cli').flatMap((name) =>
    Array.from(
      readFileSync(join('src/cli', name), 'utf8').matchAll(/command\(\s*program,\s*'([a-z]+)/g),
      (match) => match[1],
    ),
  );
  const named = lines.flatMap((line) => /^ {2}([a-z]+(?:, [a-z]+)*)/.exec(line)?.[1].split(', ') ?? []);
  expect(named.sort()).toEqual(declared.sort());
});
