// Training and sampling on WebGPU beside PyTorch on the same card, with random weights at real sizes and no network:
// npx tsx bench/gpu/main.ts [--python PYTHON] [--only MODEL] [--untimed]. PYTHON needs torch and transformers.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { quantile } from '../../src/base/collections.js';
import { engine } from '../../src/nn/engine.js';
import { usableAdapter } from '../../src/nn/webgpu/adapter.js';
import { ARCHITECTURES, parameterBytes, writeRandomCheckpoint } from './checkpoints.js';
import { sampling, training, VOCABULARY, type Size } from './jobs.js';
import { trafficOf } from './traffic.js';

const BATCH = { sequences: 20, tokens: 16, steps: 30 };
const JOBS = [
  { model: 'MiniLM', kind: 'encoder', ...BATCH },
  { model: 'DistilBERT', kind: 'encoder', ...BATCH },
  { model: 'distilgpt2', kind: 'generator', ...BATCH },
  { model: 'distilgpt2', kind: 'sampling', sequences: 256, tokens: 6, steps: 30 },
  { model: 'SmolLM2-360M', kind: 'sampling', sequences: 128, tokens: 176, steps: 30 },
] as const;

type Job = (typeof JOBS)[number];

const work = (folder: string, { kind }: Job, size: Size, tick?: () => void) =>
  kind === 'sampling' ? sampling(folder, size, tick) : training(folder, kind, size, tick);

/** The median, which leaves out the steps that compile shaders. */
async function stepMs(folder: string, job: Job): Promise<number> {
  const ticks: number[] = [];
  await work(folder, job, job, () => ticks.push(performance.now()));
  return quantile(
    ticks.slice(1).map((time, i) => time - ticks[i]),
    0.5,
  );
}

/** The first step of training uploads the adapters, and the last run fetches them. Sampling's last run is a whole step. */
async function traffic(folder: string, job: Job) {
  const { bytes, kernels, onCpu } = await trafficOf(() => work(folder, job, { ...job, steps: 2 }));
  const run = job.kind === 'sampling' ? bytes.length - 1 : 1;
  return { bytes: bytes[run], kernels: kernels[run], onCpu };
}

function peerMs(python: string, job: Job): number {
  const script = fileURLToPath(new URL('peer.py', import.meta.url));
  const given = JSON.stringify({ ...job, config: ARCHITECTURES[job.model].config, vocabulary: VOCABULARY });
  return Number(execFileSync(python, [script, given], { encoding: 'utf8' }));
}

const { values: flags } = parseArgs({
  options: { python: { type: 'string' }, only: { type: 'string' }, untimed: { type: 'boolean' } },
});
console.log(`Adapter: ${(await usableAdapter()).name}`);
engine.provider = 'webgpu';
for (const job of JOBS.filter(({ model }) => model === (flags.only ?? model))) {
  const folder = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
  try {
    writeRandomCheckpoint(folder, ARCHITECTURES[job.model]);
    const { bytes, kernels, onCpu } = await traffic(folder, job);
    const line = {
      model: job.model,
      job: job.kind === 'sampling' ? 'sampling' : 'training',
      kernelsInStep: kernels,
      bytesInStep: bytes,
      percentOfParameters: Number(((100 * bytes) / parameterBytes(ARCHITECTURES[job.model])).toFixed(2)),
      floatsOnCpu: [...onCpu],
      stepMs: flags.untimed ? undefined : await stepMs(folder, job),
      pyTorchStepMs: flags.python && peerMs(flags.python, job),
    };
    console.log(JSON.stringify(line));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
