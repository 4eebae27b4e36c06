// A run's spec as labelled lines, which are the same for a grid as for a single run.
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import type { GeneratorFile } from '../augmenters/writers/index.js';
import { groupBy } from '../base/collections.js';
import { PLAIN_ENGINE } from '../base/device.js';
import { hashOf, type BlobId } from '../base/hash.js';
import { counted } from '../base/messages.js';
import type { Endpoint, ModelRef } from '../base/pretrained.js';
import { TASKS } from '../data/tasks/index.js';
import { flagOf } from '../models/option.js';
import { membersOf, type ModelSpec } from '../models/spec.js';
import { isOwn } from '../nn/pretrained/model-cache.js';
import type { RunSpec } from '../pipelines/spec.js';
import { DATA_OPTIONS } from '../runs/options/index.js';
import type { RunRecord } from '../runs/records.js';
import { sizeOf, type Findings } from '../runs/report/report.js';
import { scoredRows } from '../runs/report/verdict.js';
import { READS, type Store } from '../store/store.js';
import { lastPartOf, naturally } from './titles.js';

export interface Fact {
  text: string;
  /** Tells apart two facts that read alike, such as files of one name and length. */
  content?: string;
  /** The model or augmenter whose setting it is. */
  of?: string;
}

type Line = [key: string, text: string | false | undefined, more?: Omit<Fact, 'text'>];

const once = (values: (string | undefined)[], separator = ', ') => [...new Set(values)].filter(Boolean).join(separator);

const lengths = new LRUCache<BlobId, number>({ max: 1_000 });

async function lengthOf(store: Store, id: BlobId): Promise<number> {
  if (!lengths.has(id)) lengths.set(id, (await store.getJson<unknown[]>(id)).length);
  return lengths.get(id)!;
}

const pinned = ({ name, revision }: ModelRef) => `${isOwn(name) ? lastPartOf(name) : name} at ${revision.slice(0, 7)}`;
const partsOf = (model: ModelSpec) =>
  once(membersOf(model).map(({ encoder, vectors = encoder }) => vectors && pinned(vectors)));

function settingText(value: unknown): string {
  if (typeof value === 'string') return /^[\da-f]{64}$/.test(value) ? 'given' : value;
  if (typeof value !== 'object') return JSON.stringify(value);
  const part = value as Endpoint | GeneratorFile | ModelRef | ModelSpec;
  if ('file' in part) return 'a file';
  if ('url' in part) return `${part.model ?? 'the model'} at ${part.url}`;
  return 'revision' in part ? pinned(part) : once([part.name, partsOf(part)], ' on ');
}

function methodLines({ command, models, augmenters }: RunSpec): Line[] {
  const namesOf = (methods: { name: string }[]) => once(methods.map(({ name }) => name));
  return [
    ['Models', command !== 'augment' && namesOf(models)],
    ...models.map((model): Line => [`${model.name} builds on`, partsOf(model), { of: model.name }]),
    ['Augmenters', namesOf(augmenters)],
    ...augmenters.flatMap(({ name, variant, skips, ...settings }) =>
      Object.entries(settings).map(([key, value]): Line => [
        `${name} ${flagOf(key)}`,
        value !== undefined && settingText(value),
        { of: name, content: hashOf([value]) },
      ]),
    ),
  ];
}

/** Only `findings` know how many rows were scored, since those that are also training rows are not. */
async function linesOf(store: Store, spec: RunSpec, findings?: Findings): Promise<Line[]> {
  const { samples, scoredOn, chosenOn, outOfScope, engine = PLAIN_ENGINE } = spec;
  const { task, row } = TASKS[spec.task].words;
  const list = async (key: string, id: BlobId | undefined, noun: string, source?: string): Promise<Line> => {
    const length = id ? await lengthOf(store, id) : 0;
    return [key, once([source, length > 0 ? counted(length, noun) : undefined]), { content: id }];
  };
  const whole = samples.find(({ fold }) => fold === undefined);
  const seeds = [...new Set(samples.map(({ seed }) => seed))];
  return [
    ['Task', task],
    await list('Trained on', (spec.final ?? samples[0]).train, row),
    ['Shots', once(samples.map(sizeOf))],
    ['Seeds', seeds.length > 3 ? `${seeds[0]} to ${seeds.at(-1)}` : seeds.join(', ')],
    ['Scored on', findings?.scoredOn ? scoredRows(findings) : scoredOn, { content: whole?.test }],
    await list('Chosen on', chosenOn === 'dev file' ? whole?.dev : undefined, row, chosenOn),
    ...methodLines(spec),
    await list('Label names', spec.names, 'name'),
    await list('Unlabelled', (spec.final ?? samples[0]).unlabelled, 'text'),
    ['Target accuracy', spec.target !== undefined && `${spec.target}%`],
    await list('Off-topic', spec.offTopic, 'text'),
    await list('Out of scope in the dev file', outOfScope?.dev, 'text'),
    await list('Out of scope in the test file', outOfScope?.test, 'text'),
    await list('Traffic', outOfScope?.traffic, 'text'),
    await list('Text columns', spec.textColumns, 'column'),
    await list('Regexes', spec.regexes, 'pattern'),
    await list('Synonyms', spec.synonyms, 'name'),
    await list('Mentions', spec.mentions, 'name'),
    await list('Rejected in review', spec.rejected, 'text'),
    await list('Corrected in review', spec.corrected, 'label'),
    ['Device', `${engine.provider}, ${engine.precision}`],
    ['Most requests', spec.maxRequests?.toString()],
    ['Offered to', spec.register && `${spec.register.name}@${spec.register.alias}`],
  ];
}

/** A grid's record has its data files only among all that it read. */
function dataFiles({ file, options, inputs = [], specs }: RunRecord): string {
  const given = Object.entries(options).flatMap(([key, path]) => (DATA_OPTIONS.includes(key) ? [path as string] : []));
  const paths = specs[0].data === undefined ? [file, ...given] : inputs;
  const names = paths.filter((path) => path && !path.endsWith('.provenance.json')).map(lastPartOf);
  return once(names.sort(naturally));
}

export async function factsOf(store: Store, record: RunRecord, all: Findings[]): Promise<Map<string, Fact>> {
  const { specs } = record;
  const bySpec = await pMap(
    specs,
    (spec) =>
      linesOf(
        store,
        spec,
        all.find(({ data }) => data === spec.data),
      ),
    READS,
  );
  const lines: (Fact & { key: string; data?: string })[] = [
    { key: 'Command', text: specs[0].command },
    { key: 'Grid', text: specs[0].data === undefined ? '' : lastPartOf(record.file) },
    { key: 'Files', text: dataFiles(record) },
    ...bySpec.flatMap((each, i) =>
      each.map(([key, text, more]) => ({ key, text: text || '', data: specs[i].data, ...more })),
    ),
    { key: 'Tenfold', text: record.version },
  ];
  const merged = (found: typeof lines): Fact => {
    const texts = Array.from(
      groupBy(found, ({ data }) => data),
      ([data, values]) => ({ data, text: once(values.map(({ text }) => text)) }),
    );
    const isUniform = texts.every(({ text }) => text === texts[0].text);
    return {
      text: isUniform ? texts[0].text : texts.map(({ data, text }) => `${data}: ${text}`).join('; '),
      content: hashOf([...new Set(found.map(({ content }) => content))]),
      of: found[0].of,
    };
  };
  const byKey = groupBy(
    lines.filter(({ text }) => text),
    ({ key }) => key,
  );
  return new Map(Array.from(byKey, ([key, found]) => [key, merged(found)]));
}
