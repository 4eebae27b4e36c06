import { range, sum } from '../base/collections.js';
import { hashOf } from '../base/hash.js';
import type { Progress } from '../base/job.js';
import { LatestLoaded } from '../base/latest-loaded.js';
import { RequestCap } from '../runs/request-cap.js';
import type { Services } from '../runs/services.js';
import { PLAIN_ENGINE } from '../base/device.js';
import type { StepInfo, Step, StepContext, StepResult } from '../base/step.js';
import { repliesIn } from '../store/replies.js';
import { Checkpoints } from './checkpoints.js';

const CURVE_POINTS = 50;

type Info = Omit<StepInfo, 'title'>;

/** The mean loss over each of some equal stretches of a training, as `[last step, loss]`. */
function curveOf(losses: readonly number[]): [number, number][] {
  const size = Math.ceil(losses.length / CURVE_POINTS);
  return range(Math.ceil(losses.length / size)).map((i) => {
    const stretch = losses.slice(i * size, (i + 1) * size);
    return [i * size + stretch.length, Number((sum(stretch) / stretch.length).toPrecision(4))];
  });
}

/** Inputs name the results of earlier steps by their content, so a key covers all that lies upstream. */
export function keyOf<Inputs>(step: Step<Inputs, unknown>, inputs: Inputs, { engine = PLAIN_ENGINE }: Info): string {
  return hashOf({
    step: step.name,
    version: step.version,
    device: step.accelerated?.(inputs) ? engine : undefined,
    inputs,
  });
}

/** Makes each step happen once: a step that finds its result returns it, and of two racing results the first wins. */
export class StepCache {
  readonly checkpoints: Checkpoints;
  /** What the latest kind of step keeps loaded. */
  private kept?: { step: string; loaded: LatestLoaded<object> };

  constructor(
    private readonly services: Services,
    private readonly progress: Progress = () => undefined,
  ) {
    this.checkpoints = new Checkpoints(services.store);
  }

  /** The stored result, if its blobs are all sound. */
  async find<Inputs, Result>(step: Step<Inputs, Result>, inputs: Inputs, info: Info): Promise<Result | undefined> {
    const { store } = this.services;
    const key = keyOf(step, inputs, info);
    // It comes first, so that `gc` leaves alone whatever the step has or will store.
    if (info.run) await store.setRef(`uses/${info.run}/${key}`, null);
    const stored = await store.getRef<{ result: StepResult }>(`steps/${key}`);
    const checked = step.disposable && !info.recompute ? [] : Object.values(stored?.result ?? {});
    for (const id of checked) if (typeof id === 'string' && !(await store.find(id))) return undefined;
    return stored?.result as Result | undefined;
  }

  async once<Inputs, Result>(step: Step<Inputs, Result>, inputs: Inputs, info: Info): Promise<Result> {
    const stored = await this.find(step, inputs, info);
    if (stored) return stored;
    const { store } = this.services;
    const key = keyOf(step, inputs, info);
    const start = performance.now();
    const cap = new RequestCap(store, info.run);
    let result = await this.compute(step, inputs, key, cap);
    // A result that lacks replies must not stand in for the whole one.
    if (cap.isReached) return result;
    const record = { step: step.name, result, seconds: (performance.now() - start) / 1000 };
    if (!(await store.createRef(`steps/${key}`, record))) {
      const first = await this.find(step, inputs, { ...info, recompute: true });
      if (first) result = first;
      else await store.setRef(`steps/${key}`, record);
    }
    await this.checkpoints.clear(key);
    return result;
  }

  private async compute<Inputs, Result>(
    step: Step<Inputs, Result>,
    inputs: Inputs,
    key: string,
    cap: RequestCap,
  ): Promise<Result> {
    const { store, settings, models } = this.services;
    const code = await step.code();
    if (step.accelerated?.(inputs) && this.kept?.step !== step.name) await this.release();
    let losses: readonly number[] | undefined;
    const job = {
      ...this.checkpoints.of(key),
      progress: this.progress,
      report: (each: readonly number[]) => (losses = each),
    };
    const keep: StepContext['keep'] = async (identity, load, room) => {
      if (this.kept?.step !== step.name) await this.release();
      this.kept ??= { step: step.name, loaded: new LatestLoaded(room) };
      return this.kept.loaded.get(identity, load) as ReturnType<typeof load>;
    };
    const result = await code(inputs, {
      job,
      settings,
      blobs: store,
      replies: repliesIn(store),
      mayRequest: cap.mayRequest,
      locate: models.locate,
      keep,
    });
    return losses ? { ...result, losses: await store.putJson(curveOf(losses)) } : result;
  }

  /** Frees what steps have kept loaded. */
  async release(): Promise<void> {
    await this.kept?.loaded.clear();
    this.kept = undefined;
  }
}
