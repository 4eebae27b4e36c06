// Which models and augmenters a command has, and whether its options suit them.
import { AUGMENTER_ENTRIES, augmenterFor, AUGMENTERS } from '../augmenters/index.js';
import { InputError } from '../base/errors.js';
import { distinct } from '../base/hash.js';
import { MODELS } from '../models/index.js';
import { AUGMENTER_OPTIONS, MODEL_OPTIONS, type Options } from '../options/index.js';
import type { AugmenterName, Command, ModelName, TaskName } from '../spec/names.js';
import { flagOf, type Declarations } from '../spec/option.js';
import { expand, type GridEntry, type Named } from '../spec/variants.js';
import { TASKS } from '../tasks/index.js';
import { defaultsFor } from './efforts.js';

export interface Choices {
  models: Named<ModelName>[];
  /** In `run`, `none` is the first. */
  augmenters: Named<AugmenterName>[];
  notes: string[];
}

export interface Facts {
  task: TaskName;
  /** Whether any label has a name in words. */
  named: boolean;
  english: boolean;
  /** The classes' names are all that it has. */
  rowless: boolean;
  /** The length of the training rows, if all of them train. */
  tokens?: number;
}

type Entry = { tasks: TaskName[]; options: Declarations };
const ENTRIES: [string, Entry][] = [...Object.entries(MODELS), ...AUGMENTER_ENTRIES];

const namesWhere = (test: (entry: Entry) => boolean) => [
  ...new Set(ENTRIES.flatMap(([name, entry]) => (test(entry) ? name : []))),
];

/** An entry's options with the settings that a grid gives it. */
export const givenTo = ({ variant }: Named<string>, options: Options): Record<string, unknown> => ({
  ...options,
  ...variant,
});

function problemsWith(command: Command, options: Options, { models, augmenters }: Choices, task: TaskName): string[] {
  const suited = namesWhere(({ tasks }) => tasks.includes(task));
  const unsuited = (flag: string, chosen: Named<string>[], table: object) => {
    const wrong = new Set(chosen.map(({ name }) => name).filter((name) => !suited.includes(name)));
    const others = suited.filter((name) => name in table).join(', ');
    return (
      wrong.size > 0 && `--${flag} ${[...wrong].join(',')} is not for ${TASKS[task].words.task}; choose from ${others}`
    );
  };
  const takers = (key: string) => namesWhere((entry) => key in entry.options && entry.tasks.includes(task));
  const onlyFor = (key: string) => takers(key).join(', ') || `other tasks than ${TASKS[task].words.task}`;
  const chosen = [...models, ...augmenters];
  const idle = Object.keys({ ...MODEL_OPTIONS, ...AUGMENTER_OPTIONS }).filter(
    (key) => options[key as keyof Options] !== undefined && !chosen.some(({ name }) => takers(key).includes(name)),
  );
  const misplaced = chosen.flatMap(({ name, variant = {} }) =>
    Object.keys(variant)
      .filter((key) => suited.includes(name) && !takers(key).includes(name))
      .map((key) => `${name} has no setting ${key}, which is for ${onlyFor(key)}`),
  );
  const several = [options.model && models, augmenters, options.shots].some((list) => list && list.length > 1);
  return [
    unsuited('model', models, MODELS),
    unsuited('augmenter', augmenters, AUGMENTERS),
    command === 'augment' &&
      several &&
      'augment takes one --model, one --augmenter and one --shots; run compares several',
    command === 'augment' && augmenters[0].name === 'none' && '--augmenter none adds nothing',
    ...idle.map((key) => `${flagOf(key)} is only for ${onlyFor(key)}`),
    ...new Set(misplaced),
  ].filter((problem) => problem !== false);
}

const expanded = <Name extends string>(entries: readonly GridEntry<Name>[]) => distinct(entries.flatMap(expand));

/** `none` comes first, and after the others come the controls that they are judged against. */
function withControls(augmenters: Named<AugmenterName>[], task: TaskName): Named<AugmenterName>[] {
  const controls = augmenters.flatMap(({ name }) => augmenterFor(name, task).control ?? []);
  const lacking = controls.filter((control) => !augmenters.some(({ name }) => name === control));
  return distinct([{ name: 'none' }, ...augmenters, ...lacking.map((name) => ({ name }))]);
}

/** The defaults, and as `spared` those of them that the size of the file rules out. */
function usualMethods(command: Command, options: Options, { task, rowless, tokens = 0 }: Facts) {
  const { effort, unlabelled } = options;
  const defaults = defaultsFor(task, effort);
  const suits = ({ mostTokens = Infinity }) => tokens <= mostTokens || effort === 'best';
  const models = defaults.models.filter((name) => suits(MODELS[name]));
  if (command === 'augment') return { models: models.slice(0, 1), augmenters: [defaults.augmenter] };
  const real: AugmenterName[] = unlabelled === undefined ? [] : ['self-training'];
  if (rowless) return { models: [defaults.student?.model ?? [], defaults.teacher].flat(), augmenters: real };

  const isAskedFor = (key: string) =>
    key !== 'unlabelled' && !(key in MODEL_OPTIONS) && options[key as keyof Options] !== undefined;
  const augmenters = defaults.augmenters.filter((name) => {
    const entry = augmenterFor(name, task);
    return suits(entry) || Object.keys(entry.options).some(isAskedFor);
  });
  const spared = [
    ...(options.model ? [] : defaults.models.filter((name) => !models.includes(name))),
    ...(options.augmenter ? [] : defaults.augmenters.filter((name) => !augmenters.includes(name))),
  ];
  return { models, augmenters: [...augmenters, ...real], spared };
}

/** The models and augmenters of a command. Throws one error with every option that does not fit the data. */
export function choose(command: Command, options: Options, facts: Facts): Choices {
  const { task, named, english, rowless } = facts;
  const usual = usualMethods(command, options, facts);
  const models = expanded(options.model ?? usual.models);
  const asked = expanded(options.augmenter ?? usual.augmenters);
  const choices: Choices = { models, augmenters: command === 'run' ? withControls(asked, task) : asked, notes: [] };
  if (usual.spared?.length) {
    choices.notes.push(
      `The file is large, so the run leaves out ${usual.spared.join(' and ')}. --model and --augmenter choose other methods.`,
    );
  }
  const problems = problemsWith(command, options, choices, task);
  const entryOf = ({ name }: Named<AugmenterName>) => augmenterFor(name, task);
  // The names are its rows already.
  if (rowless) choices.augmenters = choices.augmenters.filter((each) => entryOf(each).names !== 'needed');
  if (!named && choices.augmenters.some((each) => entryOf(each).names)) {
    const message =
      'The labels are not words, so they cannot serve as rows or prompts. --label-names FILE gives them names.';
    choices.augmenters = choices.augmenters.filter((each) => entryOf(each).names !== 'needed');
    (choices.augmenters.length === 0 ? problems : choices.notes).push(message);
  }
  if (problems.length > 0) throw new InputError(problems.join('\n'));
  if (english) return choices;
  choices.notes.push(
    `The text does not look like English.${options.encoder ? '' : ' Models that need an encoder get a multilingual one.'}`,
    ...new Set(choices.augmenters.flatMap((each) => entryOf(each).foreignNote?.(givenTo(each, options)) ?? [])),
  );
  return choices;
}
