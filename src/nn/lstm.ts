import { shared, type Tensor } from './graph.js';

/**
 * One direction of an LSTM (Hochreiter & Schmidhuber 1997). `inputs [time, rows, 4 × width]` is the input's share of
 * the input, forget, output and candidate gates, and `recurrent` is `[width, 4 × width]`. The result is
 * `[time, rows, width]`. Padding goes at the end, where it changes nothing before it.
 */
export function lstm(inputs: Tensor, recurrent: Tensor, width: number): Tensor {
  const g = inputs.graph;
  const times = (...factors: Tensor[]) => factors.reduce((a, b) => g.op('Mul', [a, b]));
  const oneMinus = (t: Tensor) => g.op('Sub', [g.scalar(1), t]);
  const rows = g.op('Shape', [inputs], { start: 1, end: 2 });
  const zero = g.op('ConstantOfShape', [g.op('Concat', [rows, g.ints(width)], { axis: 0 })]);

  const forward = g.subgraph(3, (hiddenBefore, cellBefore, input) => {
    const gates = g.ops('Split', [g.op('Gemm', [hiddenBefore, recurrent, input])], 4, { axis: 1, num_outputs: 4 });
    const [admit, keep, show, candidate] = gates.map((gate, i) => g.op(i < 3 ? 'Sigmoid' : 'Tanh', [gate]));
    const cell = g.op('Add', [times(keep, cellBefore), times(admit, candidate)]);
    const squashed = g.op('Tanh', [cell]);
    const hidden = times(show, squashed);
    return [hidden, cell, hidden, hiddenBefore, cellBefore, admit, keep, show, candidate, squashed];
  });
  const [, , hidden, hiddenBefore, cellBefore, admit, keep, show, candidate, squashed] = g.ops(
    'Scan',
    [zero, zero, inputs],
    10,
    { body: forward, num_scan_inputs: 1 },
  );

  // Backpropagation through time. The slopes that need no later step are computed for all steps at once.
  const dGates = shared((d) => {
    const hiddenByCell = times(show, oneMinus(times(squashed, squashed)));
    const slopes = [
      times(candidate, admit, oneMinus(admit)),
      times(cellBefore, keep, oneMinus(keep)),
      times(hidden, oneMinus(show)),
      times(admit, oneMinus(times(candidate, candidate))),
    ];
    const body = g.subgraph(6, (dHiddenLater, dCellLater, dOutput, byCell, slope, kept) => {
      const dHidden = g.op('Add', [dOutput, dHiddenLater]);
      const dCell = g.op('Add', [times(dHidden, byCell), dCellLater]);
      const dGate = times(g.op('Concat', [dCell, dCell, dHidden, dCell], { axis: 1 }), slope);
      return [g.op('Gemm', [dGate, recurrent], { transB: 1 }), times(dCell, kept), dGate];
    });
    const scanned = [d, hiddenByCell, g.op('Concat', slopes, { axis: 2 }), keep];
    const backwards = { body, num_scan_inputs: 4, scan_input_directions: [1, 1, 1, 1], scan_output_directions: [1] };
    return g.ops('Scan', [zero, zero, ...scanned], 3, backwards)[2];
  });
  const flat = (t: Tensor) => g.op('Flatten', [t], { axis: 2 });
  return g.differentiable(
    hidden,
    [inputs, dGates],
    [recurrent, (d) => g.op('Gemm', [flat(hiddenBefore), flat(dGates(d))], { transA: 1 })],
  );
}
