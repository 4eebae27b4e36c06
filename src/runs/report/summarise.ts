import pMap from 'p-map';
import { countsOf, type Account } from '../../augmenters/account.js';
import { groupBy } from '../../base/collections.js';
import type { BlobId } from '../../base/hash.js';
import { counted } from '../../base/messages.js';
import { totalUse } from '../../llm/use.js';
import {
  countCells,
  methodsOf,
  sampleTitle,
  titleAt,
  type Cell,
  type Failure,
  type MethodIndex,
} from '../../pipelines/cells.js';
import type { Packages } from '../../pipelines/runner.js';
import type { ModelSize, Packaged, RunSpec } from '../../pipelines/spec.js';
import { COMPUTED_BY } from '../../pipelines/steps/index.js';
import { READS, type Store } from '../../store/store.js';
import { readCell } from '../cells.js';
import { failureMessage, readRun, type RunRecord } from '../records.js';
import { findingsOf } from './findings.js';
import type { FinishedCell } from './predictions.js';
import { findingsIn, joinFindings, type AugmentReport, type Report, type RunReport, type Trust } from './report.js';

export interface CellCounts {
  planned: number;
  finished: number;
  failed: { cell: string; error: string; badInput: boolean }[];
}

async function rowsReport(
  store: Store,
  { task, augmenters }: RunSpec,
  cell?: Cell,
): Promise<AugmentReport | undefined> {
  if (!cell?.augmentation) return undefined;
  const { added: rows, account, use = [] } = cell.augmentation;
  const [{ name: augmenter }] = augmenters;
  return { command: 'augment', task, augmenter, rows, account: await store.getJson(account), use: totalUse(use) };
}

/** What a run's cells show so far. */
export async function summariseCells(
  store: Store,
  { id: run, specs }: RunRecord,
): Promise<{ cells: CellCounts; report?: Report; best: MethodIndex[] }> {
  const cells: CellCounts = { planned: countCells(specs), finished: 0, failed: [] };
  const found = [];
  for (const [data, spec] of specs.entries()) {
    const finished: FinishedCell[] = [];
    const planned = spec.samples.flatMap((each, sample) =>
      methodsOf(spec, each).map((method) => ({ data, sample, ...method })),
    );
    const records = await pMap(planned, (address) => readCell(store, run, address), READS);
    // Once a run has been resumed after an upgrade, the cells of the earlier release no longer count.
    const isCurrent = (cell?: Cell) => cell?.computedBy === COMPUTED_BY;
    const isResumed = records.some(isCurrent);
    for (const [i, cell] of records.entries()) {
      if (isResumed && !isCurrent(cell)) continue;
      const { model, augmenter } = planned[i];
      const sample = spec.samples[planned[i].sample];
      if (cell?.failure) {
        cells.failed.push({
          cell: [sampleTitle(spec, sample), titleAt(spec, planned[i])].filter(Boolean).join(': '),
          error: await failureMessage(store, cell.failure),
          badInput: cell.failure.badInput,
        });
      } else if (cell) finished.push({ model, augmenter, sample, cell });
    }
    cells.finished += finished.length;
    if (spec.command === 'augment')
      return { cells, best: [], report: await rowsReport(store, spec, finished.at(0)?.cell) };
    found.push(await findingsOf(store, spec, finished));
  }
  const scored = found.filter((each) => each !== undefined);
  const report =
    scored.length > 0
      ? joinFindings(
          specs[0].command as RunReport['command'],
          scored.map(({ findings }) => findings),
        )
      : undefined;
  return { cells, report, best: scored.map(({ best }) => best) };
}

const MOST_NAMED = 3;

/** Each cause once, with the first cells that it stopped. */
export function describeFailures({ planned, failed }: CellCounts): string[] {
  if (planned === 1) return failed.map(({ error }) => error);
  return Array.from(
    groupBy(failed, ({ error }) => error),
    ([error, cells]) => {
      const more = cells.length > MOST_NAMED ? '; …' : '';
      const names = cells.slice(0, MOST_NAMED).map(({ cell }) => cell);
      return `${counted(cells.length, 'cell')} of ${planned} failed (${names.join('; ')}${more}): ${error}`;
    },
  );
}

/** The report of a run whose cells have all been tried, with each data set's best, or why there is none. */
export async function summarise(
  store: Store,
  run: string,
): Promise<{ report: BlobId; best: MethodIndex[] } | { failure: Failure }> {
  const { cells, report, best } = await summariseCells(store, await readRun(store, run));
  if (cells.finished === cells.planned) return { report: await store.putJson(report), best };
  const lines = cells.failed.length > 0 ? describeFailures(cells) : ['The record of a cell is missing or corrupt.'];
  if (report) lines.push(`The other cells finished. See: tenfold report ${run}`);
  const badInput = cells.failed.length > 0 && cells.failed.every((each) => each.badInput);
  return {
    failure: { badInput, message: 'Some cells failed.', explanation: await store.put(Buffer.from(lines.join('\n'))) },
  };
}

/** A run's report, with what was measured of its final models. */
export async function completeReport(store: Store, draft: BlobId, packages: Packages[]): Promise<BlobId> {
  if (!packages.some(({ best }) => best)) return draft;
  const sizeOf = async (model?: Packaged) => (model?.size ? store.getJson<ModelSize>(model.size) : undefined);
  const report = await store.getJson<RunReport>(draft);
  const all = findingsIn(report);
  for (const [data, findings] of all.entries()) {
    const { best, student } = packages[data];
    if (!best) continue;
    findings.trust = await store.getJson<Trust>(best.trust);
    findings.best.weight = await sizeOf(best);
    if (findings.student) findings.student.weight = await sizeOf(student);
    if (findings.newRows) Object.assign(findings.newRows, countsOf(await store.getJson<Account>(best.account!)));
  }
  return store.putJson(joinFindings(report.command, all));
}
