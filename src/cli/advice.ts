// The commands that are suggested after a run. Each repeats the flags that shaped what was measured.
import { augmenterFor } from '../augmenters/index.js';
import type { AugmentResult } from '../client/augmented-file.js';
import type { RunResult } from '../client/tenfold.js';
import { MODELS } from '../models/index.js';
import { AUGMENTER_OPTIONS, MODEL_OPTIONS, OPTIONS, type Options } from '../runs/options/index.js';
import { defaultsFor } from '../runs/planning/efforts.js';
import type { Command } from '../pipelines/spec.js';
import type { Declarations } from '../models/option.js';
import { findingsIn, verdictOn, type Result } from '../runs/report/report.js';
import { noBetterThanMajority } from '../runs/report/verdict.js';
import { commandLine } from '../runs/options/command-line.js';

/** The flags of a command that `other` takes too, less those that only entries outside `kept` have a use for. */
function flagsFor(other: Command, given: Options, kept: Declarations[]): Record<string, unknown> {
  const isOfUse = (key: string) =>
    !(key in MODEL_OPTIONS || key in AUGMENTER_OPTIONS) || kept.some((each) => key in each);
  return Object.fromEntries(Object.entries(given).filter(([key]) => key in OPTIONS[other] && isOfUse(key)));
}

/** The command that writes the very rows of a result: those of the first seed at the largest size. */
function augmentLine(result: Result, { task }: RunResult, file: string, options: Options): string {
  const entry = augmenterFor(result.augmenter, task);
  const [tuned] = options.tune ? (result.settings ?? []) : [];
  const model = !tuned && entry.perModel?.({}) ? result.model : undefined;
  const flags = flagsFor('augment', options, [entry.options, model ? MODELS[model].options : {}]);
  const own = { model, augmenter: result.augmenter, shots: result.shots ?? undefined, name: undefined, tag: undefined };
  return commandLine('augment', file, { ...flags, ...own, ...tuned });
}

export function adviceAfterRun(report: RunResult, file: string | undefined, options: Options): string {
  const { run, results, data, datasets } = report;
  const largest = results.filter(({ shots }) => shots === results.at(-1)!.shots);
  const helped = data === undefined ? largest.filter((result) => verdictOn(result) === 'helped') : [];
  const most = helped.sort((a, b) => b.comparison!.difference - a.comparison!.difference).at(0);
  const pick = { data: datasets && data };
  return [
    `To use the model: ${commandLine('predict', run, pick)} "a text"`,
    'To see its mistakes: tenfold view',
    !noBetterThanMajority(findingsIn(report)[0]) && `To ship it: ${commandLine('export', run, pick)} model`,
    most && file !== undefined && `To get the new rows: ${augmentLine(most, report, file, options)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function adviceAfterAugment({ augmenter, task }: AugmentResult, file: string, options: Options): string {
  const { perModel, options: declared } = augmenterFor(augmenter, task);
  // In `augment`, the model is what picks the rows, and has another default than in `run`.
  const model = options.model ?? (perModel?.({}) ? defaultsFor(task, options.effort).models[0] : undefined);
  const flags = flagsFor('run', options, [declared, MODEL_OPTIONS]);
  return `To learn whether they help: ${commandLine('run', file, { ...flags, model, augmenter })}`;
}
