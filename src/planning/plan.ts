import { resolve } from 'node:path';
import { sum } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { hashOf } from '../base/hash.js';
import { isTeam, type Settings } from '../base/settings.js';
import { VERSION } from '../base/version.js';
import type { Dataset } from '../data/dataset.js';
import { LIMITS } from '../data/limits.js';
import { printable } from '../data/printable.js';
import { place } from '../data/problems.js';
import { totalUse, type Use } from '../endpoints/use.js';
import { withFiles, type Options } from '../options/index.js';
import { countCells } from '../spec/cells.js';
import type { Command } from '../spec/names.js';
import { COMPUTED_BY } from '../steps/index.js';
import { isS3 } from '../store/s3-url.js';
import type { RunRecord } from '../tracking/runs.js';
import { assertCellCount } from './check-sizes.js';
import { readGrid, type DataInput } from './grid-file.js';
import { planData, type Planner } from './plan-data.js';
import { withRemoteFiles, type Remote } from './remote-files.js';

export interface Plan {
  record: RunRecord;
  /** The first data set. */
  dataset?: Dataset;
  /** Roughly, on two cores. */
  seconds: number;
  /** About what it asks of endpoints. */
  use?: Use;
}

/** A team's workers share out the samples of a run. */
const TEAM_CONCURRENCY = 8;

export const concurrencyOf = ({ options }: RunRecord, settings: Settings) =>
  options.concurrency ?? (isTeam(settings) ? TEAM_CONCURRENCY : 1);

export const absolute = (path: string) => (isS3(path) ? path : resolve(path));

async function localised({ name, file, options }: DataInput, { local }: Remote): Promise<DataInput> {
  return { name, file: file && (await local(file)), options: await withFiles(options, local) };
}

/** Checks everything that can be checked without computing, stores the inputs, and resolves the specs. */
export function planRun(command: Command, file: string | undefined, options: Options, planner: Planner): Promise<Plan> {
  if (file === undefined && (command !== 'run' || options.labelNames === undefined))
    throw new InputError('Give a file of labelled rows, or for run the names of the classes with --label-names FILE.');
  if (command === 'augment' && isS3(file!))
    throw new InputError(`${place(file!)}: augment writes beside its file, so copy it here first`);
  return withRemoteFiles((remote) =>
    planFiles(command, file, options, { ...planner, note: (message) => planner.note(remote.reword(message)) }, remote),
  );
}

async function planFiles(
  command: Command,
  file: string | undefined,
  options: Options,
  planner: Planner,
  remote: Remote,
): Promise<Plan> {
  const grid = file === undefined ? undefined : await readGrid(file, options, remote.local);
  if (grid && command === 'augment')
    throw new InputError(`${place(file!)}: this is a grid, not data; start it with tenfold run`);
  const parts = [];
  for (const input of grid?.inputs ?? [{ file, options }]) {
    const named = (message: string) => (grid ? message.replace(/^/gm, () => `${printable(input.name!)}: `) : message);
    try {
      parts.push(
        await planData(command, await localised(input, remote), {
          ...planner,
          note: (message) => planner.note(named(message)),
        }),
      );
    } catch (error) {
      throw error instanceof InputError ? new InputError(named(error.message)) : error;
    }
  }
  const { dataset, output } = parts[0];
  const specs = parts.map(({ spec }) => spec);
  const registered = specs.flatMap(({ register }) => register?.name ?? []);
  if (new Set(registered).size < registered.length)
    throw new InputError('Each data set of a grid needs a name of its own to register.');
  assertCellCount(countCells(specs), LIMITS.gridCells, 'This grid');
  const record: RunRecord = {
    id: hashOf([specs, COMPUTED_BY]).slice(0, 12),
    started: new Date().toISOString(),
    version: VERSION,
    file: absolute(file ?? options.labelNames!),
    format: dataset?.format ?? 'label names',
    owner: planner.settings.user,
    fileHash: grid?.hash ?? dataset?.hash ?? specs[0].names,
    inputs: parts.flatMap(({ inputs }) => inputs),
    options: { ...grid?.whole, ...options, output },
    specs,
  };
  return {
    record,
    dataset,
    seconds: sum(parts.map(({ seconds }) => seconds)),
    use: totalUse(parts.flatMap(({ use }, i) => (use ? { ...use, id: String(i) } : []))),
  };
}
