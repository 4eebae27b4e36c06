// Fixes the settings of each chosen model and augmenter, with every pretrained model and file that they need.
import { resolve } from 'node:path';
import { augmenterFor } from '../augmenters/index.js';
import { InputError, unlessMissing } from '../base/errors.js';
import { hashFiles } from '../base/hash.js';
import { MODELS } from '../models/index.js';
import type { Options } from '../options/index.js';
import { methodsOf, type MethodIndex } from '../spec/cells.js';
import type { Command, ModelName, TaskName } from '../spec/names.js';
import type { Declarations, Resolver } from '../spec/option.js';
import type { ModelRef } from '../spec/pretrained.js';
import type { AugmenterSpec, ModelSpec, RunSpec } from '../spec/run-spec.js';
import { byRank } from '../tracking/best.js';
import { givenTo, type Choices, type Facts } from './choices.js';
import { defaultsFor } from './efforts.js';
import type { Services } from './services.js';

async function pinFile(path: string): Promise<ModelRef> {
  const revision = await unlessMissing(hashFiles([path]));
  if (!revision) throw new InputError(`--vectors ${path}: there is no such file`);
  return { name: resolve(path), revision };
}

async function settingsOf(declared: Declarations, resolver: Resolver): Promise<Record<string, unknown>> {
  const settings: Record<string, unknown> = {};
  for (const [key, option] of Object.entries(declared)) {
    const given = resolver.given[key];
    settings[key] = option.resolve ? await option.resolve(given, resolver) : given;
  }
  return settings;
}

async function resolveModel(name: ModelName, resolver: Resolver): Promise<ModelSpec> {
  const entry = MODELS[name];
  return {
    name,
    ...(entry.members ? { members: await entry.members(resolver) } : await settingsOf(entry.options, resolver)),
  };
}

export async function resolveMethods(
  command: Command,
  choices: Choices,
  options: Options,
  { task, english }: Pick<Facts, 'task' | 'english'>,
  { models: cache, store }: Services,
): Promise<Pick<RunSpec, 'models' | 'augmenters'>> {
  const resolverFor = (given: Resolver['given']): Resolver => ({
    ...{ task, english, given, effort: options.effort ?? 'normal' },
    pin: (name, role) => (role === 'vectors' ? pinFile(name) : cache.pin(name, role)),
    save: (value) => store.putJson(value),
    model: (name, own = given) => resolveModel(name, resolverFor(own)),
    teacher: () => resolveModel(defaultsFor(task, options.effort).teacher, resolverFor(given)),
    refuse(message) {
      throw new InputError(message);
    },
  });

  const augmenters: AugmenterSpec[] = [];
  for (const named of choices.augmenters) {
    const entry = augmenterFor(named.name, task);
    const resolver = resolverFor(givenTo(named, options));
    augmenters.push({
      ...named,
      ...(await settingsOf(entry.options, resolver)),
      ...(await entry.settings?.(resolver)),
    });
  }
  // `augment` trains a model only if that picks the rows.
  const isTrained = command === 'run' || augmenterFor(augmenters[0].name, task).perModel?.(augmenters[0]);
  const models: RunSpec['models'] = [];
  for (const named of choices.models) {
    models.push({ ...named, ...(isTrained && (await resolveModel(named.name, resolverFor(givenTo(named, options))))) });
  }
  return { models, augmenters };
}

/** The effort's student, with its own augmenter if the run has that, and else with the best one. */
export function studentOf(
  task: TaskName,
  methods: Pick<RunSpec, 'models' | 'augmenters'>,
  { effort, model }: Options,
): MethodIndex | undefined {
  const { model: student, augmenter: lesson } = defaultsFor(task, effort).student ?? {};
  const own = model ? [] : methodsOf(methods).filter((at) => methods.models[at.model].name === student);

  return (
    own.find((at) => methods.augmenters[at.augmenter].name === lesson) ?? own.sort(byRank({ task, ...methods })).at(0)
  );
}
