// ONNX Runtime runs any operator that its WebGPU provider lacks on the CPU, in silence. So those are written in terms of
// others, or refused.
import type { Graph, GraphNode, Subgraph, Tensor } from '../graph.js';

/** `ConstantOfShape` and the like are in `LOWERED`. The CPU still does the integer arithmetic on shapes and indices. */
const ON_WEBGPU = new Set(
  `Abs Add Cast Clip Concat Div Equal Erf Exp Expand Flatten Gather GatherElements GatherND Gelu Gemm Greater Identity
  LayerNormalization Less Log MatMul Max Min Mul Neg Pad Pow Range Reciprocal ReduceL2 ReduceLogSumExp ReduceMax
  ReduceMean ReduceMin ReduceSum ReduceSumSquare Relu Reshape ScatterElements Shape Sigmoid SimplifiedLayerNormalization
  Slice Softmax Split Sqrt Squeeze Sub Tanh Tile TopK Transpose Unsqueeze Where com.microsoft:FastGelu`.split(/\s+/),
);

const floatOf = (attribute: unknown) => (attribute as { float: number } | undefined)?.float;

/** Each gives the outputs of a node. */
const LOWERED: Record<string, ((g: Graph, node: GraphNode) => Tensor[]) | undefined> = {
  /** Only attention uses it, on four axes. */
  'com.microsoft:FusedMatMul'(g, { inputs: [a, b], attributes: { transA, transB, alpha } }) {
    const swapped = (t: Tensor) => g.op('Transpose', [t], { perm: [0, 1, 3, 2] });
    const product = g.op('MatMul', [transA ? swapped(a) : a, transB ? swapped(b) : b]);
    return [alpha ? g.op('Mul', [product, g.scalar(floatOf(alpha)!)]) : product];
  },
  LogSoftmax(g, { inputs: [x], attributes: { axis = -1 } }) {
    const axes = g.ints(axis as number);
    const shifted = g.op('Sub', [x, g.op('ReduceMax', [x, axes])]);
    return [g.op('Sub', [shifted, g.op('Log', [g.op('ReduceSum', [g.op('Exp', [shifted]), axes])])])];
  },
  Sign(g, { inputs: [x] }) {
    const is = (comparison: string) => g.op('Where', [g.op(comparison, [x, g.scalar(0)]), g.scalar(1), g.scalar(0)]);
    return [g.op('Sub', [is('Greater'), is('Less')])];
  },
  ConstantOfShape: (g, { inputs: [shape] }) => [g.op('Expand', [g.scalar(0), shape])],
  /** The provider's second output is the mean, where it should be the inverse of the root mean square. */
  SimplifiedLayerNormalization(g, { inputs, attributes }) {
    const meanSquare = g.op('ReduceMean', [g.op('Mul', [inputs[0], inputs[0]]), g.ints(-1)]);
    const root = g.op('Sqrt', [g.op('Add', [meanSquare, g.scalar(floatOf(attributes.epsilon)!)])]);
    return [g.op('SimplifiedLayerNormalization', inputs, attributes), g.op('Div', [g.scalar(1), root])];
  },
};

/**
 * Rewrites a graph in place for the provider. Returns the names of the nodes that stay on the CPU: the bodies of loops,
 * since the provider has no `Scan` and each of their small steps would wait for a copy both ways.
 */
export function forWebGpu(g: Graph): string[] {
  const onCpu: string[] = [];
  const missing = new Set<string>();
  for (const node of g.nodes.splice(0)) {
    const lower = LOWERED[node.type];
    if (lower) {
      const results = lower(g, node);
      node.outputs.forEach((output, i) => g.alias(output.name, results[i]));
      continue;
    }
    g.nodes.push(node);
    if (node.type === 'Scan')
      onCpu.push(...(node.attributes.body as Subgraph).nodes.map(({ outputs }) => outputs[0].name));
    else if (!ON_WEBGPU.has(node.type)) missing.add(node.type);
  }
  if (missing.size > 0) throw new Error(`The WebGPU provider has no ${[...missing].join(', ')}.`);
  return onCpu;
}
