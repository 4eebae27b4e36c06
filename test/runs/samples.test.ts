import { describe, expect, test } from '@jest/globals';
import { checkCounts } from '../../src/augmenters/lambada/counts.js';
import { range } from '../../src/base/collections.js';
import type { Example } from '../../src/data/example.js';
import { checkedOptions, type Options } from '../../src/runs/options/index.js';
import { DEFAULTS } from '../../src/runs/planning/efforts.js';
import { PLANNERS } from '../../src/runs/planning/plan-data.js';
import type { Files } from '../../src/runs/planning/samples.js';
import { labelled } from '../support/rows.js';

const rowsOf = (prefix: string, count: number) =>
  labelled(['a', 'b'].map((label) => [label, range(count).map((i) => `${prefix}${label}${i}`)]));
const train = rowsOf('train', 9);
const dev = rowsOf('dev', 3);
const test_ = rowsOf('test', 3);
const draw = (files: Files, options: Options = {}) =>
  PLANNERS.run.draw('classification', files, options, { classRows: [], choosing: true });
const texts = (rows: Example[] = []) => rows.map(({ text }) => text);

test.each<[string, Files, Options, string, string, number]>([
  ['nothing', { train }, {}, 'cross-validation', 'cross-validation', 3],
  ['dev', { train, dev }, {}, 'cross-validation', 'dev file', 3],
  ['test', { train, test: test_ }, { seeds: 2 }, 'test file', 'cross-validation', 5],
  ['dev and test', { train, dev: [...dev, test_[0]], test: test_ }, {}, 'test file', 'dev file', 1],
  ['shots', { train }, { shots: [3] }, 'left-over rows', 'cross-validation', 4],
  ['shots and test', { train, test: test_ }, { shots: [3, 5] }, 'test file', 'left-over rows', 2],
  ['shots that leave nothing', { train }, { shots: [9] }, 'cross-validation', 'cross-validation', 3],
])('with %s, test rows neither train nor choose', (_, files, options, scoredOn, chosenOn, count) => {
  const sampling = draw(files, options);
  expect(sampling).toMatchObject({ scoredOn, chosenOn, samples: { length: count } });
  for (const { seed, shots, test, fold } of sampling.samples) {
    const related = sampling.samples.filter(
      (other) => other.seed === seed && other.shots === shots && (!fold || other.fold === fold),
    );
    const used = related.flatMap((other) => [...texts(other.train), ...texts(other.dev)]);
    expect(texts(test).filter((text) => used.includes(text))).toEqual([]);
  }
});

test('with one row a class there is a comparison, but nothing to choose on', () => {
  expect(draw({ train }, { shots: [1] })).toMatchObject({ chosenOn: undefined, samples: { length: 1 } });
});

test('the final model trains on all rows, or on the largest sample of the first seed', () => {
  expect(draw({ train }).final!.train).toEqual(train);
  const { samples, final } = draw({ train, test: test_ }, { shots: [5, 3], seeds: 2 });
  expect(final).toEqual({ ...samples[2], shots: 5, seed: 1, test: undefined });
});

describe('unlabelled texts', () => {
  const drawFor = (files: Files, options: Options) =>
    PLANNERS.run.draw('classification', files, options, { classRows: [], choosing: true, unlabelled: true });

  test.each<[string, Files, Options, number]>([
    ['left over', { train, test: [...test_, train[0], train[17]] }, { shots: [3], seeds: 3 }, 4],
    [
      'from a file',
      { train, dev, test: test_, unlabelled: texts([...train, ...dev, ...test_]).concat('NEW', 'new') },
      {},
      1,
    ],
    ['under cross-validation', { train, unlabelled: [...texts(train), 'new'] }, {}, 1],
  ])('%s hold no row that trains, chooses or scores', (_, files, options, least) => {
    for (const { unlabelled = [], train, dev, test } of drawFor(files, options).samples) {
      expect(unlabelled.length).toBeGreaterThanOrEqual(least);
      expect(new Set(unlabelled.map((text) => text.toLowerCase())).size).toBe(unlabelled.length);
      expect([train, dev, test].flatMap(texts).filter((text) => unlabelled.includes(text))).toEqual([]);
    }
  });

  test('are never the left-over rows that score', () => {
    expect(() => drawFor({ train }, { shots: [3] })).toThrow('needs --unlabelled FILE');
  });
});

test('a test file that is the training file is refused', () => {
  expect(() => draw({ train, test: train })).toThrow('No test row is left');
});

describe('options', () => {
  test('come as flags or as values', () => {
    const options = {
      shots: [5, 10],
      model: ['svm'],
      perClass: [
        ['a,b', 3],
        ['x=y', 0],
      ],
      p: 0.5,
    };
    const flags = { shots: '5, 10,5', model: 'svm', perClass: 'a,b=3, x=y=0', p: '0.5' };
    expect(checkedOptions('run', flags)).toEqual(options);
    expect(checkedOptions('run', options)).toEqual(options);
  });

  test('are all checked at once', () => {
    expect(() => checkedOptions('run', { model: 'svn', seeds: '0', perClass: 'many', generatorEpochs: '' })).toThrow(
      /^--seeds .*\n--model .*choose from .*svm.*\n--per-class .*\n--generator-epochs .*$/,
    );
  });

  const facts = { task: 'classification' as const, named: false, english: true, rowless: false };
  const names = (methods: { name: string }[]) => methods.map(({ name }) => name).join();

  test('always include none, and skip label names that are not words', () => {
    expect(names(PLANNERS.run.choose({}, { ...facts, named: true }).augmenters)).toBe('none,label-names,lambada');
    expect(PLANNERS.run.choose({}, facts)).toMatchObject({
      augmenters: [{ name: 'none' }, { name: 'lambada' }],
      notes: [expect.stringContaining('--label-names')],
    });
  });

  test('follow the effort, the size and the language', () => {
    const modelsOf = (options: Options, tokens = 0) =>
      PLANNERS.run.choose(options, { ...facts, tokens }).models.map(({ name }) => name);
    const { normal, best } = DEFAULTS.classification;
    expect([modelsOf({}), modelsOf({ effort: 'best' }, 1e9)]).toEqual([normal.models, best.models]);
    expect(modelsOf({}, 1e9)).toEqual(normal.models);
    expect(PLANNERS.augment.choose({}, { ...facts, english: false }).notes.join()).toMatch(
      /multilingual.*English only/,
    );
  });

  test('leave lambada out of a run on a large file and say so, unless an option asks for it', () => {
    const large = { ...facts, named: true, tokens: 1e6 };
    const augmentersOf = (options: Options) => names(PLANNERS.run.choose(options, large).augmenters);
    expect(PLANNERS.run.choose({}, large).notes).toEqual([expect.stringContaining('leaves out lambada')]);
    expect(augmentersOf({ encoder: 'x', unlabelled: 'x' })).toBe('none,label-names,self-training');
    for (const options of [{ perClass: 5 }, { generator: 'x' }, { effort: 'best' }] as Options[])
      expect(augmentersOf(options)).toContain('lambada');
    expect(names(PLANNERS.augment.choose({}, large).augmenters)).toBe('lambada');
  });

  test.each<[Options, string]>([
    [{ augmenter: ['mr'] }, '--augmenter mr is not for classes'],
    [{ model: ['bert-crf'] }, '--model bert-crf is not for classes'],
    [{ copies: 2 }, '--copies is only for other tasks'],
    [{ augmenter: [{ name: 'cvae', p: [0.1] }] }, 'cvae has no setting p'],
  ])('that do not fit the data are refused: %j', (options, message) => {
    expect(() => PLANNERS.run.choose(options, facts)).toThrow(message);
  });

  test('that name a class which has no rows are refused', () => {
    expect(checkCounts(train, 2, [['2', 5]])).toContainEqual(expect.stringContaining('--per-class names "2"'));
  });
});
