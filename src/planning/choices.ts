import { InputError } from '../base/errors.js';
import { distinct } from '../base/hash.js';
import { listed } from '../data/printable.js';
import { AUGMENTERS, DEFAULT_AUGMENTER, isRecipe, isRule, type AugmenterName } from '../spec/augmenters.js';
import { DEFAULT_EFFORT, EFFORTS } from '../spec/effort.js';
import { flagOf } from '../spec/flag.js';
import { MODELS, type ModelName, type Task } from '../spec/models.js';
import type { Command, Options } from '../spec/options.js';
import { expand, type Entry, type Method, type Setting } from '../spec/settings.js';

export interface Choices {
  models: Method<ModelName>[];
  /** In `run`, `none` is the first. */
  augmenters: Method<AugmenterName>[];
  notes: string[];
}

export interface Facts {
  task: Task;
  labels: string[];
  /** Whether any label has a name in words. */
  named: boolean;
  english: boolean;
  /** Whether the rows are more than `prototype` can read once. */
  ample: boolean;
}

const DATA = { classification: 'classes', ner: 'entities' };
const METHODS: Record<string, { task?: Task; takes?: readonly Setting[] }> = { ...MODELS, ...AUGMENTERS };
const SETTINGS = [...new Set(Object.values(METHODS).flatMap(({ takes = [] }) => takes))];

const takes = (name: string, setting: Setting) => METHODS[name].takes?.includes(setting);
const takersOf = (setting: Setting) =>
  Object.keys(METHODS)
    .filter((name) => takes(name, setting))
    .join(', ');

function problemsWith(command: Command, options: Options, { models, augmenters }: Choices, { task, labels }: Facts) {
  const unsuited = (flag: string, methods: Method<string>[], table: object) => {
    const suited = Object.keys(table).filter((name) => (METHODS[name].task ?? task) === task);
    const wrong = new Set(methods.map(({ name }) => name).filter((name) => !suited.includes(name)));
    return (
      wrong.size > 0 && `--${flag} ${[...wrong].join(',')} is not for ${DATA[task]}; choose from ${suited.join(', ')}`
    );
  };
  const methods = [...models, ...augmenters];
  const idle = SETTINGS.filter(
    (setting) => options[setting] !== undefined && !methods.some(({ name }) => takes(name, setting)),
  );
  const misplaced = methods.flatMap(({ name, variant = {} }) =>
    (Object.keys(variant) as Setting[])
      .filter((setting) => !takes(name, setting))
      .map((setting) => `${name} has no setting ${setting}, which is for ${takersOf(setting)}`),
  );
  const unknown = Array.isArray(options.perClass)
    ? options.perClass.map(([label]) => label).filter((label) => !labels.includes(label))
    : [];
  const names = augmenters.map(({ name }) => name);
  const several = [options.model && models, augmenters, options.shots].some((list) => list && list.length > 1);
  const fixesRules = [options, ...augmenters.map(({ variant }) => variant)].some(
    (each) => (each?.p ?? each?.copies) !== undefined,
  );
  return [
    unsuited('model', models, MODELS),
    unsuited('augmenter', augmenters, AUGMENTERS),
    command === 'augment' &&
      several &&
      'augment takes one --model, one --augmenter and one --shots; run compares several',
    command === 'augment' && names[0] === 'none' && '--augmenter none adds nothing',
    task === 'ner' &&
      [options, ...augmenters.map(({ variant }) => variant)].some((each) => each?.perClass !== undefined) &&
      names.includes('lambada') &&
      '--per-class is for classes',
    unknown.length > 0 && `--per-class names ${listed(unknown)}, which the file has no rows of`,
    ...idle.map((setting) => `${flagOf(setting)} is only for ${takersOf(setting)}`),
    ...new Set(misplaced),
    options.unlabelled &&
      !names.some((name) => name === 'lambada' || name === 'unlabelled-data') &&
      '--unlabelled is only for lambada, unlabelled-data',
    options.tune && !names.some(isRule) && '--tune is for the rules on entity data',
    options.tune && options.dev === undefined && '--tune needs rows to tune on; give them with --dev',
    options.tune && fixesRules && '--tune chooses --p and --copies; leave those out',
  ].filter((problem) => typeof problem === 'string');
}

function methodsOf<Name extends string>(entries: readonly Entry<Name>[]): Method<Name>[] {
  return distinct(entries.flatMap(expand));
}

function languageNotes({ augmenters }: Choices, { encoder, generator }: Options): string[] {
  const used = (test: (name: AugmenterName) => boolean) =>
    augmenters.some(({ name, variant }) => test(name) && !variant?.generator);
  return [
    `The text does not look like English.${encoder ? '' : ' Models that need an encoder get a multilingual one.'}`,
    !generator &&
      used(isRecipe) &&
      'The default generator knows English only. It can recombine the words of your rows, but it cannot write new, ' +
        'fluent ones, and some of its rows may be English or nonsense. For better rows, give a --generator that knows the language.',
    used((name) => ['eda', 'sr', 'all'].includes(name)) && 'Synonyms come from WordNet, which is English only.',
  ].filter((note) => note !== false);
}

/** The models and augmenters of a command. Throws one error with every option that does not fit the data. */
export function choose(command: Command, options: Options, facts: Facts): Choices {
  const { task } = facts;
  const effort = EFFORTS[options.effort ?? DEFAULT_EFFORT];
  const usual = effort.models[task].filter((name) => name !== 'prototype' || !facts.ample || options.effort === 'best');
  const models = methodsOf<ModelName>(options.model ?? (command === 'run' ? usual : usual.slice(0, 1)));
  const augmenters = methodsOf<AugmenterName>(
    command === 'run'
      ? ['none', ...(options.augmenter ?? effort.augmenters[task])]
      : (options.augmenter ?? [DEFAULT_AUGMENTER[task]]),
  );
  const choices: Choices = { models, augmenters, notes: [] };
  const problems = problemsWith(command, options, choices, facts);
  if (
    task === 'classification' &&
    !facts.named &&
    augmenters.some(({ name }) => name === 'label-names' || name === 'lambada')
  ) {
    const message =
      'The labels are not words, so they cannot serve as rows or prompts. --label-names FILE gives them names.';
    choices.augmenters = augmenters.filter(({ name }) => name !== 'label-names');
    (choices.augmenters.length === 0 ? problems : choices.notes).push(message);
  }
  if (problems.length > 0) throw new InputError(problems.join('\n'));
  if (!facts.english) choices.notes.push(...languageNotes(choices, options));
  return choices;
}
