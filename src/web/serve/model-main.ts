// The process that holds a served model. Its memory ends with it.
import { isExplained } from '../../base/errors.js';
import type { Answer } from '../../deploy/answer.js';
import { predictorOf, type LoadedModel } from '../../deploy/predictor.js';
import { giveWay, inTurn } from '../../models/turns.js';
import { engine } from '../../nn/engine.js';
import { batchesOf } from '../../nn/packing.js';
import type { Call, Loading, Reply } from './model-process.js';

/** The first reading compiles the graphs, and shows whether the weights give numbers. */
const WARMING = ['a first text', 'another text, which is longer than the first one was'];
/** Texts are cut into tokens without a pause, so only this many characters are taken at once, or one longer text. */
const PART_CHARACTERS = 20_000;

let model: LoadedModel;
let threshold: number | undefined;

async function load(loading: Loading) {
  const { packed, paths, precision, threads } = loading;
  if (threads) engine.threads = threads;
  threshold = loading.threshold;
  model = await predictorOf({ ...packed, locate: ({ name }) => Promise.resolve(paths[name]) }, precision);
  return model.predict(WARMING);
}

async function predict(texts: string[]): Promise<Answer[]> {
  const parts: Answer[][] = [];
  for (const part of batchesOf(texts, ({ length }) => length, PART_CHARACTERS)) {
    await giveWay();
    parts.push(await model.predict(part, { threshold }));
  }
  return parts.flat();
}

process.on('message', ({ id, ...call }: Call & { id: number }) => {
  const isTexts = 'texts' in call;
  void (isTexts ? inTurn(call.rank, () => predict(call.texts)) : load(call))
    .then(
      (predictions): Reply => ({ id, predictions }),
      // The message of an unforeseen error could quote a user's text.
      (error: Error): Reply => ({ id, error: isTexts && !isExplained(error) ? error.name : error.message }),
    )
    .then((reply) => process.send!(reply));
});

// A signal to the whole group must not end it before the server has drained.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
process.on('disconnect', () => process.exit());
