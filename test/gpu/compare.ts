// Prints, as JSON, what the CPU and WebGPU compute for small checkpoints. It is a program of its own, because the
// variables that choose a Vulkan driver must be set when a process starts.
import { join } from 'node:path';
import { lossOf, sampling } from '../../bench/gpu/jobs.js';
import { trafficOf } from '../../bench/gpu/traffic.js';
import { sum } from '../../src/base/collections.js';
import { UNTRACKED } from '../../src/base/job.js';
import { Random } from '../../src/base/random.js';
import { engine, withProvider } from '../../src/nn/engine.js';
import { compile, releasing } from '../../src/nn/program.js';
import { train } from '../../src/nn/train.js';
import { filled } from '../../src/nn/values.js';
import { tinyBert, tinyGpt2, writeCheckpoint } from '../support/tiny.js';

const SIZE = { sequences: 3, tokens: 9 };
const fixture = (name: string) => join('test/fixtures/checkpoints', name);
const bert = writeCheckpoint(join(process.argv[2], 'bert'), tinyBert());
const gpt2 = writeCheckpoint(join(process.argv[2], 'gpt2'), tinyGpt2());
const MODELS = [
  ['bert', bert, 'encoder'],
  ['modern-bert', fixture('modern-bert'), 'encoder'],
  ['gpt2', gpt2, 'generator'],
  ['qwen3', fixture('qwen3'), 'generator'],
] as const;

async function gradientOf(folder: string, role: 'encoder' | 'generator'): Promise<number[]> {
  const { graph, parameters, loss, feeds } = lossOf(folder, role, SIZE);
  // Half of an adapter starts at zero, which would hide the gradient of its other half.
  const random = new Random('values');
  const values = Array.from(
    parameters,
    ([name, { shape }]) => [name, filled(shape, () => 0.1 * random.normal())] as const,
  );
  const outputs = Array.from(graph.gradients(loss), ([name, gradient]) => [`d${name}`, gradient] as const);
  const results = await releasing(await compile<string>(graph, Object.fromEntries(outputs)), (program) =>
    program.run({ ...feeds(), ...Object.fromEntries(values) }),
  );
  return Object.values(results).flatMap(({ data }) => [...data]);
}

/** Four steps of two batches. The first attempt ends after its second checkpoint, and another takes that up. */
async function resumedTraining(): Promise<number[]> {
  let saved: Uint8Array | undefined;
  let count = 0;
  const attempt = () => {
    const { loss, parameters, feeds } = lossOf(bert, 'encoder', SIZE);
    const checkpoint = async (serialise: () => Uint8Array | Promise<Uint8Array>) => {
      saved = await serialise();
      if (++count === 2) throw new Error('killed');
    };
    const job = { ...UNTRACKED, restore: () => Promise.resolve(saved), checkpoint };
    return train({ loss, parameters, steps: 4, batch: () => [feeds(), feeds()], rate: () => 0.01 }, job);
  };
  return attempt().catch(attempt);
}

async function compute() {
  const gradients: Record<string, number[]> = {};
  const samples: Record<string, number[][]> = {};
  const losses = await resumedTraining();
  for (const [name, folder, role] of MODELS) {
    gradients[name] = await gradientOf(folder, role);
    if (role === 'generator')
      samples[name] = (await sampling(folder, { ...SIZE, steps: 4 })).map(({ tokens }) => tokens);
  }
  return { losses, gradients, samples };
}

async function compare() {
  engine.threads = 1;
  const cpu = await compute();
  let gpu!: typeof cpu;
  const { bytes, onCpu, onDevice } = await trafficOf(async () => (gpu = await withProvider('webgpu', compute)));
  const batchBytes = sum(Object.values(lossOf(bert, 'encoder', SIZE).feeds()).map(({ data }) => data.byteLength));
  // The first step's two runs upload the state, and the third run fetches a checkpoint.
  return { cpu, gpu, onCpu: [...onCpu], onDevice: [...onDevice], stepBytes: bytes[3], batchBytes };
}

export type Comparison = Awaited<ReturnType<typeof compare>>;

console.log(JSON.stringify(await compare()));
