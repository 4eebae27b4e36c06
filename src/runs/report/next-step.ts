// The one thing that would do most for a model now.
import { relative } from 'node:path';
import { counted, quoted } from '../../base/messages.js';
import { TASKS } from '../../data/tasks/index.js';
import { commandLine } from '../options/command-line.js';
import type { Options } from '../options/index.js';
import { LABEL_OPTIONS } from '../options/labelling.js';
import { PROMPT_OPTIONS } from '../options/prompts.js';
import { isS3 } from '../../store/s3-url.js';
import { isOfNames, type RunRecord } from '../records.js';
import type { Findings } from './report.js';

/** An interval wider than this many points says too little to act on. */
const VAGUE = 25;

export interface NextStep {
  sentence: string;
  /** The command that helps with it. */
  helper?: 'prompts' | 'label';
}

export function nextStepOf({ task, best, confused, scoredOn, rows, results, fewRows }: Findings): NextStep {
  const { row } = TASKS[task].words;
  if (fewRows) return { sentence: 'have a large model write more rows, which any chat can do', helper: 'prompts' };
  if (results.length === 0) return { sentence: `label some ${row}s, and give them as --test to learn how good it is` };
  if (best.score && best.score.high - best.score.low > VAGUE) {
    const purpose = scoredOn === 'test file' ? ' for the test file' : '';
    return {
      sentence: `label more ${row}s${purpose}, as ${counted(Math.round(rows), row)} cannot tell how good it is`,
    };
  }
  if (!confused) return { sentence: 'try it on texts of your own, since it made no mistake here' };
  const { gold, predicted, count } = confused;
  const sentence =
    gold && predicted && gold !== predicted
      ? `label more ${row}s of ${quoted(gold)} and ${quoted(predicted)}, which it confused ${counted(count, 'time')}`
      : `label more ${row}s with ${quoted((gold ?? predicted)!)}, where it made ${counted(count, 'mistake')}`;
  return { sentence, helper: 'label' };
}

/** What a run was started with. With names alone it has no `file`. */
export interface Inputs {
  file?: string;
  options: Options;
}

export function inputsOfRun(record: RunRecord): Inputs {
  const { file, options } = record;
  const path = isS3(file) ? file : relative('', file);
  return isOfNames(record) ? { options: { ...options, labelNames: path } } : { file: path, options };
}

/** The command for the next step, if the run's inputs give all that it needs. */
export function nextCommand(findings: Findings, { file, options }: Inputs): string | undefined {
  const { helper } = nextStepOf(findings);
  if (!helper || findings.data !== undefined || (helper === 'label' && !options.unlabelled)) return undefined;
  const taken = { prompts: PROMPT_OPTIONS, label: LABEL_OPTIONS }[helper];
  const flags = Object.entries(options).filter(([key]) => key in taken && key !== 'force');
  return commandLine(helper, file, Object.fromEntries(flags));
}
