import type { Job } from '../base/job.js';
import { initialMoments } from './adamw.js';
import type { Tensor } from './graph.js';
import { deviceOptimiser, hostOptimiser } from './optimisers.js';
import { holdsOnDevice, releasing, type Feeds } from './program.js';
import { loadTensors, saveTensors } from './safetensors.js';
import type { Tensors } from './values.js';

export interface Optimisation {
  loss: Tensor;
  /** The starting value of each of the graph's parameters. They are updated in place. */
  parameters: Tensors;
  steps: number;
  /** Must depend on the step alone, so that a resumed training gives the same weights. Several add their losses. */
  batch: (step: number) => Feeds | Feeds[];
  /** The peak learning rate of a parameter. It rises to that over the warm-up, then falls in a line to zero. */
  rate: (parameter: string) => number;
  /** The share of the steps that warm up. */
  warmUp?: number;
  weightDecay?: number;
  /** A longer gradient is scaled down to this norm. */
  clipNorm?: number;
}

/** Minimises a loss with AdamW, from the job's last checkpoint if it has one. Returns the loss at each step. */
export async function train(training: Optimisation, job: Job): Promise<number[]> {
  const { loss, parameters, steps, warmUp = 0.1, weightDecay = 0.01, clipNorm = 1 } = training;
  const moments = initialMoments(parameters);
  const state = new Map([
    ...parameters,
    ...Array.from(moments, ([name, value]) => [`${name}#moments`, value] as const),
  ]);
  let losses: number[] = [];
  const saved = await job.restore();
  if (saved) {
    const { tensors, info } = loadTensors<number[]>(saved);
    for (const [name, { data }] of state) data.set(tensors.get(name)!.data);
    losses = info;
  }
  job.progress(losses.length, steps);

  const problem = { loss, parameters, moments, rate: training.rate, weightDecay, clipNorm };
  const warmUpSteps = Math.ceil(warmUp * steps);
  return releasing(await (holdsOnDevice() ? deviceOptimiser : hostOptimiser)(problem), async (optimiser) => {
    for (let step = losses.length; step < steps; step++) {
      const schedule = step < warmUpSteps ? (step + 1) / warmUpSteps : (steps - step) / (steps - warmUpSteps);
      const taken = await optimiser.step([training.batch(step)].flat(), step + 1, schedule);
      if (!Number.isFinite(taken.norm)) throw new Error(`Training diverged at step ${step + 1} of ${steps}.`);
      losses.push(taken.loss);
      job.progress(losses.length, steps);
      await job.checkpoint(async () => {
        await optimiser.fetch();
        return saveTensors(state, losses);
      });
    }
    await optimiser.fetch();
    job.report?.(losses);
    return losses;
  });
}
