// Which adapter the WebGPU provider computes on. ONNX Runtime for Node.js does not say, so a process of its own opens
// the provider, and its logs are read. A driver that crashes takes only that process with it.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { InputError } from '../../base/errors.js';
import { Graph } from '../graph.js';
import { toOnnx } from '../onnx.js';
import { runtimePath } from '../runtime.js';

export interface Adapter {
  name: string;
  /** It computes on the CPU, or is not known to be a GPU. */
  software: boolean;
}

const SOFTWARE = /llvmpipe|lavapipe|swiftshader|basic render|\bwarp\b/i;
const TIMEOUT_MS = 60_000;

/** It belongs to the process, as do the variables that choose a Vulkan driver. */
const allowsSoftware = () => process.env.TENFOLD_SOFTWARE_GPU === '1';

const PROBE = `
  const ort = require(process.argv[1]);
  ort.env.logLevel = 'info';
  ort.InferenceSession.create(Buffer.from(process.argv[2], 'base64'), { executionProviders: ['webgpu'] })
    .then((session) => session.run({ x: new ort.Tensor(Float32Array.of(3), [1, 1]) }))
    .then(({ square }) => console.log(square.data[0]), (error) => console.log(error.message));`;

/** On Linux the Vulkan loader names the device that was opened. On Windows, ONNX Runtime lists the GPUs that it found. */
export function adapterIn(log: string, platform: NodeJS.Platform): Adapter {
  if (platform === 'darwin') return { name: cpus()[0].model, software: false };
  const pattern =
    platform === 'win32' ? /type:1, metadata: \[.*?Description=([^,\]]+)/g : /Using "([^"]+)" \w+ driver/g;
  const names = Array.from(log.replaceAll('\0', '').matchAll(pattern), ([, name]) => name);
  const name = platform === 'win32' ? names.filter((each) => !SOFTWARE.test(each)).join(' or ') : names.at(-1);
  return { name: name || 'an adapter that gives no name', software: !name || SOFTWARE.test(name) };
}

function probe(): Promise<{ answer: string; log: string }> {
  const g = new Graph();
  const x = g.input('x', 'float32', [1, 1]);
  const model = Buffer.from(toOnnx(g, { square: g.op('MatMul', [x, x]) }).model).toString('base64');
  const env = { ...process.env, ORT_DISABLE_TELEMETRY: '1', VK_LOADER_DEBUG: 'layer,driver' };
  const options = { env, timeout: TIMEOUT_MS, maxBuffer: 2 ** 26, windowsHide: true };
  return new Promise((resolve) => {
    execFile(process.execPath, ['--input-type=commonjs', '-e', PROBE, runtimePath(), model], options, (_, out, log) =>
      resolve({ answer: out.trim(), log }),
    );
  });
}

/** The adapter, if it can multiply and may serve. Otherwise it says what is lacking. */
export async function usableAdapter(): Promise<Adapter> {
  const { answer, log } = await probe();
  if (answer !== '9') {
    const cause = /adapter|vulkan/i.test(answer) ? 'no adapter was found' : answer || 'its driver gave no answer';
    const needs = process.platform === 'linux' ? ' with its Vulkan driver, and libvulkan' : ' with a current driver';
    throw new InputError(`--device webgpu cannot be used: ${cause}. It needs a GPU${needs}.`);
  }
  const adapter = adapterIn(log, process.platform);
  if (!adapter.software || allowsSoftware()) return adapter;
  throw new InputError(
    `--device webgpu found no GPU, only ${adapter.name}. Software is slower than --device cpu. ` +
      'Install the driver of your GPU, or set TENFOLD_SOFTWARE_GPU=1 to use this adapter all the same.',
  );
}

/** False where opening the provider is sure to find no adapter that may serve, which takes no time to tell. */
export const mayHaveGpu = () =>
  allowsSoftware() || process.platform !== 'linux' || ['/dev/dri', '/dev/nvidia0', '/dev/dxg'].some(existsSync);
