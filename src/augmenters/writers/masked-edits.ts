// Conditional BERT (Wu et al. 2019): a masked language model, fine-tuned with the label as a condition, refills masked
// words. We depart from it in training LoRA adapters, and in adding a vector for the label where it replaces the
// segment's. Only whole words are masked and written.
import { groupBy, range, sum } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import { labelsIn, type Labelled } from '../../data/example.js';
import { wordPieces } from '../../inference/segments.js';
import type { Bert } from '../../nn/architectures/bert.js';
import { maskedLogits } from '../../nn/architectures/masked-head.js';
import { adapted, learned, type Building } from '../../nn/building.js';
import { fillBatches, stepsFor } from '../../nn/epochs.js';
import { Graph } from '../../nn/graph.js';
import { crossEntropy, gather } from '../../nn/ops.js';
import { batchesOf } from '../../nn/packing.js';
import { compile, releasing } from '../../nn/program.js';
import { drawNucleus } from '../../nn/sampling/sampler.js';
import { train } from '../../nn/train.js';
import { filled, indices, rowOf, zeros, type Tensors } from '../../nn/values.js';
import { casedLike } from '../casing.js';
import type { Candidate } from './generate.js';
import { isPlainWord, joinWords, splitWords, type Word } from './words.js';

const MASKED_SHARE = 0.15;
const BATCH_TOKENS = 192;
const WINDOW_TOKENS = 96;
const DURATION = { batchLength: BATCH_TOKENS, epochs: 6, leastSteps: 30, mostSteps: 300 };
const TOP_K = 10;

interface Cloze {
  row: Labelled;
  words: Word[];
  /** One window of the row, with its marks and masks. */
  ids: number[];
  length: number;
  /** `fluency` is the log of how likely its new word is, beside the likeliest. */
  blanks: { word: Word; position: number; answer: number; fluency?: number }[];
}

function clozeMaker(bert: Bert) {
  const piecesOf = wordPieces(bert);
  const tokenise = (word: Word) => ({
    word,
    parts: [
      bert.tokenizer.encode(word.opening),
      word.core ? piecesOf(word.core) : [],
      bert.tokenizer.encode(word.closing),
    ],
  });
  return (row: Labelled, random: Random): Cloze => {
    const words = splitWords(row.text);
    const window = random.pick(batchesOf(words.map(tokenise), ({ parts }) => parts.flat().length, WINDOW_TOKENS));
    const maskable = window.filter(({ word, parts }) => isPlainWord(word) && parts[1].length === 1);
    const chosen = new Set(random.shuffled(maskable).slice(0, Math.max(1, Math.round(MASKED_SHARE * window.length))));
    const ids: number[] = [];
    const blanks: Cloze['blanks'] = [];
    for (const entry of window) {
      const [opening, core, closing] = entry.parts;
      if (chosen.has(entry))
        blanks.push({ word: entry.word, position: 1 + ids.length + opening.length, answer: core[0] });
      ids.push(...opening, ...(chosen.has(entry) ? [bert.tokenizer.mask!] : core), ...closing);
    }
    return { row, words, ids: bert.marked(ids), length: ids.length + 2, blanks };
  };
}

const withBlanks = (clozes: Cloze[]) => clozes.filter(({ blanks }) => blanks.length > 0);

function logitsOf(bert: Bert, classes: number, building: Building) {
  const g = building.graph;
  const layers = adapted(building, bert.weights);
  const table = learned(building, 'labels', () => zeros([classes, bert.width]));
  const states = bert.forward(g, layers, gather(table, g.input('labelOf', 'int64', ['tokens'])));
  return maskedLogits(bert, gather(states, g.input('blanks', 'int64', ['blanks'])));
}

function feedsOf(bert: Bert, labels: string[], batch: Cloze[]) {
  let end = 0;
  const positions = batch.flatMap(({ ids, blanks }) => {
    const start = (end += ids.length) - ids.length;
    return blanks.map(({ position }) => start + position);
  });
  const labelOf = batch.flatMap(({ ids, row }) => ids.map(() => labels.indexOf(row.label)));
  return { ...bert.feeds(batch.map(({ ids }) => ids)), labelOf: indices(labelOf), blanks: indices(positions) };
}

async function fineTune(bert: Bert, { rows, seed }: EditInput, job: Job): Promise<Tensors> {
  const labels = labelsIn(rows);
  const clozeOf = clozeMaker(bert);
  const epoch = (number: number) => {
    const random = new Random(seed, 'cbert epoch', number);
    return withBlanks(random.shuffled(rows).map((row) => clozeOf(row, random)));
  };
  const length = sum(epoch(0).map((cloze) => cloze.length));
  const steps = length > 0 ? stepsFor(DURATION, length) : 0;
  const batches = fillBatches(steps, BATCH_TOKENS, epoch);

  const building = { graph: new Graph(), parameters: new Map() as Tensors, random: new Random(seed, 'cbert') };
  const { graph: g, parameters } = building;
  const loss = crossEntropy(
    logitsOf(bert, labels.length, building),
    g.input('targets', 'int64', ['blanks', 1]),
    g.input('weights', 'float32', ['blanks', 1]),
  );
  const batch = (step: number) => {
    const answers = batches[step].flatMap(({ blanks }) => blanks.map(({ answer }) => answer));
    const shape = [answers.length, 1];
    return {
      ...feedsOf(bert, labels, batches[step]),
      targets: indices(answers, shape),
      weights: filled(shape, () => 1 / shape[0]),
    };
  };
  await train({ loss, parameters, steps, batch, rate: () => 5e-4 }, job);
  return parameters;
}

export async function cbert(bert: Bert, input: EditInput, job: Job): Promise<Candidate[]> {
  const labels = labelsIn(input.rows);
  const clozeOf = clozeMaker(bert);
  const parameters = await fineTune(bert, input, job);
  const graph = new Graph();
  const [top, tokens] = graph.ops('TopK', [logitsOf(bert, labels.length, { graph, parameters }), graph.ints(TOP_K)], 2);
  const clozes = sourcesFor(input).map(({ row, random }) => clozeOf(row, random));
  const random = new Random(input.seed, 'refill');
  const wholeWord = (token: number) => {
    const word = bert.tokenizer.decode([token]).trim();
    return /^\p{L}+$/u.test(word) && bert.tokenizer.encode(` ${word}`).join() === String(token) ? word : undefined;
  };
  await releasing(await compile(graph, { top, tokens: graph.op('Cast', [tokens], { to: 1 }) }), async (program) => {
    const batches = batchesOf(withBlanks(clozes), ({ length }) => length, BATCH_TOKENS);
    for (const [done, batch] of batches.entries()) {
      const results = await program.run(feedsOf(bert, labels, batch));
      batch
        .flatMap(({ blanks }) => blanks)
        .forEach((blank, i) => {
          const { word, answer } = blank;
          const logits = rowOf(results.top, i);
          const ids = rowOf(results.tokens, i);
          const allowed = range(TOP_K).filter((k) => ids[k] !== answer && wholeWord(ids[k]));
          if (allowed.length === 0) return;
          const choice = drawNucleus(
            Float32Array.from(allowed, (k) => logits[k]),
            1,
            random,
          );
          word.core = casedLike(word.core, wholeWord(ids[allowed[choice]])!);
          blank.fluency = logits[allowed[choice]] - logits[0];
        });
      job.progress(done + 1, batches.length);
    }
  });
  return clozes.map(({ row, words, blanks }) => ({
    label: row.label,
    text: joinWords(words),
    finished: true,
    source: row.id,
    fluency: Math.min(0, ...blanks.flatMap(({ fluency }) => fluency ?? [])),
  }));
}

/** Candidates written for each row wanted. Some are copies or repeats. */
export const TRIES = 3;

export interface EditInput {
  rows: readonly Labelled[];
  wanted: Map<string, number>;
  seed: number;
}

/** The rows to edit, each class's in turn. `turn` counts how often that row has come up before. */
export function sourcesFor({ rows, wanted, seed }: EditInput): { row: Labelled; turn: number; random: Random }[] {
  const classes = groupBy(rows, ({ label }) => label);
  return [...wanted].flatMap(([label, count]) => {
    const random = new Random(seed, 'sources', label);
    const members = random.shuffled(classes.get(label)!);
    return range(TRIES * count).map((i) => ({
      row: members[i % members.length],
      turn: Math.floor(i / members.length),
      random,
    }));
  });
}
