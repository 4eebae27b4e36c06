import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

// A test's own process.env is a copy that native code never sees.
process.env.ORT_DISABLE_TELEMETRY = '1';
// Files run side by side, each on a core.
process.env.TENFOLD_THREADS = '1';

const SHARED = [
  'ArrayBuffer',
  'Float32Array',
  'Float64Array',
  'Int32Array',
  'Int8Array',
  'Uint8Array',
  'BigInt64Array',
];

/** Gives tests the outer realm's typed arrays, which ONNX Runtime both returns and checks for. */
export default class extends TestEnvironment {
  constructor(config, context) {
    super(config, context);
    for (const name of SHARED) this.global[name] = globalThis[name];
    // In the sandbox a global is many times slower to read than a constant, and numeric loops read these.
    runInContext(`const { Math, Number, ${SHARED.join()} } = globalThis;`, this.getVmContext());
  }
}
