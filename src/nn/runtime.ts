import { createRequire } from 'node:module';
import type * as Runtime from 'onnxruntime-node';

const require = createRequire(import.meta.url);

export const runtimePath = () => require.resolve('onnxruntime-node');

export function loadRuntime(): typeof Runtime {
  // ONNX Runtime reports usage to its maker unless this is set before its library loads.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  return require('onnxruntime-node') as typeof Runtime;
}
