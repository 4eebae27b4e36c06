// Tenfold with no Temporal: the workflows' own logic, on steps that are computed in this process.
import { controlActivities, type SampleInput } from '../../src/activities/control.js';
import { StepCache } from '../../src/activities/step-cache.js';
import type { Settings } from '../../src/base/settings.js';
import { prepareHome } from '../../src/client/home.js';
import { Tenfold } from '../../src/client/tenfold.js';
import { engine } from '../../src/nn/engine.js';
import { checkedOptions, type Options } from '../../src/options/index.js';
import { planRun } from '../../src/planning/plan.js';
import { servicesFor, type Services } from '../../src/planning/services.js';
import { PLAIN_ENGINE } from '../../src/spec/engine.js';
import type { Command } from '../../src/spec/names.js';
import type { Step } from '../../src/spec/step.js';
import { MissingBlobError } from '../../src/store/store.js';
import { clearOutcome, failureMessage, findRun, saveRun, type RunRecord } from '../../src/tracking/runs.js';
import { summarise } from '../../src/tracking/summarise.js';
import { runCell } from '../../src/workflows/cell.js';
import { handOver } from '../../src/workflows/hand-over.js';
import { SampleSteps, type Execute } from '../../src/workflows/sample-steps.js';

export interface Call {
  step: Step;
  inputs: Record<string, unknown>;
  result: Record<string, unknown>;
  /** It was not found in the store. */
  computed: boolean;
}

/** As Temporal would pass it. */
const sent = <T>(value: T) => JSON.parse(JSON.stringify(value)) as T;

export class Runner extends Tenfold {
  readonly own: Services;
  /** Every step that was asked for. */
  calls: Call[] = [];
  /** May put another step in the place of one, or throw. */
  intercept = (step: Step): Step => step;
  private readonly cache: StepCache;

  constructor(settings: Settings) {
    super(settings);
    this.own = servicesFor(settings);
    this.cache = new StepCache(this.own);
  }

  /** The calls of a step that were computed. */
  computed(name: string): Call[] {
    return this.calls.filter(({ step, computed }) => computed && step.name === name);
  }

  async plan(command: Command, file: string | undefined, options: Options): Promise<RunRecord> {
    const planner = { ...this.own, note: () => undefined };
    return sent((await planRun(command, file, checkedOptions(command, options), planner)).record);
  }

  readonly take: Execute = async (declared, given, info) => {
    const step = this.intercept(declared as unknown as Step) as unknown as typeof declared;
    const inputs = sent(given);
    Object.assign(engine, info.engine ?? PLAIN_ENGINE, { threads: this.own.settings.threads ?? 1 });
    const stored = await this.cache.find(step, inputs, info);
    const result = sent(stored ?? (await this.cache.once(step, inputs, info)));
    this.calls.push({ step, inputs, result, computed: !stored } as unknown as Call);
    return result;
  };

  /** Does some work on a sample, once more if a blob has gone, and tidies up. */
  private async onSample<Item, T>(
    input: SampleInput,
    items: Item[],
    work: (steps: SampleSteps, item: Item) => Promise<T>,
  ) {
    const steps = new SampleSteps(this.take, input);
    const results: T[] = [];
    for (const item of items) {
      steps.mend(false);
      const mended = (error: unknown) => {
        if (!(error instanceof MissingBlobError)) throw error;
        steps.mend(true);
        return work(steps, item);
      };
      results.push(await work(steps, item).catch(mended));
    }
    await controlActivities(this.own.store).discard([...steps.spare]);
    return results;
  }

  /** What `runWorkflow` does, except that an error in a step stops the run as a crash would. */
  private async walk(record: RunRecord): Promise<void> {
    const { store } = this.own;
    const run = record.id;
    const control = controlActivities(store);
    await prepareHome(this.own.settings);
    await clearOutcome(store, run);
    await saveRun(store, record);
    for (const [data, { samples }] of record.specs.entries()) {
      for (const sample of samples.keys()) {
        const { left, ...input } = await control.loadSample(run, { data, sample });
        await this.onSample(input, left, async (steps, at) =>
          control.recordCell(run, { data, sample, ...at }, await runCell(steps, at)),
        );
      }
    }
    const summary = await summarise(store, run);
    if ('failure' in summary) throw new Error(await failureMessage(store, summary.failure));
    const handed = [];
    for (const [data, at] of summary.best.entries()) {
      const input = await control.loadFinal(run, data);
      const methods = [at, input?.spec.student ?? []].flat();
      const models = input && (await this.onSample(input, methods, (steps, each) => handOver(steps, input, each)));
      handed.push(models && { best: models[0], student: models.at(1) });
    }
    await control.recordOutcome(run, {
      state: 'finished',
      report: await control.completeReport(summary.report, handed),
      draft: summary.report,
      models: handed.map((each) => each?.best.model ?? null),
      students: handed.some((each) => each?.student) ? handed.map((each) => each?.student?.model ?? null) : undefined,
    });
  }

  /** Once the work is done, `Tenfold` finds a finished run and starts no server. */
  private async complete(record: RunRecord): Promise<void> {
    await this.walk(record).finally(() => this.cache.release());
  }

  override async run(file: string | undefined, options: Options = {}) {
    await this.complete(await this.plan('run', file, options));
    return super.run(file, options);
  }

  override async augment(file: string, options: Options = {}) {
    await this.complete(await this.plan('augment', file, options));
    return super.augment(file, options);
  }

  override async resume(run?: string) {
    await this.complete(await findRun(this.own, run));
    return super.resume(run);
  }
}
