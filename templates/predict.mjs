// Predicts with the model in this folder: node predict.mjs TEXT, or import { predict } from './predict.mjs'.
import { loadModel } from './index.js';
import { runAsCommand } from './runtime.js';

export const load = (read) => loadModel({ read });

let loaded;

export async function predict(texts, options) {
  loaded ??= load().catch((error) => {
    loaded = undefined;
    throw error;
  });
  return (await loaded).predict(texts, options);
}

runAsCommand(import.meta.url, load);
