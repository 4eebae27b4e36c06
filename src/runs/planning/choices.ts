// Which models and augmenters a command has, and whether its options suit them.
import { AUGMENTER_ENTRIES, augmenterFor, AUGMENTERS } from '../../augmenters/index.js';
import type { AugmenterName } from '../../augmenters/spec.js';
import { InputError } from '../../base/errors.js';
import { distinct } from '../../base/hash.js';
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';
import { MODELS } from '../../models/index.js';
import { flagOf, type Declarations } from '../../models/option.js';
import type { ModelName } from '../../models/spec.js';
import { expand, type GridEntry, type Named } from '../../models/variants.js';
import { AUGMENTER_OPTIONS, MODEL_OPTIONS, type Options } from '../options/index.js';

export interface Choices {
  models: Named<ModelName>[];
  /** The gain of each is measured against the first. */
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
  /** Its texts are long, as tickets and e-mails are. */
  long?: boolean;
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

type Chosen = Omit<Choices, 'notes'>;

function problemsWith(options: Options, { models, augmenters }: Chosen, task: TaskName): (string | false)[] {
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

  return [
    unsuited('model', models, MODELS),
    unsuited('augmenter', augmenters, AUGMENTERS),

    ...idle.map((key) => `${flagOf(key)} is only for ${onlyFor(key)}`),
    ...new Set(misplaced),
  ];
}

export const expanded = <Name extends string>(entries: readonly GridEntry<Name>[]) => distinct(entries.flatMap(expand));

/** Throws one error with every option that does not fit the data, and with the command's `own` problems. */
export function checkedChoices(chosen: Chosen, options: Options, facts: Facts, own: (string | false)[] = []): Choices {
  const { task, named, english, rowless } = facts;
  const choices: Choices = { ...chosen, notes: [] };
  const problems = [...problemsWith(options, chosen, task), ...own].filter(Boolean);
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
