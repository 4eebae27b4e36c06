import { stat } from 'node:fs/promises';
import { extname } from 'node:path';
import { InputError } from '../base/errors.js';
import { LatestLoaded } from '../base/latest-loaded.js';
import { readAgain } from '../client/augmented-file.js';
import { asReviewed } from '../client/reviewed-rows.js';
import type { Example } from '../data/example.js';
import type { Row } from '../data/row.js';
import { TASKS } from '../data/tasks/index.js';
import { formatNamed } from '../formats/codecs/catalogue.js';
import type { Dataset } from '../formats/dataset.js';
import { augmentedFile } from '../formats/output/write-augmented.js';
import { provenancePathOf, serialiseProvenance } from '../formats/provenance.js';
import { Source } from '../formats/source.js';
import type { RunSpec } from '../pipelines/spec.js';
import { isOfNames, type RunRecord } from '../runs/records.js';
import type { Store } from '../store/store.js';
import { lastPartOf } from './titles.js';

/** A data set whose file starts empty. The stored rows only show how new ones are to be written. */
async function withoutOwnRows(examples: Example[], { task }: RunSpec, name = 'jsonl'): Promise<Dataset> {
  const { extensions, holds } = formatNamed(name);
  const format =
    extensions.length > 0 &&
    TASKS[task].annotations.every((part) => holds.includes(part)) &&
    (await formatNamed(name).load()).create
      ? name
      : 'jsonl';
  const rows = examples.map(({ text, label, labels, spans, tokens }, i): Row => ({
    line: i + 1,
    text,
    labels: label === undefined ? labels : [label],
    spans,
    tokens,
  }));
  const path = `rows${formatNamed(format).extensions[0]}`;
  const appender = (await formatNamed(format).load()).create!(rows);
  const file = { rows, rowOf: rows, sources: [new Source(path)], added: new Map(), appender };
  return { path, format, task, hash: '', examples, detected: [], problems: [], file };
}

const lastRead = new LatestLoaded<{ dataset?: Dataset }>();

/** The run's file, if it is here and unchanged, and a download can hold all of it. */
export async function wholeFile(record: RunRecord): Promise<Dataset | undefined> {
  if (isOfNames(record)) return undefined;
  const versionOf = (path: string) =>
    stat(path).then(
      ({ size, ctimeMs }) => [size, ctimeMs],
      () => null,
    );
  const versions = await Promise.all([record.file, provenancePathOf(record.file)].map(versionOf));
  const { dataset } = await lastRead.get([record.id, record.file, versions], async () => {
    try {
      return { dataset: await readAgain(record) };
    } catch (error) {
      if (error instanceof InputError) return {};
      throw error;
    }
  });
  return dataset?.file.appender && dataset.format !== 'seq' ? dataset : undefined;
}

/** The user's whole file with the added rows as reviewed, or else those rows alone, and the list of origins that belongs beside it. */
export async function reviewedFile(store: Store, record: RunRecord, spec: RunSpec, own: Example[], made: Example[]) {
  const whole = await wholeFile(record);
  const base =
    whole ??
    (await withoutOwnRows(own, spec, record.specs.length === 1 && !isOfNames(record) ? record.format : undefined));
  const { dataset, added } = await asReviewed(store, base, made, record.options, own);
  const given = spec.data ?? lastPartOf(record.file);
  const stem = given.slice(0, given.length - extname(given).length).replace(/[^\p{L}\p{N}_.-]/gu, '_');
  const { output, provenance } = await augmentedFile(dataset, added);
  return {
    name: `${stem}.${whole ? 'reviewed' : 'new-rows-only'}${extname(dataset.path)}`,
    bytes: Buffer.from(output as Uint8Array),
    origins: Buffer.from(serialiseProvenance(provenance)),
  };
}
