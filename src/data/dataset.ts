import { sum } from '../base/collections.js';
import { hashOf, sha256 } from '../base/hash.js';
import type { Example, Task } from './example.js';
import { datasetPath, detectFormat } from './formats/detect.js';
import { hasLabels, hasSpans, type ReadOptions, type Row, type Writer } from './formats/format.js';
import { LIMITS, assertCount, assertSize } from './limits.js';
import { Findings, errorAt, type Problem } from './problems.js';
import { readProvenance, type AddedRow } from './provenance.js';
import { openSource, type Source } from './source.js';
import { trainingExamples } from './training-examples.js';

export type { Problem, ReadOptions };

export interface Dataset {
  path: string;
  format: string;
  task: Task;
  /** Of the bytes read, and of the list of added rows beside them if there is one. */
  hash: string;
  /** Only those that training can use, in file order. An id is the row's line, or its number in a JSON array. */
  examples: Example[];
  /** Plain sentences on what was detected. */
  detected: string[];
  problems: Problem[];
  /** What checking and writing need. It is not plain data, so it cannot be stored. */
  file: {
    /** Every row, usable or not. */
    rows: Row[];
    /** The row that each example came from. */
    rowOf: Row[];
    sources: Source[];
    added: Map<string, AddedRow>;
    appender?: Writer;
  };
}

function findTask(path: string, rows: readonly Row[], chosen?: Task): Task {
  const canHoldSpans = rows.some((row) => row.spans);
  if (chosen === 'ner' && !canHoldSpans && rows.length > 0) {
    throw errorAt(path, undefined, 'the file has no entity annotations, which --task ner needs');
  }
  if (chosen === 'classification' && !hasLabels(rows) && hasSpans(rows)) {
    throw errorAt(path, undefined, 'the file has entities but no labels, which --task classification needs');
  }
  return chosen ?? (canHoldSpans && !hasLabels(rows) ? 'ner' : 'classification');
}

/** Reads a file or folder of any format. Throws an `InputError` if it is unreadable; lesser faults go in `problems`. */
export async function readDataset(named: string, options: ReadOptions = {}): Promise<Dataset> {
  const path = datasetPath(named, options.format);
  const opened = new Map<string, Source>();
  let bytes = 0;
  const open = async (file: string): Promise<Source> => {
    const known = opened.get(file);
    if (known) return known;
    const source = await openSource(file, options.encoding);
    assertSize(path, (bytes += source.bytes.length), LIMITS.fileBytes, 'the data');
    opened.set(file, source);
    return source;
  };
  const findings = new Findings(path);
  const format = await detectFormat(path, { options, findings, open });
  const { rows, detected, appender, ...reading } = await (await format.load()).read(path, { options, findings, open });
  assertCount(path, rows.length, 'rows');
  // Workbooks and YAML can refer to one long text many times.
  assertSize(path, sum(rows.map(({ text }) => text.length)), LIMITS.fileBytes, 'the text');

  const sources = [...opened.values()];
  if (sources[0].encoding !== 'utf-8') detected.unshift(`The encoding is ${sources[0].encoding}.`);
  const task = findTask(path, rows, options.task);
  if (!options.task && task === 'classification' && hasSpans(rows)) {
    detected.push('Rows have labels and entities. The labels are used; --task ner takes the entities.');
  }
  const added = await readProvenance(path);
  const { examples, rowOf } = trainingExamples(rows, task, added, findings);
  const hashes = sources.map((source) => sha256(source.bytes));
  return {
    path,
    format: reading.format ?? format.name,
    task,
    hash: hashes.length === 1 && added.size === 0 ? hashes[0] : hashOf([hashes, [...added.values()]]),
    examples,
    detected,
    problems: findings.list(),
    file: { rows, rowOf, sources, added, appender },
  };
}

/** Reads a training file, and the dev and test files in the same way and for the same task. */
export async function readDatasets(
  path: string,
  options: ReadOptions & { dev?: string; test?: string },
): Promise<{ train: Dataset; dev?: Dataset; test?: Dataset }> {
  const train = await readDataset(path, options);
  const heldOut = async (other?: string) =>
    other === undefined ? undefined : readDataset(other, { ...options, task: train.task });
  return { train, dev: await heldOut(options.dev), test: await heldOut(options.test) };
}
