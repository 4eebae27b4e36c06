import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { sum } from '../../src/base/collections.js';
import { Graph } from '../../src/nn/graph.js';
import { compile, releasing } from '../../src/nn/program.js';
import { filled } from '../../src/nn/values.js';

export interface Line {
  job: string;
  seconds: number;
  /** In the products with pretrained weights. */
  operations?: number;
  peer: number;
  note?: string;
}

export function totalOf(job: string, lines: Line[]): Line {
  const total = (field: 'seconds' | 'operations' | 'peer') => sum(lines.map((line) => line[field]!));
  return { job, seconds: total('seconds'), operations: total('operations'), peer: total('peer') };
}

export async function inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const scratch = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
  return work(scratch).finally(() => rmSync(scratch, { recursive: true }));
}

export async function timed<T>(work: () => Promise<T>): Promise<[seconds: number, result: T]> {
  const start = performance.now();
  const result = await work();
  return [(performance.now() - start) / 1000, result];
}

/** Runs a script of bench/peers on a job, and returns the JSON of its last line. */
export function runPeer<Result = { seconds: number }>(python: string, name: string, job: object): Result {
  const scratch = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
  try {
    writeFileSync(join(scratch, 'job.json'), JSON.stringify(job));
    const script = fileURLToPath(new URL(`../peers/${name}.py`, import.meta.url));
    const output = execFileSync(python, [script, join(scratch, 'job.json')], {
      encoding: 'utf8',
      stdio: 'pipe',
    });
    return JSON.parse(output.trim().split('\n').at(-1)!) as Result;
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** Operations a second in ONNX Runtime's bare product of 320 × 768 by 768 × 3072, over two seconds. */
export async function bareRate(precision: 'float32' | 'int8'): Promise<number> {
  const g = new Graph();
  const rows = 320;
  const shape = [768, 3072];
  const x = g.input('x', precision === 'int8' ? 'uint8' : 'float32', [rows, shape[0]]);
  const states = filled([rows, shape[0]], () => 1);
  const weight = filled(shape, () => 1);
  const y =
    precision === 'int8'
      ? g.op('MatMulInteger', [x, g.constant({ data: Int8Array.from(weight.data), shape })])
      : g.op('MatMul', [x, g.constant(weight)]);
  const feeds = { x: precision === 'int8' ? { ...states, data: Uint8Array.from(states.data) } : states };
  return releasing(await compile(g, { y: g.op('Slice', [y, g.ints(0), g.ints(1)]) }), async (program) => {
    let runs = 0;
    for (const end = performance.now() + 2_000; performance.now() < end; runs++) await program.run(feeds);
    return (runs * 2 * rows * shape[0] * shape[1]) / 2;
  });
}

/** To pass one token through a transformer's blocks once. */
export const operationsOf = (depth: number, width: number) => 2 * 12 * depth * width ** 2;
