import { sum } from '../base/collections.js';
import { hashOf, sha256 } from '../base/hash.js';
import { errorAt } from '../base/messages.js';
import { namesIn, USER, type Example, type Mention } from '../data/example.js';
import { lookupsOf, synonymsOf } from '../data/glossary.js';
import { assertCount, assertSize, LIMITS } from '../data/limits.js';
import { ProblemList, type Problem } from '../data/problems.js';
import type { Block, Row } from '../data/row.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import { AbsentColumnError, nameKey } from './codecs/column-names.js';
import { datasetPath, detectFormat } from './codecs/detect.js';
import type { ReadOptions, Writer } from './codecs/format.js';
import { tagNamesOf } from './label-names-file.js';
import { settleLabels, type KnownLabels } from './labels.js';
import { contentKey, readProvenance, type AddedRow } from './provenance.js';
import { openSource, type Source } from './source.js';

export type { Problem, ReadOptions };

export interface Dataset {
  path: string;
  format: string;
  task: TaskName;
  /** Of the bytes read, and of the list of added rows beside them if there is one. */
  hash: string;
  /** Only those that training can use, in file order. An id is the row's line, or its number in a JSON array. */
  examples: Example[];
  /** The names of the columns that make the text, unless it is in one that any reader would take. */
  textColumns?: string[];
  /** The value that each mention stands for, by the keys of `glossary.ts`. */
  synonyms?: Map<string, string>;
  /** The names in the file's lookup tables. */
  lookups?: Mention[];
  /** The labels that are no class, once their rows have been taken out of `examples`. */
  outOfScope?: string[];
  /** Plain sentences on what was detected. */
  detected: string[];
  problems: Problem[];
  /** What checking and writing need. It is not plain data, so it cannot be stored. */
  file: {
    /** Every row, usable or not. */
    rows: Row[];
    /** The row that each example came from. */
    rowOf: Row[];
    /** The task was asked for, and not found. */
    hasGivenTask?: boolean;
    sources: Source[];
    added: Map<string, AddedRow>;
    header?: readonly string[];
    blocks?: Block[];
    labels?: KnownLabels;
    appender?: Writer;
  };
}

const goesWithoutSaying = (name: string) => nameKey(name) === 'text' || !/\p{L}/u.test(name);

function findTask(path: string, rows: readonly Row[], chosen?: TaskName): { task: TaskName; remark?: string } {
  const lack = chosen && TASKS[chosen].lacks(rows);
  if (lack) throw errorAt(path, undefined, `the file ${lack}, which --task ${chosen} needs`);
  if (chosen) return { task: chosen };
  const claims = Object.entries(TASKS).map(([task, entry]) => ({ task: task as TaskName, ...entry.claim(rows) }));
  return claims.reduce((a, b) => (b.strength > a.strength ? b : a));
}

/**
 * Reads a file or folder of any format. Throws an `InputError` if it is unreadable; lesser faults go in `problems`.
 * Labels are split and spelt as those of `known` are.
 */
export async function readDataset(named: string, options: ReadOptions = {}, known?: KnownLabels): Promise<Dataset> {
  const path = datasetPath(named, options.format);
  const opened = new Map<string, Source>();
  let bytes = 0;
  const open = async (file: string): Promise<Source> => {
    if (opened.has(file)) return opened.get(file)!;
    const source = await openSource(file, options.encoding);
    assertSize(path, (bytes += source.bytes.length), LIMITS.fileBytes, 'the data');
    opened.set(file, source);
    return source;
  };
  const problems = new ProblemList(path);
  const format = await detectFormat(path, { options, problems, open });
  const reading = await (
    await format.load()
  ).read(path, { options, problems, open, tagNames: await tagNamesOf(options) });
  const { rows, detected, blocks = [] } = reading;
  assertCount(path, rows.length, 'rows');
  // Workbooks and YAML can refer to one long text many times.
  assertSize(path, sum(rows.map(({ text }) => text.length)), LIMITS.fileBytes, 'the text');
  const wanted = options.textsOnly ? 'none' : options.task && TASKS[options.task].labelsPerRow;
  const labels = settleLabels(path, reading, problems, wanted, known);

  if (blocks.length > 0)
    detected.push(`It also has synonyms, regexes or lookup tables (${blocks.length}), which help to find entities.`);
  const sources = [...opened.values()];
  if (sources[0].encoding !== 'utf-8') detected.unshift(`The encoding is ${sources[0].encoding}.`);
  const { task, remark } = findTask(path, rows, options.task);
  if (remark) detected.push(remark);
  const added = await readProvenance(path);
  const { examples, rowOf } = trainingExamples(rows, task, added, problems);
  const hashes = [...sources.map((source) => sha256(source.bytes)), ...(reading.fileNames ?? [])];
  return {
    path,
    format: reading.format ?? format.name,
    task,
    hash: hashes.length === 1 && added.size === 0 ? hashes[0] : hashOf([hashes, [...added.values()]]),
    examples,
    textColumns: reading.textColumns?.every(goesWithoutSaying) ? undefined : reading.textColumns,
    synonyms: synonymsOf(rows, blocks),
    lookups: lookupsOf(blocks),
    detected,
    problems: problems.list(),
    file: {
      rows,
      rowOf,
      hasGivenTask: options.task !== undefined,
      sources,
      added,
      header: reading.header,
      blocks,
      labels,
      appender: reading.appender,
    },
  };
}

/** A column that was named for the training file may have a usual name in this one, if it holds the same labels. */
async function readBeside(train: Dataset, path: string, options: ReadOptions): Promise<Dataset> {
  try {
    return await readDataset(path, options, train.file.labels);
  } catch (error) {
    if (!(error instanceof AbsentColumnError)) throw error;
    const usual = await readBeside(train, path, { ...options, [`${error.role}Column`]: undefined });
    if (error.role === 'text') return usual;
    const known = new Set(train.examples.flatMap(namesIn));
    const names = usual.examples.flatMap(namesIn);
    if (names.filter((name) => known.has(name)).length < names.length / 2) throw error;
    return usual;
  }
}

/** Reads a training file, and the dev and test files in the same way and for the same task. */
export async function readDatasets(
  path: string,
  options: ReadOptions & { dev?: string; test?: string },
): Promise<{ train: Dataset; dev?: Dataset; test?: Dataset }> {
  const train = await readDataset(path, options);
  const alike = { ...options, task: train.task, knownColumns: train.textColumns };
  const heldOut = async (other?: string) => (other === undefined ? undefined : readBeside(train, other, alike));
  return { train, dev: await heldOut(options.dev), test: await heldOut(options.test) };
}

export const idOf = (row: Row): string => row.id ?? String(row.line);

function examplesOf(row: Row, task: TaskName, earlier: AddedRow | undefined, problems: ProblemList) {
  if (row.rejected) return { kind: 'rejected', reason: 'a row was rejected, skipped or never annotated' };
  if (!row.text.trim()) return { kind: 'empty-text', reason: 'a text is empty' };
  const example: Example = { id: idOf(row), text: row.text, origin: earlier?.origin ?? USER };
  if (earlier?.source !== undefined) example.source = earlier.source;
  if (earlier?.score !== undefined) example.score = earlier.score;
  return TASKS[task].examplesOf(row, example, problems);
}

/** The rows that training can use, with the row that each came from. Whatever is left out goes into the problems. */
function trainingExamples(
  rows: readonly Row[],
  task: TaskName,
  added: ReadonlyMap<string, AddedRow>,
  problems: ProblemList,
): { examples: Example[]; rowOf: Row[] } {
  const examples: Example[] = [];
  const rowOf: Row[] = [];
  for (const row of rows) {
    const earlier = added.size > 0 ? added.get(contentKey(row.text)) : undefined;
    const found = examplesOf(row, task, earlier, problems);
    if (!Array.isArray(found)) {
      problems.add('warning', found.kind, row, () => `${found.reason}; training leaves the row out`);
      continue;
    }
    if (earlier) problems.add('note', 'added-row', row, () => 'Tenfold added this row earlier, so it is never scored');
    for (const example of found) {
      examples.push(example);
      rowOf.push(row);
    }
  }
  return { examples, rowOf };
}
