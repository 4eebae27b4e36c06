// A dry run walks the cells as the workflows would, and looks each step up in place of computing it.
import { computeActivities } from '../activities/compute.js';
import { sampleInput } from '../activities/control.js';
import { StepCache, type StepResult } from '../activities/step-cache.js';
import { groupBy } from '../base/collections.js';
import type { Job } from '../base/job.js';
import { pairingsOf } from '../spec/cells.js';
import type { StepName } from '../spec/steps.js';
import { choiceOf, type Choice } from '../tracking/report.js';
import type { RunRecord } from '../tracking/runs.js';
import { runCell } from '../workflows/cell.js';
import { SampleSteps, type Compute } from '../workflows/sample-steps.js';
import type { Services } from '../planning/services.js';

export interface DryRun {
  run: string;
  cells: (Choice & { data?: string; shots: number | null; seed: number; fold?: number; stored: boolean })[];
  /** By kind: how many steps there are, how many of them several cells share, and how many are stored. */
  steps: { step: StepName; count: number; shared: number; stored: number }[];
}

/** These are quick, and later steps cannot be counted without them. */
const COMPUTED: StepName[] = ['nameRows', 'planGeneration'];

class Survey extends StepCache {
  readonly steps = new Map<string, { step: StepName; stored: boolean; cells: Set<number> }>();
  cell = 0;

  override async find<Result extends StepResult>(step: StepName, inputs: unknown): Promise<Result | undefined> {
    const [key, result] = [this.keyOf(step, inputs), await super.find<Result>(step, inputs)];
    const seen = this.steps.get(key) ?? { step, stored: Boolean(result), cells: new Set<number>() };
    this.steps.set(key, seen);
    seen.cells.add(this.cell);
    return result;
  }

  override async onceAfter<Result extends StepResult, Prepared>(
    step: StepName,
    inputs: unknown,
    prepare: () => Promise<Prepared>,
    compute: (job: Job, prepared: Prepared) => Promise<Result>,
  ) {
    if (COMPUTED.includes(step)) return super.onceAfter(step, inputs, prepare, compute);
    const stored = await this.find<Result>(step, inputs);
    if (stored) return stored;
    await prepare();
    // Whatever is asked of a missing result is its key, so that the steps after it are told apart too.
    return new Proxy({} as Result, {
      get: (_, field) => (field === 'then' ? undefined : this.keyOf(step, inputs)),
    });
  }
}

/** `store` must be a sandbox. */
export async function dryRun(services: Services, { id: run, specs }: RunRecord): Promise<DryRun> {
  const survey = new Survey(services.store, () => undefined);
  const compute = computeActivities({ ...services, steps: survey, announce: () => undefined }) as Compute;
  const cells: DryRun['cells'] = [];
  for (const [data, spec] of specs.entries()) {
    survey.begin({ engine: spec.engine });
    for (const [position, sample] of spec.samples.entries()) {
      const input = sampleInput(run, spec, sample);
      for (const pairing of pairingsOf(spec)) {
        const { shots, seed, fold } = sample;
        survey.cell = cells.push({ data: spec.data, shots, seed, fold, ...choiceOf(spec, pairing), stored: true }) - 1;
        await runCell(new SampleSteps(compute, input), { data, sample: position, ...pairing });
      }
    }
  }
  for (const { stored, cells: users } of survey.steps.values())
    if (!stored) for (const cell of users) cells[cell].stored = false;
  const steps = Array.from(
    groupBy(survey.steps.values(), ({ step }) => step),
    ([step, all]) => ({
      step,
      count: all.length,
      shared: all.filter((each) => each.cells.size > 1).length,
      stored: all.filter(({ stored }) => stored).length,
    }),
  );
  return { run, cells, steps };
}
