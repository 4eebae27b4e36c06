// From files and options to what an active learner starts from.
import { existsSync } from 'node:fs';
import { labelNameRows, labelNames } from '../augmenters/label-names/names.js';
import { claim, sum } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { errorAt, formatCount, place } from '../base/messages.js';
import { PRETRAINED } from '../base/pretrained.js';
import { labelsIn, type Example, type Text } from '../data/example.js';
import { assertCount, LIMITS } from '../data/limits.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import type { Dataset } from '../formats/dataset.js';
import { contentKey } from '../formats/provenance.js';
import { readTexts } from '../formats/texts.js';
import type { DownloadProgress } from '../nn/pretrained/model-cache.js';
import { readFeedback } from '../registry/feedback.js';
import { findModel } from '../registry/named-models.js';
import type { LabelOptions } from '../runs/options/labelling.js';
import { isEnglish } from '../runs/planning/language.js';
import { readNamedClasses } from '../runs/planning/named-classes.js';
import { readFiles } from '../runs/planning/read-files.js';
import type { Services } from '../runs/services.js';
import { textId } from './answer.js';
import type { Pool, PoolText } from './active-learner.js';
import type { EncoderChoice } from './encoded.js';
import { learnerFor } from './learners/index.js';

/**
 * The random part of a larger pool that is drawn on at a time. More would cost time, and give no better picks.
 * Where every word's state is kept, the characters bound the memory at about 300 MB.
 */
const DRAWN = { texts: 20_000, taggedCharacters: 1_000_000 };
const RESERVED = { most: 200, share: 0.2 };

/** Of the user's rows, where every word's state is kept: about 800 MB. */
const MOST_TAGGED_CHARACTERS = 3_000_000;

function assertFits(path: string, task: TaskName, rows: readonly Example[]): void {
  const refuse = (limit: string) => errorAt(path, undefined, `labelling takes at most ${limit}; use a part of it`);
  if (rows.length > LIMITS.trainingRows) throw refuse(`${formatCount(LIMITS.trainingRows)} rows`);
  if (learnerFor(task).readsWords && sum(rows.map(({ text }) => text.length)) > MOST_TAGGED_CHARACTERS)
    throw refuse(`${formatCount(MOST_TAGGED_CHARACTERS)} characters of rows with entities`);
}

/** What was read from the user's files. */
export interface Sources {
  task: TaskName;
  /** Absent with names alone. */
  dataset?: Dataset;
  rows: Example[];
  names: Example[];
  dev: Example[];
  /** The file's rows that should get no answer. */
  offTopic: Example[];
  /** Whether a text is in the file, or in the dev or test file. */
  isKnown: (text: string) => boolean;
}

/** Formats of tokens change a text's spacing, which `textKey` alone does not always overlook. */
export function knownIn(rows: readonly { text: string }[]): Sources['isKnown'] {
  const ids = new Set(rows.map(({ text }) => textId(text)));
  const contents = new Set(rows.map(({ text }) => contentKey(text)));
  return (text) => contents.has(contentKey(text)) || ids.has(textId(text));
}

export async function readSources(
  file: string | undefined,
  options: LabelOptions,
  note: (message: string) => void,
): Promise<Sources> {
  const { task, dataset, files } = await readFiles(file, { ...options, unlabelled: undefined }, note);
  const { train: rows, dev = [], test = [] } = files;
  if (file !== undefined) assertFits(file, task, rows);
  const { given, classRows } = await readNamedClasses(options.labelNames, file, { task, files, dataset }, note);
  const names = TASKS[task].labelled ? labelNameRows(task, labelNames(labelsIn(rows), given), rows, given) : [];
  const inFile = dataset?.file.rows.filter(
    ({ rejected, labels, spans }) => !rejected && (labels?.length !== 0 || spans),
  );
  const isTaught = knownIn(rows);
  return {
    ...{ task, dataset, rows },
    names: [...names, ...classRows],
    dev: dev.filter(({ text }) => !isTaught(text)),
    offTopic: files.outOfScope?.train ?? [],
    isKnown: knownIn([...(inFile ?? []), ...rows, ...dev, ...test]),
  };
}

/** For `NAME@ALIAS` in place of a file: the texts that the model passed on, and that no person has labelled. */
async function passedOn({ store }: Services, path: string): Promise<Text[][] | undefined> {
  const [, name] = (!existsSync(path) && /^([\w-]+)@[\w-]+$/.exec(path)) || [];
  if (!name) return undefined;
  await findModel(store, name);
  const texts = (await readFeedback(store, name)).filter(({ source }) => source === 'fallback');
  if (texts.length === 0)
    throw new InputError(`${name} has kept no text. They come from: tenfold serve ${path} --fallback PROVIDER:MODEL`);
  return [texts];
}

/** Each text once, less the known ones. The order is that of their hashes: random, and the same for everybody. */
export async function readPool(
  services: Services,
  path: string,
  { isKnown, dataset }: Sources,
  { encoding, textColumn }: LabelOptions,
) {
  const pool: PoolText[] = [];
  const ids = new Set<string>();
  let count = 0;
  for await (const batch of (await passedOn(services, path)) ??
    readTexts(path, { encoding, textColumn, knownColumns: dataset?.textColumns })) {
    assertCount(path, (count += batch.length), 'rows');
    for (const { text, tokens } of batch) {
      const id = textId(text);
      if (text.trim() && claim(ids, id) && !isKnown(text))
        pool.push(tokens ? { id, text, tokens } : { id, text: text.trim() });
    }
  }
  if (ids.size === 0) throw errorAt(path, undefined, 'the file holds no text');
  if (pool.length === 0) throw errorAt(path, undefined, 'none of its texts is new; give texts that have no label yet');
  return pool.sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** The start of the pool. Texts that have an answer take up none of the room. */
export function drawnFrom(task: TaskName, pool: readonly PoolText[], answered: ReadonlySet<string>): PoolText[] {
  let texts = DRAWN.texts;
  let characters = learnerFor(task).readsWords ? DRAWN.taggedCharacters : Infinity;
  let end = 0;
  for (; end < pool.length && texts > 0 && characters > 0; end++) {
    if (answered.has(pool[end].id)) continue;
    texts--;
    characters -= pool[end].text.length;
  }
  return pool.slice(0, end);
}

export const drawnNote = (path: string, drawn: number, all: number) =>
  `${place(path)}: it chooses among ${formatCount(drawn)} of the ${formatCount(all)} texts, drawn at random.`;

/** With a dev file to measure on, no text need be set aside. */
const reservedOf = ({ dev }: Sources, pool: readonly PoolText[]) =>
  dev.length > 0 ? 0 : Math.min(RESERVED.most, Math.floor(RESERVED.share * pool.length));

/** Those of `blend`. The vectors of e5 lie much closer together than those of MiniLM, so they count for more. */
const WEIGHT = { topics: 0.3, queries: 1.1 };

/** Downloads them if need be. A tagger learns from words, for which one encoder does. */
export async function encodersFor(
  { models }: Services,
  task: TaskName,
  texts: readonly { text: string }[],
  given?: string,
  progress?: DownloadProgress,
): Promise<EncoderChoice[]> {
  async function choiceOf(name: string, weight = 1): Promise<EncoderChoice> {
    const ref = { ...(await models.pin(name, 'encoder')), symbolNames: true as const };
    return { ref, folder: await models.fetch(ref, 'encoder', progress), weight };
  }
  const { sentences, queries } = PRETRAINED;
  if (given) return [await choiceOf(given)];
  if (!(await isEnglish(texts.map(({ text }) => text)))) return [await choiceOf(sentences.multilingual)];
  if (!TASKS[task].annotations.includes('labels')) return [await choiceOf(sentences.english)];
  return [await choiceOf(sentences.english, WEIGHT.topics), await choiceOf(queries.small, WEIGHT.queries)];
}

export function poolOf(sources: Sources, encoders: EncoderChoice[], pool: PoolText[] = []): Pool {
  const { task, rows, names, dev, offTopic } = sources;
  return { task, encoders, rows, names, dev, offTopic, pool, reserved: reservedOf(sources, pool) };
}
