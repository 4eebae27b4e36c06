import { InputError } from '../base/errors.js';
import { listed } from '../data/printable.js';
import { AUGMENTERS, DEFAULT_AUGMENTER, isRecipe, isRule, type AugmenterName } from '../spec/augmenters.js';
import { DEFAULT_MODELS, MODELS, type ModelName, type Task } from '../spec/models.js';
import type { Command, Options } from '../spec/options.js';

export interface Choices {
  models: ModelName[];
  augmenters: AugmenterName[];
  notes: string[];
}

interface Facts {
  task: Task;
  labels: string[];
  /** Whether any label has a name in words. */
  named: boolean;
}

const DATA = { classification: 'classes', ner: 'entities' };

function problemsWith(command: Command, options: Options, { models, augmenters }: Choices, { task, labels }: Facts) {
  const unsuited = (flag: string, names: string[], table: Record<string, { task?: Task }>) => {
    const suited = Object.keys(table).filter((name) => (table[name].task ?? task) === task);
    const wrong = names.filter((name) => !suited.includes(name));
    return (
      wrong.length > 0 && `--${flag} ${wrong.join(',')} is not for ${DATA[task]}; choose from ${suited.join(', ')}`
    );
  };
  const idle = (given: unknown, used: boolean, message: string) => given !== undefined && !used && message;
  const unknown = Array.isArray(options.perClass)
    ? options.perClass.map(([label]) => label).filter((label) => !labels.includes(label))
    : [];
  const [generating, ruled] = [augmenters.some(isRecipe), augmenters.some(isRule)];
  const several = [options.model, options.augmenter, options.shots].some((list) => list && list.length > 1);
  const encoded = augmenters.includes('lambada') || models.some((name) => MODELS[name].encoder);
  return [
    unsuited('model', models, MODELS),
    unsuited('augmenter', augmenters, AUGMENTERS),
    command === 'augment' &&
      several &&
      'augment takes one --model, one --augmenter and one --shots; run compares several',
    command === 'augment' && augmenters[0] === 'none' && '--augmenter none adds nothing',
    unknown.length > 0 && `--per-class names ${listed(unknown)}, which the file has no rows of`,
    idle(options.perClass, generating, '--per-class is for lambada and lambada-paper; the rules take --copies'),
    idle(
      options.generator ?? options.generatorEpochs,
      generating,
      '--generator and its epochs are for lambada and lambada-paper',
    ),
    idle(
      options.p ?? options.copies ?? options.tune,
      ruled,
      '--p, --copies and --tune are for the rules on entity data',
    ),
    idle(options.vectors, models.includes('bilstm-crf'), '--vectors is for --model bilstm-crf'),
    idle(options.encoder, encoded, '--encoder is not used by this model and augmenter'),
    idle(options.tune, options.dev !== undefined, '--tune needs rows to tune on; give them with --dev'),
    idle(options.tune, (options.p ?? options.copies) === undefined, '--tune chooses --p and --copies; leave those out'),
  ].filter((problem) => typeof problem === 'string');
}

/** The models and augmenters of a command. Throws one error with every option that does not fit the data. */
export function choose(command: Command, options: Options, facts: Facts): Choices {
  const { task } = facts;
  const notes: string[] = [];
  const usual = DEFAULT_AUGMENTER[task];
  let [models, augmenters] = [options.model ?? DEFAULT_MODELS[task], options.augmenter ?? [usual]];
  if (command === 'augment') models = models.slice(0, 1);
  else
    augmenters = [
      ...new Set<AugmenterName>([
        'none',
        ...(options.augmenter || task === 'ner' ? [] : ['label-names' as const]),
        ...augmenters,
      ]),
    ];

  const problems = problemsWith(command, options, { models, augmenters, notes }, facts);
  if (
    task === 'classification' &&
    !facts.named &&
    augmenters.some((name) => name === 'label-names' || name === 'lambada')
  ) {
    const message =
      'The labels are not words, so they cannot serve as rows or prompts. --label-names FILE gives them names.';
    augmenters = augmenters.filter((name) => name !== 'label-names');
    (augmenters.length === 0 ? problems : notes).push(message);
  }
  if (problems.length > 0) throw new InputError(problems.join('\n'));
  return { models, augmenters, notes };
}
