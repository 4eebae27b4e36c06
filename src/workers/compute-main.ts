// The compute process. It runs one activity at a time for the worker that forked it, and ends when that worker does.
import { runActivities } from '../activities/compute.js';
import { StepCache } from '../activities/step-cache.js';
import { errorCode, isExplained } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import { checkDevice } from '../nn/check-device.js';
import { engine } from '../nn/engine.js';
import { servicesFor } from '../planning/services.js';
import { PLAIN_ENGINE } from '../spec/engine.js';
import { STEPS } from '../steps/index.js';
import type { Reply, Request } from './compute-process.js';

const send = (reply: Reply, sent?: () => void) => process.send!(reply, undefined, undefined, sent);

function fail(error: Error, sent?: () => void): void {
  const { name, message, stack } = error;
  send({ error: { name, message, stack, code: errorCode(error), explained: isExplained(error) } }, sent);
}

function serve(settings: Settings): void {
  engine.threads = settings.threads ?? engine.threads;
  const services = servicesFor(settings);
  const steps = new StepCache(services, (done, total) => send({ fraction: done / total }));
  const others: Record<string, (inputs: never) => Promise<unknown>> = { ...runActivities(services), checkDevice };
  process.on('message', (request: Request | 'stop') => {
    if (request === 'stop') return steps.checkpoints.stop() || process.exit();
    const { activity, inputs, info } = request;
    Object.assign(engine, info.engine ?? PLAIN_ENGINE);
    const step = STEPS[activity];
    // It came by the CPU queue, to a machine that may have no GPU.
    if (step && !step.accelerated?.(inputs as never)) engine.provider = 'cpu';
    (step ? steps.once(step, inputs as never, info) : others[activity](inputs as never)).then(
      (result) => send({ done: true, result, memory: process.memoryUsage.rss() }),
      fail,
    );
  });
}

// Its own output goes nowhere, so the worker is told of a crash.
process.on('uncaughtException', (error) => fail(error, () => process.exit(1)));
process.on('disconnect', () => process.exit());
// A signal may reach the whole process group. The worker decides what happens.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
process.once('message', serve);
