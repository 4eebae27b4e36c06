import { InputError } from '../base/errors.js';
import { currentProvider } from './engine.js';
import { Graph } from './graph.js';
import { compile, releasing } from './program.js';
import { floats } from './values.js';

/** Multiplies two matrices on the engine's provider, or says what that lacks. */
export async function checkDevice(): Promise<void> {
  const g = new Graph();
  const x = g.input('x', 'float32', [2, 2]);
  try {
    const program = await compile(g, { square: g.op('MatMul', [x, x]) });
    await releasing(program, () => program.run({ x: floats([1, 2, 3, 4], [2, 2]) }));
  } catch (error) {
    const { message } = error as Error;
    const library = /([\w.+-]+): cannot open shared object/.exec(message)?.[1];
    const cause = library
      ? `${library} is missing`
      : message
          .replace(
            /.*Failed to load shared library.*/s,
            "ONNX Runtime's CUDA provider, or a library that it needs, is missing",
          )
          .trim();
    throw new InputError(
      `--device ${currentProvider()} cannot be used: ${cause}. It needs Linux on x64, an NVIDIA driver of release 580 or later, CUDA 13 and cuDNN 9, ` +
        'and Tenfold installed without ONNXRUNTIME_NODE_INSTALL=skip.',
    );
  }
}
