import { resolve } from 'node:path';
import type { Account } from '../augmenters/account.js';
import { augmenterFor } from '../augmenters/index.js';
import { InputError } from '../base/errors.js';
import { place } from '../base/messages.js';
import type { Settings } from '../base/settings.js';
import type { Example } from '../data/example.js';
import { readDataset, type Dataset } from '../formats/dataset.js';
import { planOutput, writeAugmented, type Written } from '../formats/output/write-augmented.js';
import { subsetOf } from '../formats/subset.js';
import type { RunRecord } from '../runs/records.js';
import type { AugmentReport } from '../runs/report/report.js';
import type { Services } from '../runs/services.js';
import { asReviewed } from './reviewed-rows.js';

export type AugmentResult = { run: string } & Omit<AugmentReport, 'rows' | 'account'> &
  Written &
  Pick<Account, 'classes'>;

const NOTHING_KEPT =
  'No new row was fit to keep, so nothing was written. Give a --generator that knows the language and the domain, such as a larger model behind an address, or more rows of your own.';

export async function readAgain({ id, file, fileHash, options, specs: [{ task }] }: RunRecord): Promise<Dataset> {
  const suggested = await readDataset(file, options);
  const dataset = suggested.task === task ? suggested : await readDataset(file, { ...options, task });
  if (dataset.hash === fileHash) return dataset;
  throw new InputError(`${place(file)} has changed since run ${id} began. Use tenfold augment on it again.`);
}

const rulesOf = ({ inputs, options }: RunRecord, { cache }: Settings) => ({ inputs, force: options.force, cache });

/** Settles where an `augment` will write, before any work is done. It throws if it may not write there. */
export async function reserveOutput(record: RunRecord, dataset: Dataset, settings: Settings): Promise<void> {
  record.options.output = resolve(await planOutput(dataset, record.options.output, rulesOf(record, settings)));
}

/** The data set of an `augment` that is resumed. It throws if the output may not be written. */
export async function reopen(record: RunRecord, settings: Settings): Promise<Dataset> {
  const dataset = await readAgain(record);
  await reserveOutput(record, dataset, settings);
  return dataset;
}

/** Writes the file of a finished `augment`. */
export async function writeResult(
  { store, settings }: Services,
  record: RunRecord,
  dataset: Dataset,
  report: AugmentReport,
): Promise<AugmentResult> {
  const { rows, account, ...rest } = report;
  const [{ shots, train }] = record.specs[0].samples;
  const source = shots ? await subsetOf(dataset, await store.getJson<Example[]>(train)) : dataset;
  const wantsNames = record.options.withNames ?? augmenterFor(report.augmenter, report.task).isControl;
  const added = (await store.getJson<Example[]>(rows)).filter(({ origin }) => wantsNames || origin !== 'label-names');
  if (added.length === 0 && account.classes) throw new InputError(NOTHING_KEPT);
  const reviewed = await asReviewed(store, source, added, record.options);
  const written = await writeAugmented(
    reviewed.dataset,
    reviewed.added,
    record.options.output!,
    rulesOf(record, settings),
  );
  const drawn = shots ? ['Of your rows, the file holds only those that --shots drew, without other columns.'] : [];
  return {
    run: record.id,
    ...rest,
    ...written,
    classes: account.classes,
    notes: [...account.notes, ...reviewed.notes, ...drawn, ...written.notes],
  };
}
