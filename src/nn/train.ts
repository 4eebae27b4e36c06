import type { Job } from '../base/job.js';
import { adamw, initialMoments } from './adamw.js';
import type { Tensor } from './graph.js';
import { compile, releasing, type Feeds } from './program.js';
import { loadTensors, saveTensors } from './safetensors.js';
import { addTo, dot, type Tensors } from './values.js';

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

  const gradients = Array.from(loss.graph.gradients(loss), ([name, tensor]) => [`${name}#gradient`, tensor] as const);
  const warmUpSteps = Math.ceil(warmUp * steps);
  return releasing(await compile<string>(loss.graph, { loss, ...Object.fromEntries(gradients) }), async (program) => {
    for (let step = losses.length; step < steps; step++) {
      const run = (feeds: Feeds) => program.run({ ...feeds, ...Object.fromEntries(parameters) });
      const [first, ...others] = [training.batch(step)].flat();
      const results = await run(first);
      for (const feeds of others) {
        for (const [name, { data }] of Object.entries(await run(feeds))) addTo(results[name].data, data);
      }
      const norm = Math.sqrt(
        gradients.reduce((total, [name]) => total + dot(results[name].data, results[name].data), 0),
      );
      if (!Number.isFinite(norm)) throw new Error(`Training diverged at step ${step + 1} of ${steps}.`);
      const schedule = step < warmUpSteps ? (step + 1) / warmUpSteps : (steps - step) / (steps - warmUpSteps);
      for (const [name, { data }] of parameters) {
        adamw(data, results[`${name}#gradient`].data, moments.get(name)!.data, {
          step: step + 1,
          rate: training.rate(name) * schedule,
          decay: weightDecay,
          scale: Math.min(1, clipNorm / norm),
        });
      }
      losses.push(results.loss.data[0]);
      job.progress(losses.length, steps);
      await job.checkpoint(() => saveTensors(state, losses));
    }
    job.report?.(losses);
    return losses;
  });
}
