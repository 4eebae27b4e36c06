// The compute process. It runs one activity at a time for the worker that forked it.
import { computeActivities } from '../activities/compute.js';
import { StepCache } from '../activities/step-cache.js';
import { PLAIN_ENGINE } from '../base/device.js';
import type { Settings } from '../base/settings.js';
import type { StepInfo } from '../base/step.js';
import { serveParent } from '../base/subprocess.js';
import { checkDevice } from '../nn/check-device.js';
import { engine } from '../nn/engine.js';
import { STEPS } from '../pipelines/steps/index.js';
import { servicesFor } from '../runs/services.js';

export interface ComputeRequest {
  /** A step's name, or that of another activity. */
  activity: string;
  inputs: unknown;
  info: Omit<StepInfo, 'title'>;
}

export interface ComputeParent {
  progress(fraction: number): void;
}

let steps: StepCache;
let others: Record<string, (inputs: never) => Promise<unknown>>;
let crash: ((error: Error) => void) | undefined;

function compute({ activity, inputs, info }: ComputeRequest): Promise<unknown> {
  Object.assign(engine, info.engine ?? PLAIN_ENGINE);
  const step = STEPS[activity];
  if (!step) return others[activity](inputs as never);
  // It came by the CPU queue, to a machine that may have no GPU.
  if (!step.accelerated?.(inputs as never)) engine.provider = 'cpu';
  return steps.once(step, inputs as never, info);
}

const functions = {
  open(settings: Settings): void {
    engine.threads = settings.threads ?? engine.threads;
    const services = servicesFor(settings);
    steps = new StepCache(services, (done, total) => void parent.progress.asEvent(done / total));
    others = { ...computeActivities(services), checkDevice };
  },
  async run(request: ComputeRequest) {
    const result = await new Promise((resolve, reject) => {
      crash = reject;
      compute(request).then(resolve, reject);
    });
    return { result, memory: process.memoryUsage.rss() };
  },
  /** A step that keeps checkpoints saves one first. */
  stop: (): void => void (steps.checkpoints.stop() || process.exit()),
};
export type ComputeFunctions = typeof functions;

const parent = serveParent<ComputeParent>(functions);
// Its own output goes nowhere, so a crash fails the activity in hand before it ends the process.
process.on('uncaughtException', (error) => {
  crash?.(error);
  setImmediate(() => process.exit(1));
});
