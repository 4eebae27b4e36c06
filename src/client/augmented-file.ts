import type { Account } from '../augmenters/account.js';
import { augmenterFor } from '../augmenters/index.js';
import { InputError } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import { readDataset, type Dataset } from '../data/dataset.js';
import type { Example } from '../data/example.js';
import { place } from '../data/problems.js';
import { subsetOf } from '../data/subset.js';
import { planOutput, writeAugmented, type Written } from '../data/write-augmented.js';
import type { Services } from '../planning/services.js';
import type { AugmentReport } from '../tracking/report.js';
import type { RunRecord } from '../tracking/runs.js';
import { asReviewed } from './reviewed-rows.js';

export type AugmentResult = { run: string } & Omit<AugmentReport, 'rows' | 'account'> &
  Written &
  Pick<Account, 'classes'>;

const NOTHING_SOUND =
  'No new row was fit to keep, so nothing was written. Give a --generator that knows the language and the domain, such as a larger model behind an address, or more rows of your own.';

export async function readAgain({ id, file, fileHash, options, specs: [{ task }] }: RunRecord): Promise<Dataset> {
  const suggested = await readDataset(file, options);
  const dataset = suggested.task === task ? suggested : await readDataset(file, { ...options, task });
  if (dataset.hash === fileHash) return dataset;
  throw new InputError(`${place(file)} has changed since run ${id} began. Use tenfold augment on it again.`);
}

const rulesOf = ({ inputs, options }: RunRecord, { cache }: Settings) => ({ inputs, force: options.force, cache });

/** The data set of an `augment` that is resumed. It throws if the output may not be written. */
export async function reopen(record: RunRecord, settings: Settings): Promise<Dataset> {
  const dataset = await readAgain(record);
  await planOutput(dataset, record.options.output, rulesOf(record, settings));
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
  if (added.length === 0 && account.classes) throw new InputError(NOTHING_SOUND);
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
