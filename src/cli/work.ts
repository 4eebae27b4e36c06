// The commands that compute: augment, run and resume.
import { constants } from 'node:os';
import type { Observer } from '../client/events.js';
import { Tenfold, type AugmentResult, type RunResult } from '../client/tenfold.js';
import type { Options } from '../spec/options.js';
import { commandLine, printJson } from './output.js';
import { ProgressDisplay } from './progress-display.js';
import { renderAugmentation } from './render-augmentation.js';
import { renderVerdict } from './render-verdict.js';

type Flags = Options & { json?: boolean };

/** Shows progress, then the result. The first Ctrl-C stops in good order, and a second at once. */
async function follow(
  work: (observer: Observer) => Promise<RunResult | AugmentResult>,
  json?: boolean,
  next?: (result: RunResult | AugmentResult) => string | undefined,
): Promise<number> {
  const display = new ProgressDisplay();
  const stopping = new AbortController();
  let run: string | undefined;
  let stoppedWith = 0;
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.on(signal, () => {
      // npm passes on the Ctrl-C that the terminal has sent already, so two at once count as one.
      setTimeout(() => process.once(signal, () => process.exit(stoppedWith)), 500).unref();
      stoppedWith = 128 + constants.signals[signal];
      stopping.abort();
    });
  }
  try {
    const result = await work({
      signal: stopping.signal,
      note: (message) => display.note(message),
      started: (id) => display.note(`Run ${(run = id)}.`),
      progress: (progress) => display.update(progress),
    });
    display.clear();
    if (json) printJson(result);
    else console.log(`\n${result.command === 'run' ? renderVerdict(result) : renderAugmentation(result)}`);
    const advice = !json && next?.(result);
    if (advice) display.note(`\n${advice}`);
    return 0;
  } catch (error) {
    display.clear();
    if (!stopping.signal.aborted) throw error;
    display.note(`\nStopped. To go on, run the same command again${run ? `, or: tenfold resume ${run}` : '.'}`);
    return stoppedWith;
  }
}

export function runCommand(file: string, { json, ...options }: Flags): Promise<number> {
  const next = (result: RunResult | AugmentResult) => {
    const helped =
      result.command === 'run' ? result.results.filter(({ comparison }) => comparison?.outcome === 'helped') : [];
    const most = helped.sort((a, b) => b.comparison!.difference - a.comparison!.difference).at(0);
    if (!most) return undefined;
    const { format, encoding, textColumn, labelColumn, task, labelNames } = options;
    const reading = { format, encoding, textColumn, labelColumn, task, labelNames };
    return `To get the new rows: ${commandLine('augment', file, { ...reading, augmenter: most.augmenter })}`;
  };
  return follow((observer) => new Tenfold().run(file, options, observer), json, next);
}

export function augmentCommand(file: string, { json, ...options }: Flags): Promise<number> {
  const next = () => `To learn whether they help: ${commandLine('run', file, { ...options, output: undefined })}`;
  return follow((observer) => new Tenfold().augment(file, options, observer), json, next);
}

export function resumeCommand(run: string | undefined, { json }: Flags): Promise<number> {
  return follow((observer) => new Tenfold().resume(run, observer), json);
}
