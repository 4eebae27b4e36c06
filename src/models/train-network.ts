// The one loop that trains every network. The number of steps depends on the user's rows alone.
import { range, sum } from '../base/collections.js';
import type { Job } from '../base/job.js';
import { Random } from '../base/random.js';
import type { Example } from '../data/example.js';
import { bioTags, tokensOf, wordsOf } from '../data/tokens.js';
import type { Segmenter } from '../inference/segments.js';
import { trainingParts } from '../inference/windows.js';
import { fillBatches, stepsFor, type Duration } from '../nn/epochs.js';
import { Graph } from '../nn/graph.js';
import { add } from '../nn/ops.js';
import { train } from '../nn/train.js';
import type { Tensors } from '../nn/values.js';
import type { Batch, Item, TagShares } from './heads/head.js';
import { headsOf } from './heads/index.js';
import type { TrainingData } from './model.js';
import type { Network } from './network.js';

/** A long text trains on one window of this many tokens in each epoch. */
const WINDOW_TOKENS = 64;

export interface Recipe extends Duration {
  /** Keeps its random streams apart from those of other models. */
  name: string;
  rate: number;
  headRate: number;
  /** On the words' states. */
  dropout?: number;
  /** A CRF learns to give the right tag this lead over the others. */
  margin?: number;
  /** Rows with soft labels come in batches of their own: at most this many a step, beside the plain one. */
  softBatches?: number;
  /** The share of the steps that a `brief` training takes, where that costs it under a point or two. */
  briefShare?: number;
}

/** A row's sentences, or the parts of a long one, with their tags. Words stay whole, as they are in prediction. */
function taggedParts(segmenter: Segmenter, row: Example): Item[] {
  const tokens = tokensOf({ text: row.text, tokens: row.tokens });
  const words = wordsOf(row.text, tokens);
  const gold = bioTags(tokens, row.spans ?? []);
  const shares = row.softTags ?? gold.map((tag): TagShares => [[tag, 1]]);
  const lengths = words.map((word) => segmenter.lengthOf(word));
  return trainingParts(lengths, gold, segmenter.window).map(({ start, end }) => {
    const segment = segmenter.segmentOf(words.slice(start, end));
    const first = shares[start].map(([tag, share]): TagShares[number] => [tag.replace(/^I-/, 'B-'), share]);
    return { row, segment, length: segment.length, tags: [first, ...shares.slice(start + 1, end)] };
  });
}

/** A function from rows to lists of items, of which an epoch reads one each. */
function itemMaker({ encoder: { segmenter }, tags }: Network): (rows: readonly Example[]) => Item[][] {
  const made = new WeakMap<Example, Item[][]>();
  const make = (row: Example): Item[][] =>
    tags.length > 0
      ? taggedParts(segmenter, row).map((part) => [part])
      : [segmenter.segmentsOf(row.text, WINDOW_TOKENS).map((segment) => ({ row, segment, length: segment.length }))];
  return (rows) => rows.flatMap((row) => made.get(row) ?? made.set(row, make(row)).get(row)!);
}

/** The batches of each step: a plain one, and perhaps some of soft labels. */
export function batchesFor(network: Network, recipe: Recipe, { rows, added, seed, brief }: TrainingData): Batch[][] {
  const itemsOf = itemMaker(network);
  const lengthOf = (some: readonly Example[]) => sum(itemsOf(some).map(([first]) => first.length));
  const stream = (count: number, purpose: string, rowsOf: (epoch: number) => Example[]) =>
    fillBatches(count, recipe.batchLength, (epoch) => {
      const random = new Random(seed, `${recipe.name} ${purpose}`, epoch);
      return random.shuffled(itemsOf(rowsOf(epoch))).map((windows) => random.pick(windows));
    });
  const isSoft = (row: Example) => Boolean(recipe.softBatches && row.soft);
  const softRows = added(0).filter(isSoft);
  const steps = Math.ceil(stepsFor(recipe, lengthOf(rows)) * ((brief && recipe.briefShare) || 1));
  const softBatches = Math.min(Math.ceil(lengthOf(softRows) / recipe.batchLength / steps), recipe.softBatches ?? 0);
  const plain = stream(steps, 'epoch', (epoch) => rows.concat(added(epoch).filter((row) => !isSoft(row))));
  const soft = stream(softBatches * steps, 'soft epoch', () => softRows);
  return range(steps).map((step) => {
    const dropout = () => new Random(seed, 'dropout', step);
    return [
      { items: plain[step], dropout: dropout() },
      ...range(softBatches).map((i) => ({ items: soft[step * softBatches + i], softBatches, dropout: dropout() })),
    ];
  });
}

/** Trains the encoder and the task's heads together, and leaves the result in the network's parameters. */
export async function trainNetwork(network: Network, recipe: Recipe, data: TrainingData, job: Job): Promise<void> {
  const { encoder } = network;
  const heads = headsOf(data.task);
  const batches = batchesFor(network, recipe, data);
  const building = { graph: new Graph(), parameters: new Map() as Tensors, random: new Random(data.seed, recipe.name) };
  const states = encoder.build(building);
  const loss = heads.map((head) => head.loss(network, recipe, states, building)).reduce(add);
  const feedsOf = (batch: Batch) => {
    const segments = batch.items.map(({ segment }) => segment);
    const own = heads.map((head) => head.feeds(network, recipe, batch));
    return Object.assign({}, ...own, encoder.feeds(segments, batch.dropout)) as (typeof own)[number];
  };
  await train(
    {
      loss,
      parameters: building.parameters,
      steps: batches.length,
      batch: (step) => batches[step].map(feedsOf),
      rate: (name) => (name.startsWith('head.') ? recipe.headRate : recipe.rate),
    },
    job,
  );
  for (const [name, value] of building.parameters) network.parameters.set(name, value);
}
