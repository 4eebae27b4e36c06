// Step 2 of LAMBADA: fine-tune the language model on "label: text". We depart from the paper in training LoRA adapters
// in place of all weights, in taking the loss on the text alone, and in scoring only a vocabulary fitted to the data.
import { clamp, groupBy, quantile, range, sum } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import type { Labelled } from '../../data/example.js';
import { packedFeeds, packedLogits, type LanguageModel } from '../../nn/architectures/language-model.js';
import { adapted } from '../../nn/building.js';
import { Graph } from '../../nn/graph.js';
import { crossEntropy } from '../../nn/ops.js';
import { batchesOf } from '../../nn/packing.js';
import { saveTensors } from '../../nn/safetensors.js';
import { train } from '../../nn/train.js';
import { filled, indices, type Tensors } from '../../nn/values.js';
import { chooseVocabulary } from '../lambada/vocabulary.js';
import { EPOCH_TOKENS, EPOCHS, passagesOf } from './passages.js';

const RATE = 1e-3;
const BATCH_TOKENS = { least: 96, most: 320 };
/** A small set gets smaller batches, so that an epoch still has about this many steps. */
const EPOCH_STEPS = 12;
const VOCABULARY = 5_000;
const VOCABULARY_BATCHES = 4;

/** What the generator learns: texts, each after the prompt of its label. */
export interface Lines {
  rows: readonly Labelled[];
  prompts: [label: string, prompt: string][];
  /** Each text is short enough already, and must not be cut. */
  whole?: boolean;
}

export interface FineTuning extends Lines {
  seed: number;
  /** Full passes over the rows. If absent, four passes of at most `EPOCH_TOKENS`. */
  epochs?: number;
}

/** Saved beside the adapters. */
export interface GeneratorInfo {
  prompts: [label: string, prompt: string][];
  vocabulary: number[];
  /** A sample that is longer than this is given up. */
  maxTokens: number;
  losses: number[];
}

interface Line {
  prompt: number[];
  text: number[];
}

const lengthOf = ({ prompt, text }: Line) => prompt.length + text.length;

/** Takes a line from each class in turn until the tokens are spent, so that large classes are the ones cut. */
function drawEpoch(classes: Line[][], tokens: number, random: Random): Line[] {
  const ranked = random
    .shuffled(classes)
    .flatMap((lines) => random.shuffled(lines).map((line, rank) => ({ line, rank })));
  const inTurn = ranked.sort((a, b) => a.rank - b.rank).map(({ line }) => line);
  let used = 0;
  return random.shuffled(inTurn.filter((line, i) => (used += lengthOf(line)) <= tokens || i < classes.length));
}

/** Each line's last prompt token predicts its first text token, and its last text token predicts the end mark. */
function inputsOf(model: LanguageModel, batch: Line[]) {
  let start = 0;
  const scored = batch.flatMap((line) => {
    const first = start + line.prompt.length - 1;
    start += lengthOf(line);
    return range(line.text.length + 1).map((offset) => first + offset);
  });
  return packedFeeds(
    model,
    batch.map(({ prompt, text }) => [...prompt, ...text]),
    scored,
  );
}

/** Returns the adapters with their `GeneratorInfo`, as bytes. */
export async function trainGenerator(model: LanguageModel, settings: FineTuning, job: Job): Promise<Uint8Array> {
  const { rows, seed, epochs, whole } = settings;
  const prompts = new Map(settings.prompts);
  const encode = (text: string) => model.tokenizer.encode(text);
  const classes = Array.from(
    groupBy(rows, ({ label }) => label),
    ([label, members]) => {
      const prompt = [...model.start, ...encode(prompts.get(label)!)];
      const passages = members.flatMap(({ text }) => (whole ? [encode(` ${text}`)] : passagesOf(text, encode)));
      return passages.map((text) => ({ prompt, text }));
    },
  );
  const share = Math.ceil(sum(classes.flat().map(lengthOf)) / EPOCH_STEPS);
  const batchTokens = clamp(share, BATCH_TOKENS.least, BATCH_TOKENS.most);
  const batches = range(epochs ?? EPOCHS).flatMap((epoch) => {
    const lines = drawEpoch(classes, epochs ? Infinity : EPOCH_TOKENS, new Random(seed, 'generator epoch', epoch));
    return batchesOf(lines, lengthOf, batchTokens);
  });

  const texts = batches.flat().map(({ text }) => text);
  const nameTokens = [...prompts.values()].flatMap((prompt) => encode(` ${prompt}`));
  const probes = batches.slice(0, VOCABULARY_BATCHES).map((batch) => inputsOf(model, batch));
  const required = [model.endMark, ...nameTokens, ...texts.flat()];
  const vocabulary = await chooseVocabulary(model, probes, required, VOCABULARY);
  const columnOf = new Map(vocabulary.map((token, column) => [token, column]));

  const g = new Graph();
  const parameters: Tensors = new Map();
  const layers = adapted({ graph: g, parameters, random: new Random(seed, 'generator') }, model.weights);
  const loss = crossEntropy(
    packedLogits(model, g, layers, vocabulary),
    g.input('targets', 'int64', ['scored', 1]),
    g.input('weights', 'float32', ['scored', 1]),
  );
  const batch = (step: number) => {
    const targets = batches[step].flatMap(({ text }) => [...text, model.endMark]).map((token) => columnOf.get(token)!);
    const shape = [targets.length, 1];
    const weights = filled(shape, () => 1 / targets.length);
    return { ...inputsOf(model, batches[step]), targets: indices(targets, shape), weights };
  };
  const losses = await train({ loss, parameters, steps: batches.length, batch, rate: () => RATE, warmUp: 0 }, job);

  const lengths = texts.map(({ length }) => length);
  const maxTokens = Math.ceil(1.25 * quantile(lengths, 0.95)) + 4;
  return saveTensors(parameters, { prompts: [...prompts], vocabulary, maxTokens, losses } satisfies GeneratorInfo);
}
