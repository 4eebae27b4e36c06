// The compute process. It runs one activity at a time for the worker that forked it, and ends when that worker does.
import { computeActivities } from '../activities/compute.js';
import { StepCache } from '../activities/step-cache.js';
import { errorCode } from '../base/errors.js';
import { readSettings } from '../base/settings.js';
import { ModelCache } from '../nn/pretrained/model-cache.js';
import { openStore } from '../store/open-store.js';
import type { Reply, Request } from './compute-process.js';

const send = (reply: Reply) => process.send!(reply);
const settings = readSettings(process.env);
const store = openStore(settings);
const activities = computeActivities({
  store,
  steps: new StepCache(store, (done, total) => send({ fraction: done / total })),
  models: new ModelCache(settings.cache, settings.hub),
  generatorKey: settings.generatorKey,
  announce: (stage) => send({ stage }),
});

process.on('disconnect', () => process.exit());
// Ctrl-C reaches the whole process group. The worker decides what happens.
process.on('SIGINT', () => undefined);
process.on('message', ({ activity, inputs }: Request) => {
  (activities[activity](inputs as never) as Promise<unknown>).then(
    (result) => send({ done: true, result, memory: process.memoryUsage.rss() }),
    (error: Error) => send({ error: { name: error.name, message: error.message, code: errorCode(error) } }),
  );
});
