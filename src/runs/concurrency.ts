// How many steps a run works on at once. A training gains little from a second thread, so `train` puts its trainings
// side by side, and shares the cores out among them.
import { availableParallelism, totalmem } from 'node:os';
import { isLarge } from '../augmenters/large-model/recipe.js';
import { sum } from '../base/collections.js';
import { MOST_THREADS } from '../base/device.js';
import { isTeam, type Settings } from '../base/settings.js';
import { MODELS } from '../models/index.js';
import { membersOf } from '../models/spec.js';
import type { RunSpec } from '../pipelines/spec.js';
import type { RunRecord } from './records.js';

/** A team's workers share out the samples of a run. */
const IN_A_TEAM = 8;
const MOST_ALONE = 4;
const BYTES_EACH = 3 * 2 ** 30;

export interface Machine {
  cores: number;
  bytes: number;
}

const thisMachine = (): Machine => ({
  cores: availableParallelism(),
  bytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
});

/** The networks that can train at the same time. A local writer needs all the cores, and a GPU takes one job. */
function independentTrainings({ command, engine, models, augmenters, samples }: RunSpec): number {
  const writesLocally = augmenters.some(({ generator }) => generator && !isLarge(generator));
  if (command !== 'train' || writesLocally || (engine?.provider ?? 'cpu') !== 'cpu') return 1;
  const networks = sum(membersOf(models[0]).map(({ name }) => Number(!MODELS[name].plain)));
  return networks * samples.length;
}

export function concurrencyOf({ options, specs }: RunRecord, settings: Settings, machine = thisMachine()): number {
  if (options.concurrency) return options.concurrency;
  if (isTeam(settings)) return IN_A_TEAM;
  if (settings.threads) return 1;
  const room = Math.min(MOST_ALONE, machine.cores, Math.floor(machine.bytes / BYTES_EACH));
  return Math.max(1, Math.min(room, independentTrainings(specs[0])));
}

/** For each of so many steps at once. */
export const threadsFor = (slots: number) =>
  Math.min(Math.max(1, Math.floor(availableParallelism() / slots)), MOST_THREADS);
