// The compute process. It runs one activity at a time for the worker that forked it, and ends when that worker does.
import { computeActivities } from '../activities/compute.js';
import { workbench } from '../activities/workbench.js';
import { errorCode } from '../base/errors.js';
import { readSettings } from '../base/settings.js';
import { ModelCache } from '../nn/pretrained/model-cache.js';
import { openStore } from '../store/open-store.js';
import type { Reply, Request } from './compute-process.js';

const send = (reply: Reply) => process.send!(reply);
const settings = readSettings(process.env);
const progress = (done: number, total: number) => send({ fraction: done / total });
const activities = computeActivities(
  workbench(openStore(settings), new ModelCache(settings.cache, settings.hub), progress),
);

process.on('disconnect', () => process.exit());
// Ctrl-C reaches the whole process group. The worker decides what happens.
process.on('SIGINT', () => undefined);
process.on('message', ({ activity, inputs }: Request) => {
  activities[activity](inputs as never).then(
    (result) => send({ done: true, result, memory: process.memoryUsage.rss() }),
    (error: Error) => send({ error: { name: error.name, message: error.message, code: errorCode(error) } }),
  );
});
