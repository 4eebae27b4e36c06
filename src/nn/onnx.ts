import { create, toBinary, type MessageInitShape } from '@bufbuild/protobuf';
import {
  AttributeProto_AttributeType as Kind,
  ModelProtoSchema,
  TensorProto_DataLocation as DataLocation,
  TensorProto_DataType as DataType,
  type AttributeProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
} from 'onnx-buf';
import { Graph, type Attribute, type ElementType, type GraphNode, type Tensor } from './graph.js';
import { widened } from './stored-constant.js';
import { bytesOf, type Value } from './values.js';
import { contentOf, type StoredTensor } from './weight-file.js';

const DATA_TYPES = {
  float32: DataType.FLOAT,
  int8: DataType.INT8,
  uint8: DataType.UINT8,
  int32: DataType.INT32,
  int64: DataType.INT64,
};

const MOST_INLINE_BYTES = 2 ** 16;
/** A pointer to so few numbers would be no shorter. */
const MOST_COPIED = 16;

interface ExternalFile {
  path: string;
  data: Uint8Array;
}

/** The tensors that lie in files beside an ONNX file, by `contentOf` each. */
export type StoredTensors = Map<string, StoredTensor & { file: string }>;

export function elementTypeOf({ data }: Value): ElementType {
  if (data instanceof Float32Array) return 'float32';
  if (data instanceof Int8Array) return 'int8';
  if (data instanceof Uint8Array) return 'uint8';
  return data instanceof Int32Array ? 'int32' : 'int64';
}

function describe(name: string, type: ElementType, shape?: readonly (number | string)[]) {
  const dim = shape?.map((length) => ({
    value:
      typeof length === 'string'
        ? { case: 'dimParam' as const, value: length }
        : { case: 'dimValue' as const, value: BigInt(length) },
  }));
  const value = { elemType: DATA_TYPES[type], shape: dim && { dim } };
  return { name, type: { value: { case: 'tensorType' as const, value } } };
}

function encodeAttribute(name: string, value: Attribute): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === 'number') return { name, type: Kind.INT, i: BigInt(value) };
  if (typeof value === 'string') return { name, type: Kind.STRING, s: new TextEncoder().encode(value) };
  if (Array.isArray(value)) return { name, type: Kind.INTS, ints: value.map(BigInt) };
  if ('float' in value) return { name, type: Kind.FLOAT, f: value.float };
  const input = value.inputs.map((tensor) => describe(tensor.name, 'float32'));
  const output = value.outputs.map(({ name: own }) => describe(own, 'float32', [`${own} rows`, `${own} columns`]));
  // A provider can be told by name to leave these nodes to the CPU.
  const node = value.nodes.map((each) => ({ ...encodeNode(each), name: each.outputs[0].name }));
  return { name, type: Kind.GRAPH, g: { name, input, output, node } };
}

function encodeNode({ type, inputs, outputs, attributes }: GraphNode): MessageInitShape<typeof NodeProtoSchema> {
  const [opType, domain] = type.split(':').reverse();
  return {
    opType,
    domain,
    input: inputs.map(({ name }) => name),
    output: outputs.map(({ name }) => name),
    attribute: Object.entries(attributes).map(([name, value]) => encodeAttribute(name, value)),
  };
}

/** Given `files`, large constants go there and stay out of the protobuf, which would copy them several times. */
function encodeConstant(
  name: string,
  value: Value,
  files?: ExternalFile[],
): MessageInitShape<typeof TensorProtoSchema> {
  const tensor = { name, dims: value.shape.map(BigInt), dataType: DATA_TYPES[elementTypeOf(value)] };
  const data = bytesOf(value.data);
  if (!files || data.length <= MOST_INLINE_BYTES) return { ...tensor, rawData: data };
  const path = `weights-${files.length}`;
  files.push({ path, data });
  return { ...tensor, dataLocation: DataLocation.EXTERNAL, externalData: [{ key: 'location', value: path }] };
}

const STORED_TYPES = { F32: DataType.FLOAT, I8: DataType.INT8, U8: DataType.UINT8 };

/** A constant that points into a file, if one has it, with the nodes that widen it. */
function storedConstant(name: string, value: Value, stored: StoredTensors) {
  const found = value.data.length > MOST_COPIED ? stored.get(contentOf(value)) : undefined;
  if (!found) return { tensors: [encodeConstant(name, value)], nodes: [] };
  const g = new Graph(`${name}.`);
  const tensors: MessageInitShape<typeof TensorProtoSchema>[] = [];
  const whole = widened(g, found, ({ dtype, shape, offset, length }) => {
    const own = found.scales ? `${name}.part${tensors.length}` : name;
    const place = Object.entries({ location: found.file, offset, length });
    tensors.push({
      name: own,
      dims: shape.map(BigInt),
      dataType: STORED_TYPES[dtype],
      dataLocation: DataLocation.EXTERNAL,
      externalData: place.map(([key, each]) => ({ key, value: String(each) })),
    });
    return { graph: g, name: own };
  });
  if (found.scales) g.alias(name, whole);
  for (const constant of g.constants) tensors.push(encodeConstant(...constant));
  return { tensors, nodes: g.nodes.map(encodeNode) };
}

/** The nodes that lead to the `needed` names, to which it adds every name that they read. */
function prune(nodes: GraphNode[], needed: Set<string>): GraphNode[] {
  const kept: GraphNode[] = [];
  for (const node of nodes.toReversed()) {
    if (!node.outputs.some(({ name }) => needed.has(name))) continue;
    for (const { name } of node.inputs) needed.add(name);
    const attributes = { ...node.attributes };
    for (const [key, body] of Object.entries(attributes)) {
      if (typeof body !== 'object' || !('nodes' in body)) continue;
      for (const { name } of body.outputs) needed.add(name);
      attributes[key] = { ...body, nodes: prune(body.nodes, needed) };
    }
    kept.push({ ...node, attributes });
  }
  return kept.reverse();
}

/**
 * An ONNX model that computes `outputs`, and holds nothing that they do not need. With the `shapes` of its outputs it
 * is for other programs: it declares them, and holds only the constants that are not `stored`.
 */
export function toOnnx(
  graph: Graph,
  outputs: Record<string, Tensor>,
  shapes?: Record<string, (number | string)[]>,
  stored: StoredTensors = new Map(),
): { model: Uint8Array; files: ExternalFile[] } {
  const files: ExternalFile[] = [];
  const named = Object.entries(outputs).map(([name, tensor]) => ({
    type: 'Identity',
    inputs: [tensor],
    outputs: [{ graph, name }],
    attributes: {},
  }));
  const needed = new Set(Object.keys(outputs));
  const nodes = prune([...graph.nodes, ...named], needed);
  const isNeeded = ([name]: [string, unknown]) => needed.has(name);
  const constants = [...graph.constants]
    .filter(isNeeded)
    .map(([name, value]) =>
      shapes ? storedConstant(name, value, stored) : { tensors: [encodeConstant(name, value, files)], nodes: [] },
    );
  const model = create(ModelProtoSchema, {
    irVersion: 9n,
    opsetImport: [{ domain: '', version: 20n }, ...(shapes ? [] : [{ domain: 'com.microsoft', version: 1n }])],
    graph: {
      name: 'tenfold',
      node: [...constants.flatMap((constant) => constant.nodes), ...nodes.map(encodeNode)],
      input: [...graph.inputs].filter(isNeeded).map(([name, { type, shape }]) => describe(name, type, shape)),
      output: Object.keys(outputs).map((name) => (shapes ? describe(name, 'float32', shapes[name]) : { name })),
      initializer: constants.flatMap(({ tensors }) => tensors),
    },
  });
  return { model: toBinary(ModelProtoSchema, model), files };
}
