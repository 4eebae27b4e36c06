// A network under a linear-chain CRF, as both taggers of Dai & Adel (2020) are. We depart from their code in taking the
// tag set from the training rows alone, in windowing long sentences, and in training for a set number of steps.
import { range, sum } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import type { Example, Range, Span, Tagged } from '../../data/example.js';
import { bioTags, spansFromBio, tokensOf } from '../../data/tokens.js';
import { bestPath, crfLoss } from '../../nn/crf.js';
import { dropoutMask } from '../../nn/dropout.js';
import { Graph } from '../../nn/graph.js';
import { add, gather, linear, multiply } from '../../nn/ops.js';
import { batchesOf, MASKED } from '../../nn/packing.js';
import { compile, releasing } from '../../nn/program.js';
import { loadTensors, saveTensors } from '../../nn/safetensors.js';
import { train } from '../../nn/train.js';
import { filled, floats, indices, rowOf, zeros } from '../../nn/values.js';
import { learned, type Building, type Network } from './network.js';
import { BOUNDARY, forbiddenMoves, tagSetOf } from './tag-set.js';
import { readingWindows, trainingParts } from './windows.js';

const READING_BATCH = 320;

interface Sentence {
  words: string[];
  tags: string[];
  length: number;
}

const wordsOf = (text: string, tokens: Range[]) => tokens.map(({ start, end }) => text.slice(start, end));

function sentencesOf(network: Network, row: Tagged): Sentence[] {
  const tokens = tokensOf(row);
  const [words, tags] = [wordsOf(row.text, tokens), bioTags(tokens, row.spans)];
  const lengths = words.map((word) => network.lengthOf(word));
  return trainingParts(lengths, tags, network.window).map(({ start, end }) => ({
    words: words.slice(start, end),
    tags: [tags[start].replace(/^I-/, 'B-'), ...tags.slice(start + 1, end)],
    length: sum(lengths.slice(start, end)),
  }));
}

/** The emissions `[words, tags]` and the transitions. */
function scores(network: Network, tags: string[], building: Building) {
  const g = building.graph;
  let states = network.build(building);
  if (building.random) states = multiply(states, g.input('dropout', 'float32', ['words', network.width]));
  const weight = learned(building, 'head.weight', (random) =>
    filled([network.width, tags.length], () => 0.02 * random.normal()),
  );
  const moves = learned(building, 'head.transitions', () => zeros([tags.length, tags.length]));
  return {
    emissions: linear(
      states,
      weight,
      learned(building, 'head.bias', () => zeros([tags.length])),
    ),
    transitions: add(moves, g.constant(forbiddenMoves(tags))),
  };
}

/** Lays sentences out as the CRF's chain. A boundary borrows word 0's emissions, which its single choice cancels. */
function chainFeeds(sentences: Sentence[], tags: string[]) {
  const chain = sentences.flatMap((sentence) => [...sentence.tags, BOUNDARY]);
  const table = (entry: (actual: string, tag: string) => number) =>
    floats(
      chain.flatMap((actual) => tags.map((tag) => entry(actual, tag))),
      [chain.length, tags.length],
    );
  let word = 0;
  return {
    chain: indices(chain.map((tag) => (tag === BOUNDARY ? 0 : word++))),
    forbidden: table((actual, tag) => ((actual === BOUNDARY) === (tag === BOUNDARY) ? 0 : MASKED)),
    gold: table((actual, tag) => Number(actual === tag)),
  };
}

export interface TaggerTraining {
  /** The user's sentences. They alone set the tag set and the number of steps. */
  rows: readonly Tagged[];
  /** The rows to add in an epoch. */
  added: (epoch: number) => readonly Tagged[];
  seed: number;
}

/** Returns the trained tagger as the bytes that `tag` takes. */
export async function trainTagger(
  network: Network,
  { rows, added, seed }: TaggerTraining,
  job: Job,
): Promise<Uint8Array> {
  const { recipe } = network;
  const tags = tagSetOf(rows);
  const own = rows.flatMap((row) => sentencesOf(network, row));
  const wanted = Math.ceil((recipe.epochs * sum(own.map(({ length }) => length))) / recipe.batchLength);
  const steps = Math.min(Math.max(wanted, recipe.leastSteps), recipe.mostSteps);
  let batches: Sentence[][] = [];
  for (let epoch = 0; batches.length < steps; epoch++) {
    const sentences = own.concat(added(epoch).flatMap((row) => sentencesOf(network, row)));
    const shuffled = new Random(seed, 'tagger epoch', epoch).shuffled(sentences);
    batches = batches.concat(batchesOf(shuffled, ({ length }) => length, recipe.batchLength));
  }

  const g = new Graph();
  const building: Building = { graph: g, parameters: new Map(), random: new Random(seed, 'tagger') };
  const { emissions, transitions } = scores(network, tags, building);
  const byPosition = (name: string) => g.input(name, 'float32', ['positions', tags.length]);
  const chained = add(gather(emissions, g.input('chain', 'int64', ['positions'])), byPosition('forbidden'));
  const loss = multiply(
    crfLoss(chained, transitions, byPosition('gold'), tags.length),
    g.scalar(1 / recipe.batchLength),
  );
  const batch = (step: number) => {
    const random = new Random(seed, 'dropout', step);
    const sentences = batches[step].map(({ words }) => words);
    const dropout = dropoutMask([sentences.flat().length, network.width], recipe.dropout, random);
    return { ...network.feeds(sentences, random), ...chainFeeds(batches[step], tags), dropout };
  };
  const rate = (name: string) => (name.startsWith('head.') ? recipe.headRate : recipe.rate);
  const { parameters } = building;
  await train({ loss, parameters, steps, batch, rate, warmUp: 0.1, weightDecay: 0.01, clipNorm: 1 }, job);
  return saveTensors(parameters, tags);
}

/** The mentions in each row. Its own spans are not looked at, not even to cut it into tokens. */
export async function tag(network: Network, saved: Uint8Array, rows: readonly Example[], job: Job): Promise<Span[][]> {
  const { tensors: parameters, info: tags } = loadTensors<string[]>(saved);
  const tokens = rows.map(({ text, tokens }) => tokensOf({ text, tokens }));
  const windows = rows.flatMap(({ text }, row) => {
    const words = wordsOf(text, tokens[row]);
    const lengths = words.map((word) => network.lengthOf(word));
    return readingWindows(lengths, network.window).map(({ start, end, kept }) => ({
      row,
      words: words.slice(start, end),
      length: sum(lengths.slice(start, end)),
      kept: range(kept.end - kept.start).map((i) => kept.start - start + i),
    }));
  });

  const g = new Graph();
  const spans = rows.map((): Span[] => []);
  return releasing(await compile(g, scores(network, tags, { graph: g, parameters })), async (program) => {
    let pending: Float32Array[] = [];
    for (const batch of batchesOf(windows, ({ length }) => length, READING_BATCH)) {
      const { emissions, transitions } = await program.run(network.feeds(batch.map(({ words }) => words)));
      let first = 0;
      for (const { row, words, kept } of batch) {
        pending.push(...kept.map((word) => rowOf(emissions, first + word)));
        first += words.length;
        if (pending.length < tokens[row].length) continue;
        spans[row] = spansFromBio(
          tokens[row],
          bestPath(pending, transitions).map((index) => tags[index]),
        );
        pending = [];
        job.progress(row + 1, rows.length);
      }
    }
    return spans;
  });
}
