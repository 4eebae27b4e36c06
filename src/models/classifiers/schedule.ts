// What a neural classifier reads at each step. The number of steps depends on the user's rows alone.
import { clamp, range, sum } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import { USER, type Labelled } from '../../data/example.js';
import type { Tensor } from '../../nn/graph.js';
import { multiply, softCrossEntropy } from '../../nn/ops.js';
import { batchesOf } from '../../nn/packing.js';
import type { Feeds } from '../../nn/program.js';
import { floats } from '../../nn/values.js';
import { softTargets } from './linear-head.js';

/**
 * Soft labels are learnt with both sides flattened by this (Hinton et al. 2015), since much of what a teacher knows is
 * in how it ranks the unlikely classes.
 */
const TEMPERATURE = 3;
/** Their gradients shrink with the square of the temperature. The rest is how much they outweigh the plain rows. */
const SOFT_EMPHASIS = 5 * TEMPERATURE ** 2;

export interface Schedule {
  /** Keeps its random streams apart from those of other models. */
  name: string;
  /** In the units of a window's length. */
  batchLength: number;
  /** Passes' worth of steps over the user's rows, kept between the least and the most. */
  epochs: number;
  leastSteps: number;
  mostSteps: number;
  /** Rows with soft labels come in batches of their own: at most this many a step, beside the plain one. */
  softBatches: number;
}

interface Course<Unit> {
  rows: readonly Labelled[];
  labels: string[];
  seed: number;
  /** A long text trains on one of its windows in each epoch. */
  windowsOf: (text: string) => Unit[][];
  feeds: (windows: Unit[][], step: number) => Feeds;
}

/** The loss that the batches of `scheduleOf` feed. */
export function scheduledLoss(logits: Tensor, labels: readonly string[]): Tensor {
  const g = logits.graph;
  const cooled = multiply(logits, g.input('cooling', 'float32', []));
  return softCrossEntropy(cooled, g.input('targets', 'float32', ['windows', labels.length]));
}

function flattened(row: Labelled): Labelled {
  const raised = row.soft!.map(([label, share]): [string, number] => [label, share ** (1 / TEMPERATURE)]);
  const total = sum(raised.map(([, share]) => share));
  return { ...row, soft: raised.map(([label, share]) => [label, share / total]) };
}

export function scheduleOf<Unit>(schedule: Schedule, { rows, labels, seed, windowsOf, feeds }: Course<Unit>) {
  const items = rows.map((row) => ({ row, windows: windowsOf(row.text) }));
  const batchesIn = (some: typeof items) => sum(some.map(({ windows }) => windows[0].length)) / schedule.batchLength;
  const wanted = Math.ceil(schedule.epochs * batchesIn(items.filter(({ row }) => row.origin === USER)));
  const steps = clamp(wanted, schedule.leastSteps, schedule.mostSteps);

  const stream = (some: typeof items, count: number, purpose: string) => {
    let batches: { row: Labelled; window: Unit[] }[][] = [];
    for (let epoch = 0; batches.length < count; epoch++) {
      const random = new Random(seed, `${schedule.name} ${purpose}`, epoch);
      const drawn = random.shuffled(some).map(({ row, windows }) => ({ row, window: random.pick(windows) }));
      batches = batches.concat(batchesOf(drawn, ({ window }) => window.length, schedule.batchLength));
    }
    return batches;
  };
  const [hard, soft] = [false, true].map((isSoft) => items.filter(({ row }) => Boolean(row.soft) === isSoft));
  const each = Math.min(Math.ceil(batchesIn(soft) / steps), schedule.softBatches);
  const [plain, taught] = [stream(hard, steps, 'epoch'), stream(soft, each * steps, 'soft epoch')];

  const batch = (step: number): Feeds[] =>
    [plain[step], ...range(each).map((i) => taught[step * each + i])].map((part, isSoft) => {
      const { data, shape } = softTargets(
        part.map(({ row }) => (isSoft ? flattened(row) : row)),
        labels,
      );
      const emphasis = isSoft ? SOFT_EMPHASIS / each : 1;
      return {
        ...feeds(
          part.map(({ window }) => window),
          step,
        ),
        targets: { data: data.map((share) => (emphasis * share) / shape[0]), shape },
        cooling: floats([isSoft ? 1 / TEMPERATURE : 1], []),
      };
    });
  return { steps, batch, warmUp: 0.1, weightDecay: 0.01, clipNorm: 1 };
}
