// Resolves the settings of each chosen model and augmenter, and fixes every pretrained model and file that they need.
import { resolve } from 'node:path';
import { assertSafe } from '../augmenters/lambada/chat.js';
import { InputError, unlessMissing } from '../base/errors.js';
import { hashFiles } from '../base/hash.js';
import {
  AUGMENTERS,
  DEFAULT_EDA_P,
  DEFAULT_RULE_SETTINGS,
  isRecipe,
  isRule,
  isSelfTaught,
  type AugmenterName,
} from '../spec/augmenters.js';
import { DEFAULT_EFFORT, EFFORTS } from '../spec/effort.js';
import { MODELS, type ModelName } from '../spec/models.js';
import type { Command, Options } from '../spec/options.js';
import { DEFAULT_GENERATOR, isUrl, PRETRAINED, type Bilingual } from '../spec/pretrained.js';
import type { AugmenterSpec, ModelSpec, RunSpec } from '../spec/run-spec.js';
import type { Method, MethodSettings } from '../spec/settings.js';
import type { Choices, Facts } from '../planning/choices.js';
import type { Services } from './services.js';

export async function resolveMethods(
  command: Command,
  choices: Choices,
  options: Options,
  { task, english }: Pick<Facts, 'task' | 'english'>,
  { models: cache, store, settings: { generatorKey } }: Services,
): Promise<Pick<RunSpec, 'models' | 'augmenters'>> {
  const effort = EFFORTS[options.effort ?? DEFAULT_EFFORT];
  const settingsOf = ({ variant }: Method<string>) => ({ ...options, ...variant }) as MethodSettings;
  const pinEncoder = (usual: Bilingual, given?: string) =>
    cache.pin(given ?? usual[english ? 'english' : 'multilingual'], 'encoder');

  async function model(name: ModelName, { encoder, vectors }: MethodSettings): Promise<ModelSpec> {
    const { encoder: usual, takes } = MODELS[name];
    if (!usual) return { name };
    if (vectors && takes?.includes('vectors')) {
      const revision = await unlessMissing(hashFiles([vectors]));
      if (!revision) throw new InputError(`--vectors ${vectors}: there is no such file`);
      return { name, vectors: { name: resolve(vectors), revision } };
    }
    const pinned = await pinEncoder(usual, encoder);
    if (name !== 'ensemble') return { name, encoder: pinned };
    return { name, members: [{ name: 'prototype', encoder: pinned }, await model('prototype', {})] };
  }

  async function generatorOf({ generator = DEFAULT_GENERATOR, generatorModel, generatorEpochs }: MethodSettings) {
    if (!isUrl(generator)) {
      if (generatorModel)
        throw new InputError('--generator-model is for a --generator that is an address, such as https://host/v1');
      return { generator: await cache.pin(generator, 'generator'), epochs: generatorEpochs };
    }
    if (task === 'ner') throw new InputError('For entities, --generator takes a model to fine-tune, not an address');
    if (generatorEpochs)
      throw new InputError('--generator-epochs is not for an address, whose model is not fine-tuned');
    const endpoint = { url: generator, model: generatorModel };
    assertSafe(endpoint, generatorKey);
    return { generator: endpoint };
  }

  async function augmenter(method: Method<AugmenterName>): Promise<AugmenterSpec> {
    const [{ name }, settings] = [method, settingsOf(method)];
    const { perClass, p, copies = DEFAULT_RULE_SETTINGS.copies } = settings;
    if (isRule(name)) return { ...method, rule: options.tune ? 'tuned' : { p: p ?? DEFAULT_RULE_SETTINGS.p, copies } };
    if (AUGMENTERS[name].kind === 'control') return method;
    if (task === 'ner') {
      const judge: ModelSpec = { name: 'bert-crf', encoder: await pinEncoder(PRETRAINED.largeWords, settings.encoder) };
      return { ...method, share: effort.share, ...(await generatorOf(settings)), judge };
    }
    return {
      ...method,
      perClass: Array.isArray(perClass) ? await store.putJson(perClass) : perClass,
      share: effort.share,
      ...(isRecipe(name) && (await generatorOf(settings))),
      ...(name === 'eda' && { p: p ?? DEFAULT_EDA_P }),
      ...(name === 'cbert' && { masked: await pinEncoder(PRETRAINED.words, settings.maskedModel) }),
      ...(name === 'lambada' && { judge: await model(effort.judge, settings) }),
      // The ensemble is the judge, and training it on its own answers would double the time of the run.
      ...(name === 'lambada' && !options.model && effort.judge === 'ensemble' && { skips: effort.judge }),
    };
  }

  const resolved: Pick<RunSpec, 'models' | 'augmenters'> = { models: [], augmenters: [] };
  const isTrained = command === 'run' || isSelfTaught(choices.augmenters[0].name);
  for (const method of choices.models)
    resolved.models.push({ ...method, ...(isTrained && (await model(method.name, settingsOf(method)))) });
  for (const method of choices.augmenters) resolved.augmenters.push(await augmenter(method));
  return resolved;
}
