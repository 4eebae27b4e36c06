// The results of each scenario, with the versions that gave them. Other results need another version.
import { readFileSync } from 'node:fs';
import type { Rule } from '../../src/augmenters/spec.js';
import { sum } from '../../src/base/collections.js';
import { hashOf } from '../../src/base/hash.js';
import type { ModelSpec } from '../../src/models/spec.js';
import { VERSIONS } from '../../src/pipelines/steps/index.js';
import { DATA } from '../support/data.js';
import { Project } from '../support/project.js';
import { tinyBert, tinyGpt2 } from '../support/tiny.js';
import { SCENARIOS } from './scenarios.js';

export const RECORDINGS = 'test/fixtures/results.json';

/** Another processor rounds otherwise. That moves numbers by this share of the largest, and changes this share of rows. */
const TOLERANCE = { numbers: 0.04, rough: 0.12, rows: 0.1 };
const MOST_NUMBERS = 40;

export interface Recording {
  versions: Record<string, number>;
  /** Stands for the rows, the checkpoints and the settings. These are in a step's key, so they need no version. */
  inputs: string;
  /** A network took part, so the results depend on rounding. */
  rounded: boolean;
  rows: string[];
  numbers: number[];
  rough?: number[];
}

export const readRecordings = () => JSON.parse(readFileSync(RECORDINGS, 'utf8')) as Record<string, Recording>;

/** Where a checkpoint or an endpoint is changes nothing. */
const placeless = (_: string, value: unknown) =>
  value && typeof value === 'object' && ('revision' in value || 'url' in value)
    ? ((value as { prompt?: string }).prompt ?? 'pinned')
    : value;

const shortened = (numbers: number[]) => numbers.slice(0, MOST_NUMBERS).map((value) => Number(value.toPrecision(4)));

/** Plays a scenario in an empty folder. It throws if the entry breaks its contract. */
export async function play(title: string, folder: string): Promise<Recording> {
  const project = new Project(folder);
  const { methods, rows, numbers, rough } = await SCENARIOS.get(title)!(project);
  const versions: Recording['versions'] = {};
  for (const { step, inputs } of project.runner.calls) {
    const { model, rule } = inputs as { model?: ModelSpec; rule?: Rule };
    versions[`step ${step.name}`] = VERSIONS.steps[step.name];
    if (step.name === 'train') versions[`model ${model!.name}`] = VERSIONS.models[model!.name];
    if (rule) versions.rules = VERSIONS.rules;
  }
  const checkpoints = [tinyBert(), tinyGpt2()].map((files) =>
    Object.values(files).map((file) => Buffer.from(file).toString('base64')),
  );
  return {
    versions,
    inputs: hashOf([JSON.parse(JSON.stringify(methods, placeless)), DATA, checkpoints]).slice(0, 8),
    rounded: project.runner.calls.some(({ step, inputs }) => step.accelerated?.(inputs as never)),
    rows,
    numbers: shortened(numbers),
    rough: rough && shortened(rough),
  };
}

function isClose(before: number[] = [], now: number[] = [], share: number): boolean {
  const largest = Math.max(...before.map(Math.abs));
  return before.length === now.length && before.every((value, i) => Math.abs(value - now[i]) <= share * largest);
}

/** The score of a tag that cannot occur at a word drifts freely, so only the mean of the differences tells anything. */
function isRoughlyClose(before: number[] = [], now: number[] = []): boolean {
  const largest = Math.max(0, ...before.map(Math.abs));
  const total = sum(before.map((value, i) => Math.abs(value - now[i])));
  return before.length === now.length && total <= TOLERANCE.rough * largest * before.length;
}

function isAlike(before: Recording, now: Recording): boolean {
  const tolerance = before.rounded ? TOLERANCE : { numbers: 1e-3, rows: 0 };
  const lacking = (a: Recording, b: Recording) => a.rows.filter((row) => !b.rows.includes(row)).length;
  return (
    Math.max(lacking(before, now), lacking(now, before)) <= Math.ceil(tolerance.rows * before.rows.length) &&
    isClose(before.numbers, now.numbers, tolerance.numbers) &&
    isRoughlyClose(before.rough, now.rough)
  );
}

/** `outdated` may be recorded again, and `unversioned` may not. */
export function compareRecordings(before: Recording | undefined, now: Recording): 'same' | 'outdated' | 'unversioned' {
  if (before?.inputs !== now.inputs || hashOf(before.versions) !== hashOf(now.versions)) return 'outdated';
  return isAlike(before, now) ? 'same' : 'unversioned';
}

export const raiseTheVersion = (title: string, { versions }: Recording) =>
  `${title} gives other results under the same versions, so users' stores would serve stale ones. ` +
  `Undo the change, or raise the version of what changed (${Object.keys(versions).join(', ')}) and run: npm run record`;
