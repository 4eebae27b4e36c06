// A dry run takes the real pipeline, and looks each step up in place of computing it.
import { localRunner, runLocally } from '../activities/local-runner.js';
import { keyOf, StepCache } from '../activities/step-cache.js';
import { groupBy } from '../base/collections.js';
import type { Use } from '../llm/use.js';
import { methodAt, type Method } from '../pipelines/cells.js';
import type { RunRecord } from '../runs/records.js';
import type { Services } from '../runs/services.js';
import { MissingBlobError } from '../store/store.js';

export interface DryRun {
  run: string;
  cells: (Method & { data?: string; shots: number | null; seed: number; fold?: number; stored: boolean })[];
  /** By kind: how many steps there are, how many of them several cells share, and how many are stored. */
  steps: { step: string; count: number; shared: number; stored: number }[];
  /** About what it asks of endpoints if no reply is stored yet, and the most requests that it may send. */
  use?: Use;
  maxRequests?: number;
}

/** Whatever is asked of a missing result is its key, so that the steps after it are told apart too. */
const standIn = (key: string) => new Proxy({}, { get: (_, field) => (field === 'then' ? undefined : key) });

/** `services.store` must be a sandbox. */
export async function dryRun(services: Services, record: RunRecord): Promise<DryRun> {
  const { id: run, specs } = record;
  const cache = new StepCache(services);
  const cells: DryRun['cells'] = [];
  const seen = new Map<string, { step: string; stored: boolean; cells: number }>();
  /** The keys of the steps since the last cell. */
  const taken = new Set<string>();

  const runner = localRunner(services, async (step, inputs, { engine }) => {
    const key = keyOf(step, inputs, { engine });
    let result = await cache.find(step, inputs, { engine });
    if (!seen.has(key)) seen.set(key, { step: step.name, stored: Boolean(result), cells: 0 });
    taken.add(key);
    try {
      if (step.quick) result ??= await cache.once(step, inputs, { engine });
    } catch (error) {
      if (!(error instanceof MissingBlobError)) throw error;
    }
    return result ?? (standIn(key) as never);
  });
  runner.records.recordCell = (_, address) => {
    const spec = specs[address.data];
    const { shots, seed, fold } = spec.samples[address.sample];
    const steps = Array.from(taken, (key) => seen.get(key)!);
    for (const step of steps) step.cells++;
    cells.push({
      data: spec.data,
      shots,
      seed,
      fold,
      ...methodAt(spec, address),
      stored: steps.every(({ stored }) => stored),
    });
    taken.clear();
    return Promise.resolve();
  };
  // What follows the cells depends on their results, so the pipeline ends here.
  runner.records.summarise = () => Promise.resolve({ failure: { badInput: false, message: 'This is a dry run.' } });
  for (const { key } of await services.store.list(`cells/${run}`)) await services.store.delete(key);
  await runLocally(services, record, runner);

  const steps = Array.from(
    groupBy(seen.values(), ({ step }) => step),
    ([step, all]) => ({
      step,
      count: all.length,
      shared: all.filter(({ cells }) => cells > 1).length,
      stored: all.filter(({ stored }) => stored).length,
    }),
  );
  return { run, cells, steps };
}
