// Runs an export's ONNX files: on the WebAssembly runtime that it holds, or faster on onnxruntime-node if that is installed.
import type * as Runtime from 'onnxruntime-node';
import type { Floats, Value } from '../../nn/values.js';
import type { ExportFolder } from './folder.js';
import { WASM_FILE } from './names.js';

type Library = Pick<typeof Runtime, 'InferenceSession' | 'Tensor'>;

export interface Session {
  run: (feeds: Record<string, Value>) => Promise<Record<string, Floats>>;
  release(): Promise<void>;
}

/** It is a variable so that a bundler for the browser leaves it alone. */
const NATIVE = 'onnxruntime-node';

async function nativeRuntime(): Promise<Library | undefined> {
  // ONNX Runtime reports usage to its maker unless this is set before its library loads.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  try {
    return (await import(/* @vite-ignore */ /* webpackIgnore: true */ NATIVE)) as Library;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_MODULE_NOT_FOUND') return undefined;
    throw error;
  }
}

async function webRuntime(folder: ExportFolder): Promise<Library> {
  const runtime = await import('onnxruntime-web/wasm');
  const { wasm } = runtime.env;
  if (wasm.wasmBinary) return runtime;
  const packed = new Blob([await folder.read(WASM_FILE)]).stream();
  wasm.wasmBinary = await new Response(packed.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
  // More threads would need a page with special headers, and a script that can be found by its address.
  wasm.numThreads = 1;
  return runtime;
}

async function open(folder: ExportFolder, name: string, weights: string[]) {
  const native = folder.pathOf && (await nativeRuntime());
  if (native) {
    for (const file of weights) await folder.pathOf!(file);
    return { runtime: native, session: await native.InferenceSession.create(await folder.pathOf!(name)) };
  }
  const files = weights.map(async (path) => ({ path, data: await folder.read(path) }));
  const [runtime, model, ...externalData] = await Promise.all([webRuntime(folder), folder.read(name), ...files]);
  return { runtime, session: await runtime.InferenceSession.create(model, { externalData }) };
}

/** `weights` are the files that the ONNX file points into. */
export async function openSession(folder: ExportFolder, name: string, weights: string[]): Promise<Session> {
  const { runtime, session } = await open(folder, name, weights);
  return {
    async run(feeds) {
      const inputs = session.inputNames.map(
        (input) => [input, new runtime.Tensor(feeds[input].data, feeds[input].shape)] as const,
      );
      const outputs = Object.entries(await session.run(Object.fromEntries(inputs)));
      return Object.fromEntries(
        outputs.map(([output, { data, dims }]) => [output, { data: data as Float32Array, shape: dims }]),
      );
    },
    release: () => session.release(),
  };
}
