import { floats, indices, type Value } from './values.js';

export type ElementType = 'float32' | 'int8' | 'uint8' | 'int32' | 'int64';

/** A symbolic tensor: the name of a value that its graph will compute. */
export interface Tensor {
  readonly graph: Graph;
  readonly name: string;
}

/** The body of a `Scan`, made by `Graph.subgraph`. */
export interface Subgraph {
  inputs: Tensor[];
  nodes: GraphNode[];
  outputs: Tensor[];
}

/** A plain number is an integer attribute. */
export type Attribute = number | number[] | string | { float: number } | Subgraph;

export interface GraphNode {
  /** An ONNX operator. ONNX Runtime's own carry their domain, as in `com.microsoft:FusedMatMul`. */
  type: string;
  inputs: Tensor[];
  outputs: Tensor[];
  attributes: Record<string, Attribute>;
}

/** An input of an operation, and how the gradient of the operation's result flows back to it. */
export type Pullback = [input: Tensor | undefined, pull: (gradient: Tensor) => Tensor];

/**
 * An ONNX graph under construction, with reverse-mode differentiation. `op` adds a bare operator, through which no
 * gradient flows. The functions of `ops.ts` add operators together with their derivatives.
 */
export class Graph {
  readonly inputs = new Map<string, { type: ElementType; shape?: readonly (number | string)[] }>();
  readonly constants = new Map<string, Value>();
  /** Each fills in some of the constants. `compile` runs them. */
  readonly deferred: (() => Promise<void>)[] = [];
  nodes: GraphNode[] = [];
  private readonly parameters = new Map<string, Tensor>();
  /** The tensors that depend on a parameter. */
  private readonly varying = new Set<Tensor>();
  private readonly tape: { result: Tensor; pullbacks: Pullback[] }[] = [];
  private count = 0;

  /** The names that it makes up start with `prefix`. */
  constructor(private readonly prefix = '%') {}

  /** A value fed at each run. A string in `shape` is a length that varies. */
  input(name: string, type: ElementType, shape: readonly (number | string)[]): Tensor {
    if (this.inputs.has(name)) throw new Error(`The graph already has an input named ${name}.`);
    this.inputs.set(name, { type, shape });
    return { graph: this, name };
  }

  /** An input that `gradients` differentiates by. */
  parameter(name: string, shape: readonly number[]): Tensor {
    const tensor = this.input(name, 'float32', shape);
    this.parameters.set(name, tensor);
    this.varying.add(tensor);
    return tensor;
  }

  constant(value: Value): Tensor {
    const tensor = this.fresh();
    this.constants.set(tensor.name, value);
    return tensor;
  }

  /** Constants that are computed when the graph is compiled. */
  laterConstants(count: number, compute: () => Promise<Value[]>): Tensor[] {
    const tensors = Array.from({ length: count }, () => this.fresh());
    this.deferred.push(async () => (await compute()).forEach((value, i) => this.constants.set(tensors[i].name, value)));
    return tensors;
  }

  scalar(value: number): Tensor {
    return this.constant(floats([value], []));
  }

  ints(...values: number[]): Tensor {
    return this.constant(indices(values));
  }

  op(type: string, inputs: Tensor[], attributes: Record<string, Attribute> = {}): Tensor {
    return this.ops(type, inputs, 1, attributes)[0];
  }

  /** An operator with several outputs. */
  ops(type: string, inputs: Tensor[], count: number, attributes: Record<string, Attribute> = {}): Tensor[] {
    const outputs = Array.from({ length: count }, () => this.fresh());
    this.nodes.push({ type, inputs, outputs, attributes });
    return outputs;
  }

  /** Computes the value of a `name`, which is then no input, as a copy of `tensor`. */
  alias(name: string, tensor: Tensor): void {
    this.inputs.delete(name);
    this.nodes.push({ type: 'Identity', inputs: [tensor], outputs: [{ graph: this, name }], attributes: {} });
  }

  /** Puts the operators that `build` adds before all others. */
  prepend(build: () => void): void {
    const later = this.nodes.splice(0);
    build();
    this.nodes = this.nodes.concat(later);
  }

  /** Collects the bare operators that `build` adds. They may use any tensor made before. Inputs and outputs are float32 matrices. */
  subgraph(inputCount: number, build: (...inputs: Tensor[]) => Tensor[]): Subgraph {
    const outer = this.nodes;
    const nodes = (this.nodes = []);
    const inputs = Array.from({ length: inputCount }, () => this.fresh());
    const outputs = build(...inputs).map((output) => this.op('Identity', [output]));
    this.nodes = outer;
    return { inputs, nodes, outputs };
  }

  /** Declares the derivative of `result`. Only the pullbacks that lead to a parameter are ever built. */
  differentiable(result: Tensor, ...pullbacks: Pullback[]): Tensor {
    const needed = pullbacks.filter(([input]) => input && this.varying.has(input));
    if (needed.length > 0) {
      this.varying.add(result);
      this.tape.push({ result, pullbacks: needed });
    }
    return result;
  }

  /** Adds the backward pass of a scalar loss, and returns the gradient of each parameter by name. */
  gradients(loss: Tensor): Map<string, Tensor> {
    const gradientOf = new Map<Tensor | undefined, Tensor>([[loss, this.scalar(1)]]);
    for (const { result, pullbacks } of this.tape.toReversed()) {
      const gradient = gradientOf.get(result);
      if (!gradient) continue;
      for (const [input, pull] of pullbacks) {
        const earlier = gradientOf.get(input);
        const part = pull(gradient);
        gradientOf.set(input, earlier ? this.op('Add', [earlier, part]) : part);
      }
    }
    return new Map(
      Array.from(this.parameters, ([name, parameter]) => {
        const gradient = gradientOf.get(parameter);
        if (!gradient) throw new Error(`No gradient reaches the parameter ${name}.`);
        return [name, gradient];
      }),
    );
  }

  private fresh(): Tensor {
    return { graph: this, name: `${this.prefix}${this.count++}` };
  }
}

/** Lets several pullbacks of one operation share work, which is added to the graph when the first of them needs it. */
export function shared<T>(build: (gradient: Tensor) => T): (gradient: Tensor) => T {
  let result: T | undefined;
  return (gradient) => (result ??= build(gradient));
}
