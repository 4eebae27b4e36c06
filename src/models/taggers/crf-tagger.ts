// A network under a linear-chain CRF, as both taggers of Dai & Adel (2020) are. We depart from their code in taking the
// tag set from the training rows alone, in windowing long sentences, and in training for a set number of steps.
import { clamp, sum } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import type { Tagged } from '../../data/example.js';
import { bioTags, tokensOf, wordsOf } from '../../data/tokens.js';
import { learned, type Building } from '../../nn/building.js';
import { crfLoss } from '../../nn/crf.js';
import { dropoutMask } from '../../nn/dropout.js';
import { Graph, type Tensor } from '../../nn/graph.js';
import { add, gather, linear, multiply } from '../../nn/ops.js';
import { batchesOf, MASKED } from '../../nn/packing.js';
import { saveTensors } from '../../nn/safetensors.js';
import { train } from '../../nn/train.js';
import { filled, indices, rowOf, zeros } from '../../nn/values.js';
import type { Network } from './network.js';
import { BOUNDARY, forbiddenMoves, tagSetOf } from './tag-set.js';
import { trainingParts } from './windows.js';

type Target = [tag: string, probability: number][];

interface Sentence {
  words: string[];
  /** The probabilities of each word's tags. */
  targets: Target[];
  length: number;
}

function sentencesOf(network: Network, row: Tagged): Sentence[] {
  const tokens = tokensOf(row);
  const [words, tags] = [wordsOf(row.text, tokens), bioTags(tokens, row.spans)];
  const targets = row.softTags ?? tags.map((tag): Target => [[tag, 1]]);
  const lengths = words.map((word) => network.lengthOf(word));
  return trainingParts(lengths, tags, network.window).map(({ start, end }) => ({
    words: words.slice(start, end),
    targets: [
      targets[start].map(([tag, share]): Target[number] => [tag.replace(/^I-/, 'B-'), share]),
      ...targets.slice(start + 1, end),
    ],
    length: sum(lengths.slice(start, end)),
  }));
}

/** The emissions `[words, tags]` of the words' states, and the transitions. */
export function crfScores(states: Tensor, width: number, tags: string[], building: Building) {
  const g = building.graph;
  const weight = learned(building, 'head.weight', (random) =>
    filled([width, tags.length], () => 0.02 * random.normal()),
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
  const end: Target = [[BOUNDARY, 1]];
  const chain = sentences.flatMap(({ targets }) => [...targets, end]);
  const [forbidden, gold] = [0, 1].map(() => zeros([chain.length, tags.length]));
  chain.forEach((target, position) => {
    if (target === end) rowOf(forbidden, position).fill(MASKED, 0, -1);
    else rowOf(forbidden, position).fill(MASKED, -1);
    for (const [tag, share] of target) rowOf(gold, position)[tags.indexOf(tag)] += share;
  });
  let word = 0;
  return { chain: indices(chain.map((target) => (target === end ? 0 : word++))), forbidden, gold };
}

export interface TaggerTraining {
  /** The user's sentences. They alone set the tag set and the number of steps. */
  rows: readonly Tagged[];
  /** The rows to add in an epoch. */
  added: (epoch: number) => readonly Tagged[];
  seed: number;
}

/** Returns the trained tagger as the bytes that `loadTagger` takes. */
export async function trainTagger(
  network: Network,
  { rows, added, seed }: TaggerTraining,
  job: Job,
): Promise<Uint8Array> {
  const { recipe } = network;
  const tags = tagSetOf(rows);
  const own = rows.flatMap((row) => sentencesOf(network, row));
  const wanted = Math.ceil((recipe.epochs * sum(own.map(({ length }) => length))) / recipe.batchLength);
  const steps = clamp(wanted, recipe.leastSteps, recipe.mostSteps);
  let batches: Sentence[][] = [];
  for (let epoch = 0; batches.length < steps; epoch++) {
    const sentences = own.concat(added(epoch).flatMap((row) => sentencesOf(network, row)));
    const shuffled = new Random(seed, 'tagger epoch', epoch).shuffled(sentences);
    batches = batches.concat(batchesOf(shuffled, ({ length }) => length, recipe.batchLength));
  }

  const g = new Graph();
  const building: Building = { graph: g, parameters: new Map(), random: new Random(seed, 'tagger') };
  const states = multiply(network.build(building), g.input('dropout', 'float32', ['words', network.width]));
  const { emissions, transitions } = crfScores(states, network.width, tags, building);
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
