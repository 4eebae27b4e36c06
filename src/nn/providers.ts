import type { InferenceSession } from 'onnxruntime-node';
import type { Device } from '../base/device.js';
import { assertOnCuda } from './cuda.js';
import type { Graph } from './graph.js';
import { forWebGpu } from './webgpu/operators.js';

interface Provider {
  /** Fits a graph to the provider, or refuses it, and gives the provider's options. */
  prepare: (graph: Graph) => InferenceSession.ExecutionProviderConfig;
  /** Whether ONNX Runtime for Node.js can leave a result on the device. */
  holds: boolean;
}

export const PROVIDERS: Record<Device, Provider> = {
  cpu: { prepare: () => 'cpu', holds: false },
  cuda: {
    prepare(graph) {
      assertOnCuda(graph);
      // Products would have 10 bits of precision. The provider's own `use_tf32` cannot be set from Node.js.
      process.env.NVIDIA_TF32_OVERRIDE = '0';
      return 'cuda';
    },
    holds: false,
  },
  webgpu: {
    prepare(graph) {
      const forceCpuNodeNames = forWebGpu(graph);
      return { name: 'webgpu', ...(forceCpuNodeNames.length > 0 && { forceCpuNodeNames }) };
    },
    holds: true,
  },
};
