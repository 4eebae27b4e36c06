import type { Graph, GraphNode } from './graph.js';

/** The operators that Tenfold may use on CUDA. ONNX Runtime would run any that it lacks on the CPU, in silence. */
const ON_CUDA = new Set(
  `Abs Add Cast Clip Concat ConstantOfShape Div Erf Exp Expand Flatten Gather GatherElements GatherND Gelu Gemm Identity
  LayerNormalization Less Log LogSoftmax MatMul Max Mul Neg Pad Range ReduceL2 ReduceMax ReduceMean ReduceSum Reshape Scan
  ScatterElements Shape Sigmoid Sign SimplifiedLayerNormalization Slice Softmax Split Sqrt Squeeze Sub Tanh TopK Transpose
  Unsqueeze Where com.microsoft:FastGelu com.microsoft:FusedMatMul`.split(/\s+/),
);

function typesIn(nodes: GraphNode[]): string[] {
  return nodes.flatMap(({ type, attributes }) => [
    type,
    ...Object.values(attributes).flatMap((body) =>
      typeof body === 'object' && 'nodes' in body ? typesIn(body.nodes) : [],
    ),
  ]);
}

export function assertOnCuda({ nodes }: Graph): void {
  const missing = [...new Set(typesIn(nodes))].filter((type) => !ON_CUDA.has(type));
  if (missing.length > 0) throw new Error(`The CUDA provider has no ${missing.join(', ')}.`);
}
