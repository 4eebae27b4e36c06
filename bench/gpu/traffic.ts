// Where ONNX Runtime ran each node, and what crossed between host and device, by its own profile.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { InferenceSession, Tensor } from 'onnxruntime-node';
import { sum } from '../../src/base/collections.js';
import { loadRuntime } from '../../src/nn/runtime.js';

export interface Traffic {
  /** For each run, in order of time: its inputs and outputs on the host, and the copies within its graph. */
  bytes: number[];
  /** For each run, the operators that computed on the device. One may take several dispatches. */
  kernels: number[];
  /** The operators that computed floats on the CPU, and those that ran on the device. */
  onCpu: Set<string>;
  onDevice: Set<string>;
}

interface Event {
  name: string;
  args: { op_name?: string; provider?: string; output_size?: string; output_type_shape?: object[] };
}

/** They give a tensor another shape, and compute nothing. */
const VIEWS = ['Reshape', 'Squeeze', 'Unsqueeze', 'Flatten', 'Identity', 'Shape'];

const hostBytes = (values: object) =>
  sum(Object.values(values).map((t: Tensor) => (t.location === 'cpu' ? (t.data as Uint8Array).byteLength : 0)));

/** Watches the sessions that `work` creates and releases. */
export async function trafficOf(work: () => Promise<unknown>): Promise<Traffic> {
  const { InferenceSession: sessions } = loadRuntime();
  const create = sessions.create.bind(sessions);
  const traffic: Traffic = { bytes: [], kernels: [], onCpu: new Set(), onDevice: new Set() };

  function count(events: Event[], runs: number[]): void {
    let run = 0;
    for (const { name, args } of events) {
      if (name === 'model_run') run++;
      if (!name.endsWith('_kernel_time')) continue;
      if (args.op_name!.startsWith('Memcpy')) traffic.bytes[runs[run]] += Number(args.output_size);
      else if (args.provider !== 'CPUExecutionProvider') {
        traffic.onDevice.add(args.op_name!);
        if (!VIEWS.includes(args.op_name!)) traffic.kernels[runs[run]] = (traffic.kernels[runs[run]] ?? 0) + 1;
      } else if (args.output_type_shape?.some((type) => 'float' in type)) traffic.onCpu.add(args.op_name!);
    }
  }

  async function watched(model: Uint8Array, options: InferenceSession.SessionOptions) {
    const folder = mkdtempSync(join(tmpdir(), 'tenfold-profile-'));
    const session = await create(model, { ...options, enableProfiling: true, profileFilePrefix: join(folder, 'run') });
    const runs: number[] = [];
    return {
      inputNames: session.inputNames,
      async run(feeds: InferenceSession.FeedsType) {
        const results = await session.run(feeds);
        runs.push(traffic.bytes.push(hostBytes(feeds) + hostBytes(results)) - 1);
        return results;
      },
      async release() {
        session.endProfiling();
        count(JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]), 'utf8')) as Event[], runs);
        rmSync(folder, { recursive: true });
        await session.release();
      },
    };
  }

  Object.assign(sessions, { create: watched });
  try {
    await work();
    return traffic;
  } finally {
    Object.assign(sessions, { create });
  }
}
