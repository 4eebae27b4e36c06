// A conditional variational autoencoder over words (Bowman et al. 2016; Sohn et al. 2015), trained from scratch on the
// user's rows. An LSTM encodes a row as a Gaussian code, and another writes it from that code and its label.
import { clamp, groupBy, range } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import { learned, type Building } from '../../nn/building.js';
import { Graph, type Tensor } from '../../nn/graph.js';
import { lstm } from '../../nn/lstm.js';
import { add, crossEntropy, exp, gather, linear, multiply, reshape, total } from '../../nn/ops.js';
import { batchesOf } from '../../nn/packing.js';
import { compile, releasing } from '../../nn/program.js';
import { drawNucleus } from '../../nn/sampling/sampler.js';
import { train } from '../../nn/train.js';
import { filled, floats, indices, rowOf, type Tensors } from '../../nn/values.js';
import type { Candidate } from '../writers/generate.js';
import { TRIES, type EditInput } from '../writers/masked-edits.js';

const EMBEDDING = 48;
const HIDDEN = 96;
const CODE = 16;
const MOST_WORDS = 5_000;
/** A longer row is learnt in parts. */
const LONGEST = 40;
const BATCH_ROWS = 16;
const STEPS = { epochs: 50, least: 200, most: 2000 };
/** The share of the decoder's inputs that are hidden, so that it needs the code. */
const WORD_DROPOUT = 0.25;
/** The first tokens of the vocabulary. `EDGE` starts and ends a row. */
const EDGE = 0;
const UNKNOWN = 1;

interface Sizes {
  words: number;
  labels: number;
}

function network(building: Building, sizes: Sizes) {
  const g = building.graph;
  const matrix = (name: string, rows: number, columns: number, sd = rows ** -0.5) =>
    learned(building, name, (random) => filled([rows, columns], () => sd * random.normal()));
  const ints = (name: string, length: string) => g.input(name, 'int64', [length]);
  const embeddings = matrix('words', sizes.words, EMBEDDING, 1);
  const labelOf = ints('labelOf', 'rows');
  const rowOfCell = ints('rowOf', 'cells');
  const grid = g.input('grid', 'int64', [3]);
  /** The states at the cells named by `NAME.at`, of a `[time, rows]` grid of `NAME.words`. */
  const read = (name: string, code?: Tensor) => {
    const label = gather(matrix(`${name}.labels`, sizes.labels, 4 * HIDDEN, 0.3), labelOf);
    const constant = code ? add(label, linear(code, matrix(`${name}.code`, CODE, 4 * HIDDEN))) : label;
    const words = linear(
      gather(embeddings, ints(`${name}.words`, 'cells')),
      matrix(`${name}.input`, EMBEDDING, 4 * HIDDEN),
    );
    const gates = reshape(add(words, gather(constant, rowOfCell)), grid);
    const states = lstm(gates, matrix(`${name}.recurrent`, HIDDEN, 4 * HIDDEN), HIDDEN);
    return gather(reshape(states, g.ints(-1, HIDDEN)), ints(`${name}.at`, `${name}.picked`));
  };
  return {
    noise: g.input('noise', 'float32', ['rows', CODE]),
    encode() {
      const last = read('encoder');
      return ['mean', 'logSd'].map((name) => linear(last, matrix(name, HIDDEN, CODE)));
    },
    decode: (code: Tensor) => linear(read('decoder', code), matrix('output', HIDDEN, sizes.words)),
  };
}

/** Lays rows of tokens out as `[time, rows]`. */
function gridOf(rows: number[][], labels: number[]) {
  const time = Math.max(...rows.map(({ length }) => length));
  const cells = <T>(value: (row: number, at: number) => T) =>
    range(time).flatMap((at) => rows.map((_, row) => value(row, at)));
  return {
    words: cells((row, at) => rows[row][at] ?? EDGE),
    last: indices(rows.map(({ length }, row) => (length - 1) * rows.length + row)),
    feeds: {
      labelOf: indices(labels),
      rowOf: indices(cells((row) => row)),
      grid: indices([time, rows.length, 4 * HIDDEN]),
    },
  };
}

async function fit(
  lines: { label: number; tokens: number[] }[],
  sizes: Sizes,
  seed: number,
  job: Job,
): Promise<Tensors> {
  const building = { graph: new Graph(), parameters: new Map() as Tensors, random: new Random(seed, 'cvae') };
  const { graph: g, parameters } = building;
  const net = network(building, sizes);
  const [mean, logSd] = net.encode();
  const sd = exp(logSd);
  const logits = net.decode(add(mean, multiply(sd, net.noise)));
  const targets = g.input('targets', 'int64', ['scored', 1]);
  const weights = g.input('weights', 'float32', ['scored', 1]);
  // Twice the divergence from the standard normal, but for a constant.
  const divergence = total(add(add(multiply(mean, mean), multiply(sd, sd)), multiply(logSd, g.scalar(-2))));
  const loss = add(
    crossEntropy(logits, targets, weights),
    multiply(divergence, g.input('divergenceWeight', 'float32', [])),
  );

  const steps = clamp(Math.ceil((STEPS.epochs * lines.length) / BATCH_ROWS), STEPS.least, STEPS.most);
  const batch = (step: number) => {
    const random = new Random(seed, 'cvae step', step);
    const drawn = range(BATCH_ROWS).map(() => random.pick(lines));
    const { words, last, feeds } = gridOf(
      drawn.map(({ tokens }) => [EDGE, ...tokens]),
      drawn.map(({ label }) => label),
    );
    const answers = drawn.flatMap(({ tokens }, row) =>
      [...tokens, EDGE].map((token, at) => ({ token, cell: at * BATCH_ROWS + row })),
    );
    const shape = [answers.length, 1];
    return {
      ...feeds,
      'encoder.words': indices(words),
      'encoder.at': last,
      'decoder.words': indices(words.map((word) => (word !== EDGE && random.float() < WORD_DROPOUT ? UNKNOWN : word))),
      'decoder.at': indices(answers.map(({ cell }) => cell)),
      noise: filled([BATCH_ROWS, CODE], () => random.normal()),
      targets: indices(
        answers.map(({ token }) => token),
        shape,
      ),
      weights: filled(shape, () => 1 / BATCH_ROWS),
      // It rises over the first half, or the decoder would learn to ignore the code.
      divergenceWeight: floats([Math.min(1, (2 * step) / steps) / (2 * BATCH_ROWS)], []),
    };
  };
  await train({ loss, parameters, steps, batch, rate: () => 1e-2, warmUp: 0.05, clipNorm: 5 }, job);
  return parameters;
}

export async function cvae({ rows, wanted, seed }: EditInput, job: Job): Promise<Candidate[]> {
  const labels = [...wanted.keys()];
  const split = rows.map(({ text }) => text.trim().split(/\s+/));
  const byCount = [...groupBy(split.flat(), (word) => word)].sort((a, b) => b[1].length - a[1].length);
  const vocabulary = ['', '', ...byCount.slice(0, MOST_WORDS).map(([word]) => word)];
  const tokenOf = new Map(vocabulary.map((word, token) => [word, token]));
  const lines = rows.flatMap(({ label }, i) =>
    batchesOf(split[i], () => 1, LONGEST).map((words) => ({
      label: labels.indexOf(label),
      tokens: words.map((word) => tokenOf.get(word) ?? UNKNOWN),
    })),
  );
  const sizes = { words: vocabulary.length, labels: labels.length };
  const graph = new Graph();
  const parameters = await fit(lines, sizes, seed, job);
  const net = network({ graph, parameters }, sizes);
  const [top, columns] = graph.ops('TopK', [net.decode(net.noise), graph.ints(Math.min(40, sizes.words))], 2);

  const random = new Random(seed, 'cvae samples');
  // It often repeats a row that it has learnt, so it needs more tries than the others.
  const drafts = labels.flatMap((name, label) =>
    range(TRIES ** 2 * wanted.get(name)!).map(() => ({
      label,
      code: range(CODE).map(() => random.normal()),
      tokens: [EDGE],
    })),
  );
  const isOpen = ({ tokens }: (typeof drafts)[number]) => tokens.length === 1 || tokens.at(-1) !== EDGE;
  await releasing(await compile(graph, { top, columns: graph.op('Cast', [columns], { to: 1 }) }), async (program) => {
    for (let open of batchesOf(drafts, () => 1, 256)) {
      for (let length = 0; length <= LONGEST && open.length > 0; length++, open = open.filter(isOpen)) {
        const { words, last, feeds } = gridOf(
          open.map(({ tokens }) => tokens),
          open.map(({ label }) => label),
        );
        const noise = floats(
          open.flatMap(({ code }) => code),
          [open.length, CODE],
        );
        const results = await program.run({ ...feeds, 'decoder.words': indices(words), 'decoder.at': last, noise });
        open.forEach(({ tokens }, row) =>
          tokens.push(rowOf(results.columns, row)[drawNucleus(rowOf(results.top, row), 0.95, random)]),
        );
      }
    }
  });
  return drafts.map((draft) => ({
    label: labels[draft.label],
    text: draft.tokens
      .map((token) => vocabulary[token])
      .filter(Boolean)
      .join(' '),
    finished: !isOpen(draft),
  }));
}
