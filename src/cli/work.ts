// The commands that compute: augment, run and resume.
import { constants } from 'node:os';
import type { Observer } from '../client/events.js';
import { Tenfold, type AugmentResult, type RunResult } from '../client/tenfold.js';
import type { Options } from '../spec/options.js';
import { commandLine, printJson, printNote } from './output.js';
import { ProgressDisplay } from './progress-display.js';
import { renderAugmentation } from './render-augmentation.js';
import { renderDryRun } from './render-dry-run.js';
import { renderRun } from './render-report.js';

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
    else console.log(`\n${result.command === 'run' ? renderRun(result) : renderAugmentation(result)}`);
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

/** What to do with a finished run. */
function adviceOn({ run, results, data, datasets }: RunResult, file: string, options: Options): string {
  const helped = data === undefined ? results.filter(({ comparison }) => comparison?.outcome === 'helped') : [];
  const most = helped.sort((a, b) => b.comparison!.difference - a.comparison!.difference).at(0);
  const { format, encoding, textColumn, labelColumn, task, labelNames } = options;
  const reading = { format, encoding, textColumn, labelColumn, task, labelNames };
  const pick = { data: datasets && data };
  return [
    `To use the best model: ${commandLine('predict', run, pick)} "a text"`,
    `To ship it: ${commandLine('export', run, pick)} FOLDER`,
    ...(most
      ? [`To get the new rows: ${commandLine('augment', file, { ...reading, augmenter: most.augmenter })}`]
      : []),
  ].join('\n');
}

export async function runCommand(
  file: string,
  { json, dryRun, ...options }: Flags & { dryRun?: boolean },
): Promise<number> {
  const next = (result: RunResult | AugmentResult) => adviceOn(result as RunResult, file, options);
  if (!dryRun) return follow((observer) => new Tenfold().run(file, options, observer), json, next);
  const survey = await new Tenfold().dryRun(file, options, { note: printNote });
  if (json) printJson(survey);
  else console.log(`\n${renderDryRun(survey)}`);
  return 0;
}

export function augmentCommand(file: string, { json, ...options }: Flags): Promise<number> {
  const next = () => `To learn whether they help: ${commandLine('run', file, { ...options, output: undefined })}`;
  return follow((observer) => new Tenfold().augment(file, options, observer), json, next);
}

export function resumeCommand(run: string | undefined, { json }: Flags): Promise<number> {
  return follow((observer) => new Tenfold().resume(run, observer), json);
}
