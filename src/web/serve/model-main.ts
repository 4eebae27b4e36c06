// The process that holds a served model. It may block for as long as it likes, and its memory ends with it.
import { isExplained } from '../../base/errors.js';
import { predictorOf, type LoadedModel } from '../../deploy/predictor.js';
import { engine } from '../../nn/engine.js';
import type { Loading, Reply } from './model-process.js';

/** The first reading compiles the graphs, and shows whether the weights give numbers. */
const WARMING = ['a first text', 'another text, which is longer than the first one was'];

let model: LoadedModel;
let threshold: number | undefined;

async function load(loading: Loading) {
  const { packed, paths, precision, threads } = loading;
  if (threads) engine.threads = threads;
  threshold = loading.threshold;
  model = await predictorOf({ ...packed, locate: ({ name }) => Promise.resolve(paths[name]) }, precision);
  return model.predict(WARMING);
}

process.on('message', (message: Loading | string[]) => {
  const isTexts = Array.isArray(message);
  void (isTexts ? model.predict(message, { threshold }) : load(message))
    .then(
      (predictions): Reply => ({ predictions }),
      // The message of an unforeseen error could quote a user's text.
      (error: Error): Reply => ({ error: isTexts && !isExplained(error) ? error.name : error.message }),
    )
    .then((reply) => process.send!(reply));
});

// A signal to the whole group must not end it before the server has drained.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
process.on('disconnect', () => process.exit());
