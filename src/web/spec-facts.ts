import { hashOf } from '../base/hash.js';
import { isOwn } from '../nn/pretrained/model-cache.js';
import { PLAIN_ENGINE } from '../spec/engine.js';
import type { Endpoint, ModelRef } from '../spec/pretrained.js';
import { membersOf, type AugmenterSpec, type ModelSpec, type RunSpec } from '../spec/run-spec.js';
import { titleOf } from '../spec/variants.js';
import { TASKS } from '../tasks/index.js';
import type { RunRecord } from '../tracking/runs.js';
import { lastPartOf } from './run-index.js';

const short = (hash?: string) => hash?.slice(0, 8);
const once = (values: unknown[]) => [...new Set(values.filter(Boolean))].join(', ');
const pinned = (ref?: ModelRef) =>
  ref && `${isOwn(ref.name) ? lastPartOf(ref.name) : ref.name} at ${short(ref.revision)}`;
const partsOf = (model: ModelSpec) => once(membersOf(model).map(({ encoder, vectors }) => pinned(vectors ?? encoder)));

function settingText(value: unknown): string {
  if (typeof value !== 'object') return typeof value === 'string' ? short(value)! : JSON.stringify(value);
  const part = value as Endpoint | ModelRef | ModelSpec;
  if ('url' in part) return `${part.model ?? 'the model'} at ${part.url}`;
  return 'revision' in part ? pinned(part)! : `${part.name} on ${partsOf(part)}`;
}

function settingsOf({ name, variant, skips, ...settings }: AugmenterSpec): string {
  return once(Object.entries(settings).map(([key, value]) => value !== undefined && `${key} ${settingText(value)}`));
}

function factsOfSpec(spec: RunSpec): [string, string | undefined][] {
  const { samples, models, augmenters, engine = PLAIN_ENGINE } = spec;
  const titles = (methods: RunSpec['models'] | AugmenterSpec[]) =>
    once(methods.map(({ name, variant }) => titleOf(name, variant)));
  const given = (part: 'dev' | 'test') => short(samples.find((sample) => sample[part])?.[part]);
  const seeds = [...new Set(samples.map(({ seed }) => seed))];
  return [
    ['Task', TASKS[spec.task].words.task],
    ['Training rows', short((spec.final ?? samples[0]).train)],
    ['Shots', once(samples.map(({ shots }) => shots ?? 'all'))],
    ['Seeds', seeds.length > 3 ? `${seeds[0]} to ${seeds.at(-1)}` : seeds.join(', ')],
    ['Scored on', spec.scoredOn && `${spec.scoredOn} (${given('test')})`],
    ['Chosen on', spec.chosenOn && [spec.chosenOn, given('dev') && `(${given('dev')})`].filter(Boolean).join(' ')],
    ['Models', spec.command === 'run' ? titles(models) : undefined],
    ...models.map((model): [string, string] => [`Model ${titleOf(model.name, model.variant)}`, partsOf(model)]),
    ['Augmenters', titles(augmenters)],
    ...augmenters.map((each): [string, string] => [`Augmenter ${titleOf(each.name, each.variant)}`, settingsOf(each)]),
    ['Label names', spec.names === hashOf([]) ? undefined : short(spec.names)],
    ['Unlabelled texts', short(samples[0].unlabelled)],
    ['Mentions', short(spec.mentions)],
    ['Rejected rows', short(spec.rejected)],
    ['Device', `${engine.provider}, ${engine.precision}`],
    ['Registers as', spec.register && `${spec.register.name}@${spec.register.alias}`],
  ];
}

/** A run's spec as labelled lines. Rows and files stand as the start of their hash. */
export function factsOf({ file, fileHash, version, specs }: RunRecord): Map<string, string> {
  const facts: [string, string | undefined][] = [
    ['File', `${lastPartOf(file)} (${short(fileHash)})`],
    ['Command', specs[0].command],
    ...specs.flatMap((spec) =>
      factsOfSpec(spec).map(([key, value]): (typeof facts)[number] => [
        specs.length > 1 ? `${spec.data}: ${key}` : key,
        value,
      ]),
    ),
    ['Tenfold', version],
  ];
  return new Map(facts.filter((fact): fact is [string, string] => Boolean(fact[1])));
}
