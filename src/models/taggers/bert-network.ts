import type { Bert } from '../../nn/architectures/bert.js';
import { adapted } from '../../nn/building.js';
import { gather } from '../../nn/ops.js';
import { indices } from '../../nn/values.js';
import type { Precision } from '../../spec/engine.js';
import type { Network } from './network.js';
import { wordPieces } from './word-pieces.js';

/** Attention over a packed batch grows with the square of its length, and tags rarely depend on more. */
const WINDOW = 192;

/** `bert-crf`: a word's state is the encoder's at its first piece. LoRA adapters train on every linear layer. */
export function bertNetwork(bert: Bert, precision: Precision = 'float32'): Network {
  const piecesOf = wordPieces(bert);
  return {
    width: bert.width,
    lengthOf: (word) => piecesOf(word).length,
    window: Math.min(WINDOW, bert.maxTokens - bert.tokenizer.marks.length),
    recipe: { batchLength: 160, epochs: 5, leastSteps: 200, mostSteps: 2000, rate: 1e-3, headRate: 1e-2, dropout: 0.2 },
    build(building) {
      const [{ graph }, layers] = [building, adapted(building, bert.weights, precision)];
      return gather(bert.forward(graph, layers), graph.input('firstPieces', 'int64', ['words']));
    },
    feeds(sentences) {
      const firstPieces: number[] = [];
      let next = 0;
      const sequences = sentences.map((words) => {
        const pieces = words.map(piecesOf);
        next++; // the start mark
        for (const { length } of pieces) firstPieces.push((next += length) - length);
        next++; // the end mark
        return bert.marked(pieces.flat());
      });
      return { ...bert.feeds(sequences), firstPieces: indices(firstPieces) };
    },
  };
}
