// Which answers a command goes on with. A job has one file of rows, or with names alone one pool, and its own answers.
import { existsSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import pMap from 'p-map';
import { argmax } from '../base/collections.js';
import { hashOf } from '../base/hash.js';
import { DamagedRecordError, orDamage } from '../store/records.js';
import { READS, type Store } from '../store/store.js';
import { rowId, type Answer } from './answer.js';
import { usualResult } from './labelled-file.js';
import type { Sources } from './pool.js';

/** A file or a pool is known by so many of its rows. */
const MARKS = 200;
const MOST_LISTS = 20;

/** Of earlier releases, which kept the answers of all files with these rows together. */
interface SharedRecord {
  task: string;
  marks: string[];
}

/** Paths are relative to the home, so that they outlast a move of the project. */
interface JobRecord extends SharedRecord {
  file: string;
  results: string[];
  /** The ids of texts: the marks of each pool, and each batch that was written for another tool. */
  texts: string[][];
  /** The shared records whose answers it has taken over. */
  inherited: string[];
}

export interface JobRequest {
  home: string;
  /** The file of names, the pool, and where the result is to go. */
  labelNames?: string;
  unlabelled?: string;
  output?: string;
  /** The ids of the pool's texts, or else of the answers that are handed in. */
  ids: ReadonlySet<string>;
}

export interface Job {
  id: string;
  /** Where the result goes. */
  result: string;
  /** Every result that it has had. */
  results: string[];
  /** Stores it, with the ids of any texts that are handed out. */
  register(offered?: string[]): Promise<void>;
}

const marksOf = (ids: Iterable<string>) => [...ids].sort().slice(0, MARKS);
const isJob = (record: SharedRecord): record is JobRecord => 'file' in record;

function overlaps(ids: readonly string[], own: ReadonlySet<string>): boolean {
  return 2 * ids.filter((id) => own.has(id)).length > Math.min(ids.length, own.size);
}

/** The records of the task. Those with a hyphen are of results. */
async function recordsOf(store: Store, task: string) {
  const ids = (await store.list('labelling')).map(({ key }) => key.split('/')[1]).filter((id) => !id.includes('-'));
  const all = await pMap(
    ids,
    async (id) => ({ id, record: (await store.getRef<SharedRecord>(`labelling/${id}`))! }),
    READS,
  );
  return all.filter(({ record }) => record?.task === task);
}

/** Copies the answers of a shared record that are this job's, and says whether it had any. The record's own stay. */
async function inherit(store: Store, from: string, to: string, own: (answers: Answer[]) => Answer[]): Promise<boolean> {
  const keys = (await store.list(`answers/${from}`)).map(({ key }) => key);
  const read = await pMap(keys, (key) => orDamage(store.getRef<Answer>(key)), READS);
  const keyOf = new Map(
    read.flatMap((answer, i) =>
      answer && !(answer instanceof DamagedRecordError) ? [[answer, keys[i]] as const] : [],
    ),
  );
  const answers = own([...keyOf.keys()]);
  await pMap(answers, (answer) => store.createRef(keyOf.get(answer)!.replace(from, to), answer), READS);
  return answers.length > 0;
}

/**
 * A command goes on with a job that began with most of its rows, if it has that job's file or result and either the
 * same texts to label or the same place for the result. A file that is gone may have been renamed, or be a colleague's.
 */
export async function findJob(store: Store, sources: Sources, request: JobRequest): Promise<Job> {
  const { task, dataset, isKnown } = sources;
  const { home, labelNames, unlabelled, output, ids } = request;
  const stored = (path: string) => relative(home, path).replaceAll(sep, '/');
  const given = dataset?.path ?? unlabelled;
  const file = stored(given ?? labelNames!);
  const usual = output ?? usualResult(sources, given ?? labelNames!);
  const rows = new Set((sources.rows.length > 0 ? sources.rows : sources.names).map(rowId));
  const sharesRows = ({ marks }: SharedRecord) => 2 * marks.filter((mark) => rows.has(mark)).length > marks.length;
  // The result of a job from names alone has none of the rows that the job began with.
  const madeFile = (other: SharedRecord) =>
    isJob(other) && other.results.includes(file) && other.texts.some((list) => list.some((id) => ids.has(id)));
  const relatives = (await recordsOf(store, task)).filter(({ record }) => sharesRows(record) || madeFile(record));

  const fit = (other: SharedRecord): number => {
    if (!isJob(other)) return 0;
    const isResult = other.results.includes(file);
    const isFile = other.file === file || isResult;
    if (given && !isFile && existsSync(resolve(home, other.file))) return 0;
    const hasTexts = other.texts.some((list) => overlaps(list, ids));
    const hasResult = isResult || other.results.includes(stored(usual));
    const mayHaveTexts = dataset !== undefined && (!unlabelled || other.texts.length === 0);
    const evidence = 4 * Number(hasTexts) + 2 * Number(hasResult) + Number(mayHaveTexts);
    return evidence && evidence + 8 * Number(isFile);
  };
  const fits = relatives.map(({ record }) => fit(record));
  const found = Math.max(0, ...fits) > 0 ? relatives[argmax(fits)] : undefined;
  const fresh: JobRecord = { task, marks: marksOf(rows), file, results: [], texts: [], inherited: [] };
  const record = (found?.record as JobRecord | undefined) ?? fresh;
  // Colleagues who start at the same moment come to the same id, wherever their files are.
  const place = relatives.some((other) => isJob(other.record)) ? [file, stored(usual)] : [];
  const id = found?.id ?? hashOf([task, fresh.marks, marksOf(ids), place]).slice(0, 12);
  const key = `labelling/${id}`;
  const result = given || output ? usual : usualResult(sources, relative('', resolve(home, record.file)));

  /** With names alone, the answers to the pool. With a file, all of them, if anything shows that they are its own. */
  const ownOf = (answers: Answer[]): Answer[] => {
    if (!unlabelled) return record.texts.length > 0 ? [] : answers;
    const texts = answers.filter(({ corrects }) => !corrects);
    const own = texts.filter((answer) => ids.has(answer.id) || isKnown(answer.text));
    if (!dataset) return own;
    const hasOlderResult = existsSync(result) && !record.results.includes(stored(result));
    return hasOlderResult || own.length > 0 || texts.length === 0 ? answers : [];
  };

  async function register(offered: string[] = []): Promise<void> {
    const latest = (await store.getRef<JobRecord>(key)) ?? record;
    const inherited = [...latest.inherited];
    for (const other of relatives.filter((each) => !isJob(each.record) && !inherited.includes(each.id)))
      if (await inherit(store, other.id, id, ownOf)) inherited.push(other.id);
    const isNewPool = unlabelled && !latest.texts.some((list) => overlaps(list, ids));
    const texts = [...latest.texts, isNewPool ? marksOf(ids) : [], offered].filter(({ length }) => length > 0);
    await store.setRef(key, {
      ...latest,
      file: given && !existsSync(resolve(home, latest.file)) ? file : latest.file,
      results: [...new Set([...latest.results, stored(result)])],
      texts: texts.slice(-MOST_LISTS),
      inherited,
    } satisfies JobRecord);
  }
  return { id, result, results: record.results.map((path) => resolve(home, path)), register };
}
