// Tenfold with no Temporal: the workflows' own logic, on steps that are computed in this process.
import { StepCache } from '../../src/activities/step-cache.js';
import type { Settings } from '../../src/base/settings.js';
import { prepareHome } from '../../src/client/home.js';
import { Tenfold } from '../../src/client/tenfold.js';
import { walkRun } from '../../src/client/walk.js';
import { engine } from '../../src/nn/engine.js';
import { checkedOptions, type Options } from '../../src/options/index.js';
import { planRun } from '../../src/planning/plan.js';
import { servicesFor, type Services } from '../../src/planning/services.js';
import { PLAIN_ENGINE } from '../../src/spec/engine.js';
import type { Command } from '../../src/spec/names.js';
import type { Step } from '../../src/spec/step.js';
import { findRun, type RunRecord } from '../../src/tracking/runs.js';
import type { Execute } from '../../src/workflows/sample-steps.js';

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

  /** Once the work is done, `Tenfold` finds a finished run and starts no server. */
  private async complete(record: RunRecord): Promise<void> {
    await prepareHome(this.own.settings);
    await walkRun(this.own.store, record, this.take).finally(() => this.cache.release());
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
