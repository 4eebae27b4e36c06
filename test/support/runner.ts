// Tenfold with no Temporal: the pipelines, on steps that are computed in this process.
import { localRunner, runLocally } from '../../src/activities/local-runner.js';
import { StepCache } from '../../src/activities/step-cache.js';
import { PLAIN_ENGINE } from '../../src/base/device.js';
import type { Settings } from '../../src/base/settings.js';
import type { Step } from '../../src/base/step.js';
import { prepareHome } from '../../src/client/home.js';
import { Tenfold } from '../../src/client/tenfold.js';
import { engine } from '../../src/nn/engine.js';
import type { Execute } from '../../src/pipelines/runner.js';
import { SampleSteps } from '../../src/pipelines/sample-steps.js';
import type { Command, RunSpec } from '../../src/pipelines/spec.js';
import { plannerFor } from '../../src/registry/named-models.js';
import { checkedOptions, type Options } from '../../src/runs/options/index.js';
import { planRun } from '../../src/runs/planning/plan.js';
import { findRun, type RunRecord } from '../../src/runs/records.js';
import { servicesFor, type Services } from '../../src/runs/services.js';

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
    return sent((await planRun(command, file, checkedOptions(command, options), plannerFor(this.own))).record);
  }

  /** The steps on one sample of a spec, or on its final one. */
  stepsOn({ samples, ...spec }: RunSpec, sample = samples[0], take = this.take): SampleSteps {
    return new SampleSteps(localRunner(this.own, take), { run: '', title: '', spec, sample }, 1);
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
    await runLocally(this.own, record, localRunner(this.own, this.take)).finally(() => this.cache.release());
  }

  override async run(file: string | undefined, options: Options = {}) {
    await this.complete(await this.plan('run', file, options));
    return super.run(file, options);
  }

  override async train(file: string | undefined, options: Options = {}) {
    await this.complete(await this.plan('train', file, options));
    return super.train(file, options);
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
