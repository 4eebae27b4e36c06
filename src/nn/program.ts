import { createRequire } from 'node:module';
import { setImmediate } from 'node:timers/promises';
import type * as Runtime from 'onnxruntime-node';
import { assertOnCuda } from './cuda.js';
import { engine } from './engine.js';
import type { Graph, Tensor } from './graph.js';
import { elementTypeOf, toOnnx } from './onnx.js';
import type { Floats, Value } from './values.js';

export type Feeds = Record<string, Value>;

/** A compiled graph. Its outputs are float32. */
export interface Program<Output extends string = string> {
  run(feeds: Feeds): Promise<Record<Output, Floats>>;
  /** Frees the native memory, which the garbage collector does not see. */
  release(): Promise<void>;
}

function loadRuntime(): typeof Runtime {
  // ONNX Runtime reports usage to its maker unless this is set before its library loads.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  return createRequire(import.meta.url)('onnxruntime-node') as typeof Runtime;
}

/** `fewRuns` skips packing the constant weights, which takes longer than it saves in a handful of runs. */
export async function compile<Output extends string>(
  graph: Graph,
  outputs: Record<Output, Tensor>,
  { fewRuns = false } = {},
): Promise<Program<Output>> {
  const ort = loadRuntime();
  for (const fill of graph.deferred.splice(0)) await fill();
  if (engine.provider === 'cuda') assertOnCuda(graph);
  const { model, files } = toOnnx(graph, outputs);
  const session = await ort.InferenceSession.create(model, {
    externalData: files,
    intraOpNumThreads: engine.threads,
    executionProviders: [engine.provider],
    logSeverityLevel: 3,
    // A plan of memory would be kept for every batch shape, and packed batches all differ.
    enableMemPattern: false,
    extra: {
      session: {
        disable_prepacking: fewRuns ? '1' : '0',
        // Idle threads that spin take the cores from the worker, the server and any second command.
        intra_op: { allow_spinning: '0' },
      },
    },
  });
  return {
    async run(feeds) {
      const inputs = session.inputNames.map((name) => {
        const value = feeds[name];
        if (!value) throw new Error(`No value was fed for the input ${name}.`);
        return [name, new ort.Tensor(elementTypeOf(value), value.data, value.shape)] as const;
      });
      const results = await session.run(Object.fromEntries(inputs));
      // A run blocks the thread, so let timers and messages through before the next.
      await setImmediate();
      const values = Object.entries(results).map(([name, { data, dims }]) => [name, { data, shape: dims }]);
      return Object.fromEntries(values) as Record<Output, Floats>;
    },
    release: () => session.release(),
  };
}

/** Compiles at the first run, and again at a run after its release. */
export function onDemand<Output extends string>(build: () => Promise<Program<Output>>): Program<Output> {
  let program: Promise<Program<Output>> | undefined;
  return {
    run: async (feeds) => (await (program ??= build())).run(feeds),
    async release() {
      const held = program;
      program = undefined;
      // A failure to compile has reached the caller of `run` already.
      await (await held?.catch(() => undefined))?.release();
    },
  };
}

/** Releases `resource` when `use` ends, however it ends. */
export async function releasing<R extends { release(): Promise<void> }, T>(
  resource: R,
  use: (resource: R) => Promise<T>,
): Promise<T> {
  try {
    return await use(resource);
  } finally {
    await resource.release();
  }
}
