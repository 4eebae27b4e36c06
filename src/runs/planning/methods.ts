// Fixes the settings of each chosen model and augmenter, with every pretrained model and file that they need.
import { resolve } from 'node:path';
import { augmenterFor } from '../../augmenters/index.js';
import type { AugmenterSpec } from '../../augmenters/spec.js';
import { InputError, unlessMissing } from '../../base/errors.js';
import { hashFiles } from '../../base/hash.js';
import type { ModelRef } from '../../base/pretrained.js';
import { MODELS } from '../../models/index.js';
import type { Declarations, Resolver } from '../../models/option.js';
import type { ModelName, ModelSpec } from '../../models/spec.js';
import type { RunSpec } from '../../pipelines/spec.js';
import type { Options } from '../options/index.js';
import type { Services } from '../services.js';
import { givenTo, type Choices, type Facts } from './choices.js';
import type { CommandPlanner } from './command.js';
import { defaultsFor } from './efforts.js';
import { isGeneratorFile, readGeneratorFile } from './generator-file.js';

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
  const { members, options } = MODELS[name];
  return members ? { name, members: await members(resolver) } : { name, ...(await settingsOf(options, resolver)) };
}

export async function resolveMethods(
  planner: CommandPlanner,
  choices: Choices,
  options: Options,
  { task, english, long }: Pick<Facts, 'task' | 'english' | 'long'>,
  { models: cache, store }: Services,
): Promise<Pick<RunSpec, 'models' | 'augmenters'>> {
  const resolverFor = (given: Resolver['given']): Resolver => ({
    ...{ task, english, long, given, effort: options.effort ?? 'normal' },
    pin: (name, role) => (role === 'vectors' ? pinFile(name) : cache.pin(name, role)),
    save: (value) => store.putJson(value),
    generatorFile: async (path) =>
      isGeneratorFile(path) ? { file: await store.putJson(await readGeneratorFile(path, task, options)) } : undefined,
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
  const isTrained = planner.trains(augmenters[0], task);
  const models: RunSpec['models'] = [];
  for (const named of choices.models) {
    models.push({
      ...named,
      ...(isTrained && (await resolveModel(named.name, resolverFor(givenTo(named, options))))),
    });
  }
  return { models, augmenters };
}
