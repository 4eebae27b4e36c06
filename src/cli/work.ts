// The commands that compute: augment, train, run and resume.
import { constants } from 'node:os';
import type { AugmentResult } from '../client/augmented-file.js';
import type { Observer } from '../client/events.js';
import { Tenfold, type RunResult } from '../client/tenfold.js';
import type { Command } from '../pipelines/spec.js';
import type { Options } from '../runs/options/index.js';
import { describeDecision } from '../registry/named-models.js';
import type { Inputs } from '../runs/report/next-step.js';
import { adviceAfterAugment, adviceAfterRun } from './advice.js';
import { showStatus } from './history.js';
import { printJson, printNote } from './output.js';
import { ProgressDisplay } from './progress-display.js';
import { renderAugmentation } from './render-augmentation.js';
import { renderDryRun } from './render-dry-run.js';
import { renderRun } from './render-report.js';

type Flags = Options & { json?: boolean; detach?: boolean; dryRun?: boolean };

function render(result: RunResult | AugmentResult, inputs?: Inputs): string {
  if (result.command === 'augment') return renderAugmentation(result);
  const decisions = result.registered?.map((each) => describeDecision(each.name, each)) ?? [];
  return [renderRun(result, inputs), ...decisions].join('\n');
}

const adviceAfter = (result: RunResult | AugmentResult, { file, options }: Inputs) =>
  result.command === 'augment' ? adviceAfterAugment(result, file!, options) : adviceAfterRun(result, file, options);

/** Shows progress, then the result. The first Ctrl-C stops in good order, and a second at once. */
async function follow(
  work: (observer: Observer) => Promise<RunResult | AugmentResult>,
  json?: boolean,
  inputs?: Inputs,
): Promise<number> {
  const display = new ProgressDisplay();
  const stopping = new AbortController();
  let run: string | undefined;
  let standing: boolean | undefined;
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
      started(id, how) {
        run = id;
        standing = how.standing;
        display.note(`Run ${id}.`);
      },
      progress: (progress) => display.update(progress),
    });
    display.clear();
    if (json) printJson(result);
    else console.log(`\n${render(result, inputs)}`);
    if (!json && inputs) display.note(`\n${adviceAfter(result, inputs)}`);
    return 0;
  } catch (error) {
    display.clear();
    if (!stopping.signal.aborted) throw error;
    if (standing)
      display.note(`\nThe run goes on. To follow it: tenfold resume ${run}\nTo stop it: tenfold cancel ${run}`);
    else display.note(`\nStopped. To go on, run the same command again${run ? `, or: tenfold resume ${run}` : '.'}`);
    return stoppedWith;
  }
}

async function showDryRun(
  command: Command,
  file: string | undefined,
  options: Options,
  json?: boolean,
): Promise<number> {
  const survey = await new Tenfold().dryRun(file, options, { note: printNote }, command);
  if (json) printJson(survey);
  else console.log(`\n${renderDryRun(survey)}`);
  return 0;
}

export const modelCommand =
  (command: 'train' | 'run') =>
  async (file: string | undefined, { json, dryRun, detach, ...options }: Flags): Promise<number> => {
    if (detach) return showStatus(await new Tenfold().submit(file, options, { note: printNote }, command), { json });
    if (dryRun) return showDryRun(command, file, options, json);
    return follow((observer) => new Tenfold()[command](file, options, observer), json, { file, options });
  };

export function augmentCommand(file: string, { json, dryRun, ...options }: Flags): Promise<number> {
  if (dryRun) return showDryRun('augment', file, options, json);

  return follow((observer) => new Tenfold().augment(file, options, observer), json, { file, options });
}

export async function resumeCommand(run: string | undefined, { json, detach, force }: Flags): Promise<number> {
  if (detach) return showStatus(await new Tenfold().resubmit(run, { note: printNote }), { json });
  return follow((observer) => new Tenfold().resume(run, observer, { force }), json);
}
