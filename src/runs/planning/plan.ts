import { resolve } from 'node:path';
import { endpointsOf } from '../../augmenters/spec.js';
import { sum } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { hashOf } from '../../base/hash.js';
import { counted, formatDuration, place, printable } from '../../base/messages.js';
import type { Settings } from '../../base/settings.js';
import { VERSION } from '../../base/version.js';
import { LIMITS } from '../../data/limits.js';
import type { Dataset } from '../../formats/dataset.js';
import { describeUse, totalUse, type Use } from '../../llm/use.js';
import { countCells } from '../../pipelines/cells.js';
import type { CommandInput } from '../../pipelines/index.js';
import type { Command } from '../../pipelines/spec.js';
import { COMPUTED_BY } from '../../pipelines/steps/index.js';
import { isS3 } from '../../store/s3-url.js';
import { concurrencyOf } from '../concurrency.js';
import { withFiles, type Options } from '../options/index.js';
import { NAMES_ALONE, type RunRecord } from '../records.js';
import { readGrid, type DataInput } from './grid-file.js';
import { assertCellCount, planData, PLANNERS, type Planner } from './plan-data.js';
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

export const pipelineInputOf = (record: RunRecord, settings: Settings): CommandInput => ({
  run: record.id,
  command: record.specs[0].command,
  concurrency: concurrencyOf(record, settings),
});

export const absolute = (path: string) => (isS3(path) ? path : resolve(path));

async function localised({ name, file, options }: DataInput, { local }: Remote): Promise<DataInput> {
  return { name, file: file && (await local(file)), options: await withFiles(options, local) };
}

/** Checks everything that can be checked without computing, stores the inputs, and resolves the specs. */
export function planRun(command: Command, file: string | undefined, options: Options, planner: Planner): Promise<Plan> {
  if (file === undefined && options.labelNames === undefined)
    throw new InputError('Give a file of labelled rows, or the names of the classes with --label-names FILE.');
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
  if (grid && command !== 'run')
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
  const [{ dataset }] = parts;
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
    format: dataset?.format ?? NAMES_ALONE,
    owner: planner.settings.user,
    fileHash: grid?.hash ?? dataset?.hash ?? specs[0].names,
    inputs: parts.flatMap(({ inputs }) => inputs),
    options: { ...grid?.whole, ...options },
    specs,
  };
  return {
    record,
    dataset,
    seconds: sum(parts.map(({ seconds }) => seconds)),
    use: totalUse(parts.flatMap(({ use }, i) => (use ? { ...use, id: String(i) } : []))),
  };
}

/** A shorter job is mostly start-up, which the forecast leaves out. */
const LONG_JOB_SECONDS = 20;

export function describePlan({ record: { specs }, seconds, use }: Plan): string {
  const endpoints = endpointsOf(specs.flatMap(({ augmenters }) => augmenters));
  const hostsOf = (role?: 'judge') =>
    [...new Set(endpoints.filter((each) => each.role === role).map(({ url }) => new URL(url).host))].join(' and ');
  return [
    ...specs.map((spec) => `Plan${spec.data ? ` for ${spec.data}` : ''}: ${PLANNERS[spec.command].describe(spec)}.`),
    specs[0].data !== undefined && `That is ${counted(countCells(specs), 'cell')}.`,
    hostsOf() && `Some of your training rows, and the label names, go to ${hostsOf()} as examples.`,
    hostsOf('judge') && `The texts to label, the label names and perhaps some of your rows go to ${hostsOf('judge')}.`,
    use && `That takes about ${describeUse(use)}, less what has been asked already.`,
    seconds >= LONG_JOB_SECONDS && `Expect about ${formatDuration(seconds)} on two cores, less what is stored already.`,
  ]
    .filter(Boolean)
    .join('\n');
}
