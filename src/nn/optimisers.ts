// Two ways to take the same AdamW step: in TypeScript, or in the graph, so that nothing but the batch and its loss
// passes between the host and a device.
import { sum } from '../base/collections.js';
import { adamw, adamwInGraph, factorsOf } from './adamw.js';
import { Graph, type Tensor } from './graph.js';
import { compile, compileHolding, free, type Feeds, type Held } from './program.js';
import { addTo, dot, floats, zeros, type Floats, type Tensors } from './values.js';

export interface Problem {
  loss: Tensor;
  parameters: Tensors;
  moments: Tensors;
  rate: (parameter: string) => number;
  weightDecay: number;
  clipNorm: number;
}

export interface Optimiser {
  /** Adds up the batches' gradients. `step` counts from 1, and the rates are times `schedule`. */
  step(batches: readonly Feeds[], step: number, schedule: number): Promise<{ loss: number; norm: number }>;
  /** Brings the problem's parameters and moments up to date. */
  fetch(): Promise<void>;
  release(): Promise<void>;
}

export async function hostOptimiser(problem: Problem): Promise<Optimiser> {
  const { loss, parameters, moments, rate, weightDecay, clipNorm } = problem;
  const gradients = Array.from(loss.graph.gradients(loss), ([name, tensor]) => [`${name}#gradient`, tensor] as const);
  const program = await compile<string>(loss.graph, { loss, ...Object.fromEntries(gradients) }, { shapeless: true });
  const run = (feeds: Feeds) => program.run({ ...feeds, ...Object.fromEntries(parameters) });
  return {
    async step([first, ...others], step, schedule) {
      const results = await run(first);
      for (const feeds of others) {
        for (const [name, { data }] of Object.entries(await run(feeds))) addTo(results[name].data, data);
      }
      const norm = Math.sqrt(sum(gradients.map(([name]) => dot(results[name].data, results[name].data))));
      for (const [name, { data }] of parameters) {
        adamw(data, results[`${name}#gradient`].data, moments.get(name)!.data, {
          step,
          rate: rate(name) * schedule,
          decay: weightDecay,
          scale: Math.min(1, clipNorm / norm),
        });
      }
      return { loss: results.loss.data[0], norm };
    },
    fetch: () => Promise.resolve(),
    release: () => program.release(),
  };
}

/** All parameters lie end to end in one vector, as do their moments, so that a step is a few large operations. */
const STATE = ['#values', '#mean', '#square'];

/** For each vector of the state, the views of the problem's arrays that make it up. */
function partsOf({ parameters, moments }: Problem): Float32Array[][] {
  const values = Array.from(parameters.values(), ({ data }) => data);
  const both = Array.from(parameters.keys(), (name) => moments.get(name)!.data);
  return [
    values,
    both.map((data) => data.subarray(0, data.length / 2)),
    both.map((data) => data.subarray(data.length / 2)),
  ];
}

function joined(parts: Float32Array[]): Floats {
  const vector = zeros([sum(parts.map(({ length }) => length))]);
  let start = 0;
  for (const part of parts) {
    vector.data.set(part, start);
    start += part.length;
  }
  return vector;
}

/** Its results are the next state, then the sum of the gradient with `#carried` times the `#earlier` one. */
function compileStep({ loss, parameters, rate, weightDecay, clipNorm }: Problem) {
  const g = loss.graph;
  const gradients = g.gradients(loss);
  const rates = joined(Array.from(parameters, ([name, { data }]) => data.map(() => rate(name))));
  const vector = (name: string) => g.input(name, 'float32', rates.shape);
  const state = STATE.map(vector);
  g.prepend(() => {
    let start = 0;
    for (const [name, { data, shape }] of parameters) {
      const part = g.op('Slice', [state[0], g.ints(start), g.ints((start += data.length))]);
      g.alias(name, g.op('Reshape', [part, g.ints(...shape)]));
    }
  });
  const flat = Array.from(parameters.keys(), (name) => g.op('Reshape', [gradients.get(name)!, g.ints(-1)]));
  const earlier = g.op('Mul', [vector('#earlier'), g.input('#carried', 'float32', [])]);
  const gradient = g.op('Add', [g.op('Concat', flat, { axis: 0 }), earlier]);
  const norm = g.op('ReduceL2', [gradient]);
  const scale = g.op('Div', [g.scalar(clipNorm), g.op('Max', [norm, g.scalar(clipNorm)])]);
  const next = adamwInGraph(state, g.op('Mul', [gradient, scale]), g.constant(rates), weightDecay);
  return compileHolding(g, { loss, norm }, [...next, gradient]);
}

export async function deviceOptimiser(problem: Problem): Promise<Optimiser> {
  const program = await compileStep(problem);
  // ONNX Runtime for Node.js reads a device's tensor only as the result of a run.
  const g = new Graph();
  const copies = STATE.map((name) => [`${name} copy`, g.input(name, 'float32', ['size'])] as const);
  const reader = await compileHolding<string>(g, Object.fromEntries(copies), []);
  let state: Held[] = partsOf(problem).map(joined);
  const stateFeeds = () => Object.fromEntries(STATE.map((name, i) => [name, state[i]]));
  return {
    async step(batches, step, schedule) {
      const totals = { loss: 0, norm: 0 };
      let results: Held[] = [];
      for (const feeds of batches) {
        const earlier = results.at(-1);
        const carrying = { '#earlier': earlier ?? state[0], '#carried': floats([earlier ? 1 : 0], []) };
        const { fetched, held } = await program.run({
          ...feeds,
          ...stateFeeds(),
          ...carrying,
          ...factorsOf(step, schedule),
        });
        free(results);
        results = held;
        totals.loss += fetched.loss.data[0];
        totals.norm = fetched.norm.data[0];
      }
      free([...state, results.pop()!]);
      state = results;
      return totals;
    },
    async fetch() {
      const { fetched } = await reader.run(stateFeeds());
      partsOf(problem).forEach((parts, i) => {
        const { data } = fetched[copies[i][0]];
        let start = 0;
        for (const part of parts) part.set(data.subarray(start, (start += part.length)));
      });
    },
    async release() {
      free(state);
      await reader.release();
      await program.release();
    },
  };
}
