import type { Command } from '../pipelines/spec.js';
import { DamagedRecordError, orDamage } from '../store/records.js';
import type { Store } from '../store/store.js';
import { readProgress, type StepProgress } from './progress.js';
import { presentWorkers, unserved } from './queues.js';
import type { Report } from './report/report.js';
import {
  failureMessage,
  isDamaged,
  readOutcome,
  reportOf,
  type DamagedRun,
  type RunRecord,
  type RunState,
} from './records.js';

export interface Status {
  run: string;
  /** If the run's own record is damaged, this is absent and `file` is empty. */
  command?: Command;
  file: string;
  started: string;
  state: RunState;
  owner?: string;
  name?: string;
  tags?: string[];
  /** The first of `steps`, which are those in hand. */
  progress?: StepProgress;
  steps?: StepProgress[];
  /** Which workers it lacks. */
  waitingFor?: string;
  error?: string;
  report?: Report;
}

/** Whether workers have it in hand, or will take it up unasked. */
export const isActive = ({ state }: { state: RunState }) => state === 'running' || state === 'waiting';

export async function statusOf(store: Store, record: RunRecord | DamagedRun): Promise<Status> {
  if (isDamaged(record))
    return { run: record.id, file: '', started: record.started, state: 'damaged', error: record.damage.message };
  const { id: run, file, started, specs, owner, options, generation } = record;
  const about = { run, command: specs[0].command, file, started, owner, name: options.name, tags: options.tag };
  const outcome = await orDamage(readOutcome(store, run));
  if (outcome instanceof DamagedRecordError) return { ...about, state: 'damaged', error: outcome.message };
  if (outcome) {
    const report = await reportOf(store, outcome);
    if (outcome.state === 'finished' && !report)
      return { ...about, state: 'damaged', error: 'Its stored report is missing or damaged.' };
    const error = outcome.state === 'failed' ? await failureMessage(store, outcome) : undefined;
    return { ...about, state: outcome.state, error, report };
  }
  const steps = await readProgress(store, run);
  const waitingFor = generation ? unserved(await presentWorkers(store), specs, generation, run) : undefined;
  if (steps.length > 0) return { ...about, state: 'running', progress: steps[0], steps, waitingFor };
  return { ...about, state: generation ? 'waiting' : 'interrupted', waitingFor };
}
