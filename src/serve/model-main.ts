// The process that holds a served model. Its memory ends with it.
import { ExplainedError, isExplained } from '../base/errors.js';
import { serveParent } from '../base/subprocess.js';
import type { Answer } from '../formats/answer.js';
import type { LoadedModel } from '../inference/model-types.js';
import { openPredictor } from '../models/load.js';
import { giveWay, inTurn } from '../models/turns.js';
import { engine } from '../nn/engine.js';
import { batchesOf } from '../nn/packing.js';
import type { Loading } from './model-process.js';

/** The first reading compiles the graphs, and shows whether the weights give numbers. */
const WARMING = ['a first text', 'another text, which is longer than the first one was'];
/** Texts are cut into tokens without a pause, so only this many characters are taken at once, or one longer text. */
const PART_CHARACTERS = 20_000;
/** The rank of work that any prediction goes before. */
const LAST = Infinity;

let model: LoadedModel;
let threshold: number | undefined;

async function load(loading: Loading) {
  const { packed, paths, precision, threads } = loading;
  if (threads) engine.threads = threads;
  threshold = loading.threshold;
  model = await openPredictor({ ...packed, locate: ({ name }) => Promise.resolve(paths[name]) }, { precision });
  await model.predict(WARMING);
  return model.labels;
}

async function predict(texts: string[], explain: boolean): Promise<Answer[]> {
  const parts: Answer[][] = [];
  for (const part of batchesOf(texts, ({ length }) => length, PART_CHARACTERS)) {
    await giveWay();
    parts.push(await model.predict(part, { threshold, explain }));
  }
  return parts.flat();
}

async function nearestRows(text: string, count: number) {
  await giveWay();
  return model.nearestRows(text, count);
}

/** The message of an unforeseen error could quote a user's text. */
function withoutText(error: Error): never {
  throw new ExplainedError(isExplained(error) ? error.message : error.name);
}

const functions = {
  load: (loading: Loading) => load(loading).catch(({ message }: Error) => Promise.reject(new ExplainedError(message))),
  predict: (texts: string[], rank: number, explain: boolean) =>
    inTurn(rank, () => predict(texts, explain)).catch(withoutText),
  nearestRows: (text: string, count: number) => inTurn(LAST, () => nearestRows(text, count)).catch(withoutText),
};
export type ModelFunctions = typeof functions;

serveParent(functions);
