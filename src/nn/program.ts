import { setImmediate } from 'node:timers/promises';
import type * as Runtime from 'onnxruntime-common';
import { currentProvider, engine } from './engine.js';
import type { Graph, Tensor } from './graph.js';
import { elementTypeOf, toOnnx } from './onnx.js';
import { PROVIDERS } from './providers.js';
import { loadRuntime } from './runtime.js';
import type { Floats, Value } from './values.js';

export type Feeds = Record<string, Value>;

/** A compiled graph. Its outputs are float32. */
export interface Program<Output extends string = string> {
  run(feeds: Feeds): Promise<Record<Output, Floats>>;
  /** Frees the native memory, which the garbage collector does not see. */
  release(): Promise<void>;
}

/** A result that is only fed to later runs. It stays on the device if the provider allows, and needs `free`. */
export type Held = Floats | { shape: readonly number[]; onDevice: Runtime.Tensor };
export type HeldFeeds = Record<string, Value | Held>;

export interface HoldingProgram<Output extends string = string> {
  run(feeds: HeldFeeds): Promise<{ fetched: Record<Output, Floats>; held: Held[] }>;
  release(): Promise<void>;
}

/** Whether held results stay on the device. */
export const holdsOnDevice = () => PROVIDERS[currentProvider()].holds;

export function free(values: readonly Held[]): void {
  for (const value of values) if ('onDevice' in value) value.onDevice.dispose();
}

interface CompileOptions {
  /** Skips packing the constant weights, which takes longer than it saves in a handful of runs. */
  fewRuns?: boolean;
  /**
   * Hides the inputs' shapes. The runtime then does not search for buffers to reuse, which takes time with the square of
   * the operators: a second for an encoder's backward pass.
   */
  shapeless?: boolean;
}

/** As `compile`, with more results that are `held`. */
export async function compileHolding<Output extends string>(
  graph: Graph,
  outputs: Record<Output, Tensor>,
  held: readonly Tensor[],
  { fewRuns, shapeless }: CompileOptions = {},
): Promise<HoldingProgram<Output>> {
  const ort = loadRuntime();
  for (const fill of graph.deferred.splice(0)) await fill();
  const { prepare, holds } = PROVIDERS[currentProvider()];
  const provider = prepare(graph);
  if (shapeless) for (const [name, { type }] of graph.inputs) graph.inputs.set(name, { type });
  const heldNames = held.map((_, i) => `#held${i}`);
  const byName = <T>(value: (i: number) => T) => Object.fromEntries(heldNames.map((name, i) => [name, value(i)]));
  const { model, files } = toOnnx(graph, { ...outputs, ...byName((i) => held[i]) });
  const fetchedNames = Object.keys(outputs);
  const session = await ort.InferenceSession.create(model, {
    externalData: files,
    intraOpNumThreads: engine.threads,
    executionProviders: [provider],
    ...(holds && held.length > 0 && { preferredOutputLocation: byName(() => 'gpu-buffer' as const) }),
    logSeverityLevel: 3,
    // A plan of memory would be kept for every batch shape, and packed batches all differ.
    enableMemPattern: false,
    extra: {
      session: {
        disable_prepacking: fewRuns ? '1' : '0',
        // Threads spin between operators. After a run, that would take the cores from the worker and the server.
        force_spinning_stop: '1',
      },
    },
  });
  return programOf(session, fetchedNames, heldNames);
}

/** Apart from `compileHolding`, so that it keeps neither the graph nor its weights alive. */
function programOf(session: Runtime.InferenceSession, fetchedNames: string[], heldNames: string[]): HoldingProgram {
  const ort = loadRuntime();
  const tensorOf = (value: Value | Held) =>
    'onDevice' in value ? value.onDevice : new ort.Tensor(elementTypeOf(value), value.data, value.shape);
  const valueOf = (tensor: Runtime.Tensor): Held =>
    tensor.location === 'cpu'
      ? { data: tensor.data as Float32Array, shape: tensor.dims }
      : { onDevice: tensor, shape: tensor.dims };
  return {
    async run(feeds) {
      const inputs = session.inputNames.map((name) => {
        const value = feeds[name];
        if (!value) throw new Error(`No value was fed for the input ${name}.`);
        return [name, tensorOf(value)] as const;
      });
      const results = await session.run(Object.fromEntries(inputs));
      // A run blocks the thread, so let timers and messages through before the next.
      await setImmediate();
      return {
        fetched: Object.fromEntries(fetchedNames.map((name) => [name, valueOf(results[name]) as Floats])),
        held: heldNames.map((name) => valueOf(results[name])),
      };
    },
    release: () => session.release(),
  };
}

export async function compile<Output extends string>(
  graph: Graph,
  outputs: Record<Output, Tensor>,
  options?: CompileOptions,
): Promise<Program<Output>> {
  const program = await compileHolding(graph, outputs, [], options);
  return { run: async (feeds) => (await program.run(feeds)).fetched, release: () => program.release() };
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
