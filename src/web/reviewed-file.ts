import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { InputError } from '../base/errors.js';
import { readAgain } from '../client/augmented-file.js';
import type { Dataset } from '../data/dataset.js';
import type { Example } from '../data/example.js';
import { formatNamed } from '../data/formats/catalogue.js';
import type { Row } from '../data/formats/format.js';
import { Source } from '../data/source.js';
import { rowsAlone, subsetOf } from '../data/subset.js';
import { writeAugmented } from '../data/write-augmented.js';
import type { RunSpec } from '../spec/run-spec.js';
import type { RunRecord } from '../tracking/runs.js';
import { lastPartOf } from './run-index.js';

/** The stored rows as a data set, for a reader who does not have the file. It has no other columns. */
function fromStore(examples: Example[], { task }: RunSpec, name = 'jsonl'): Promise<Dataset> {
  const { extensions, holds } = formatNamed(name);
  const format = extensions.length > 0 && holds.includes(task) ? name : 'jsonl';
  const rows = examples.map(({ text, label, spans, tokens }, i): Row => ({
    line: i + 1,
    text,
    labels: label === undefined ? undefined : [label],
    spans,
    tokens,
  }));
  const path = `rows${formatNamed(format).extensions[0]}`;
  const file = { rows, rowOf: rows, sources: [new Source(path)], added: new Map() };
  return rowsAlone({ path, format, task, hash: '', examples, detected: [], problems: [], file });
}

/** The user's rows and the added ones, with the list of origins that belongs beside them. */
export async function reviewedFile(record: RunRecord, spec: RunSpec, own: Example[], drawn: boolean, added: Example[]) {
  const whole = await readAgain(record).catch((error) =>
    error instanceof InputError ? undefined : Promise.reject(error as Error),
  );
  // A folder cannot be downloaded.
  const original = whole?.file.sources.length === 1 && whole.format !== 'seq' ? whole : undefined;
  const dataset = original
    ? drawn
      ? await subsetOf(original, own)
      : original
    : await fromStore(own, spec, record.specs.length === 1 ? record.format : undefined);
  const given = spec.data ?? lastPartOf(record.file);
  const stem = given.slice(0, given.length - extname(given).length).replace(/[^\p{L}\p{N}_.-]/gu, '_');
  const name = `${stem}.reviewed${dataset.file.appender ? extname(dataset.path) : '.jsonl'}`;
  const folder = await mkdtemp(join(tmpdir(), 'tenfold-'));
  try {
    const { path, provenancePath } = await writeAugmented(dataset, added, join(folder, name));
    return { name, bytes: await readFile(path), origins: await readFile(provenancePath) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
