// A dry run walks the cells as the workflows would, and looks each step up in place of computing it.
import { sampleInput } from '../activities/control.js';
import { keyOf, StepCache } from '../activities/step-cache.js';
import { groupBy } from '../base/collections.js';
import type { Services } from '../planning/services.js';
import { methodAt, methodsOf, type Method } from '../spec/cells.js';
import { MissingBlobError } from '../store/store.js';
import type { RunRecord } from '../tracking/runs.js';
import { runCell } from '../workflows/cell.js';
import { SampleSteps, type Execute } from '../workflows/sample-steps.js';

export interface DryRun {
  run: string;
  cells: (Method & { data?: string; shots: number | null; seed: number; fold?: number; stored: boolean })[];
  /** By kind: how many steps there are, how many of them several cells share, and how many are stored. */
  steps: { step: string; count: number; shared: number; stored: number }[];
}

/** Whatever is asked of a missing result is its key, so that the steps after it are told apart too. */
const standIn = (key: string) => new Proxy({}, { get: (_, field) => (field === 'then' ? undefined : key) });

/** `services.store` must be a sandbox. */
export async function dryRun(services: Services, { id: run, specs }: RunRecord): Promise<DryRun> {
  const cache = new StepCache(services);
  const cells: DryRun['cells'] = [];
  const seen = new Map<string, { step: string; stored: boolean; users: Set<DryRun['cells'][number]> }>();

  const lookUp: Execute = async (step, inputs, { engine }) => {
    const key = keyOf(step, inputs, { engine });
    let result = await cache.find(step, inputs, { engine });
    if (!seen.has(key)) seen.set(key, { step: step.name, stored: Boolean(result), users: new Set() });
    seen.get(key)!.users.add(cells.at(-1)!);
    try {
      if (step.quick) result ??= await cache.once(step, inputs, { engine });
    } catch (error) {
      if (!(error instanceof MissingBlobError)) throw error;
    }
    return result ?? (standIn(key) as never);
  };

  for (const spec of specs) {
    for (const sample of spec.samples) {
      for (const method of methodsOf(spec, sample)) {
        const { shots, seed, fold } = sample;
        cells.push({ data: spec.data, shots, seed, fold, ...methodAt(spec, method), stored: true });
        await runCell(new SampleSteps(lookUp, sampleInput(run, spec, sample)), method);
      }
    }
  }
  for (const { stored, users } of seen.values()) for (const cell of users) cell.stored &&= stored;
  const steps = Array.from(
    groupBy(seen.values(), ({ step }) => step),
    ([step, all]) => ({
      step,
      count: all.length,
      shared: all.filter(({ users }) => users.size > 1).length,
      stored: all.filter(({ stored }) => stored).length,
    }),
  );
  return { run, cells, steps };
}
