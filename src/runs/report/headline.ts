// How good a model is, where it fails and what to do next, for the terminal, the page, the report and the model card.
import { counted, formatCount, listed, printable, quoted } from '../../base/messages.js';
import { TASKS } from '../../data/tasks/index.js';
import { methodTitle } from '../../pipelines/cells.js';
import type { ModelSize } from '../../pipelines/spec.js';
import { nextCommand, nextStepOf, type Inputs } from './next-step.js';
import { finalResultOf, headlineOf, metricOf, resultOf, weakestOf, type Findings, type Result } from './report.js';
import { fixed, signed, withSpread } from './result-columns.js';
import { silenceSentences } from './silence.js';
import { modelTitle, noBetterThanMajority, scoredRows } from './verdict.js';

function scoreSentences(findings: Findings, result: Result): string[] {
  const { task, best, scoredOn, majority = 0, firstSeed } = findings;
  const { mean } = headlineOf(task, result);
  const range = best.score ? `, and likely from ${fixed(best.score.low)} to ${fixed(best.score.high)}` : '';
  const all = resultOf(findings, best);
  return [
    `Its ${metricOf(findings)} is ${fixed(mean)} on ${scoredRows(findings)}${range}.`,
    result.spanF1 !== undefined &&
      `Its accuracy on intents is ${fixed(result.accuracy.mean)}, and its F1 on entities ${fixed(result.spanF1.mean)}.`,
    result.seeds > 1 && `That is the mean of ${result.seeds} seeds, and this is the model of the first.`,
    firstSeed !== undefined &&
      `It is the model of the first seed. Over all ${all.seeds} seeds the score is ${withSpread(headlineOf(task, all), all)}.`,
    scoredOn === 'cross-validation' && 'With no test file, that holds only for texts that are like your rows.',
    2 * majority > mean && mean > majority && `Always answering the commonest class scores ${fixed(majority)}.`,
  ].filter((line) => line !== false);
}

function weakestSentence({ task }: Findings, { byLabel }: Result): string | undefined {
  const weak = weakestOf(byLabel);
  if (weak.length === 0) return undefined;
  const [one, many] = TASKS[task].words.name;
  const names = weak.map(({ label, f1 }) => `${quoted(label)} (${fixed(f1)})`).join(', ');
  return `Its weakest ${weak.length > 1 ? `${many} by F1 are` : `${one} by F1 is`} ${names}.`;
}

/** Of `train`. The verdict of a `run` says the same of each augmenter. */
function newRowsSentence(findings: Findings): string | undefined {
  if (!findings.newRows) return undefined;
  const { written, kept, gain } = findings.newRows;
  const result = resultOf(findings, findings.best);
  const learnt = `It also learnt from ${counted(kept, 'new row')}${kept < written ? `, of ${formatCount(written)} written` : ''}.`;
  if (gain !== undefined && result.comparison)
    return `${learnt} They moved its score by ${signed(gain)} points, likely ${signed(result.comparison.low)} to ${signed(result.comparison.high)}.`;
  if (methodTitle(result) === methodTitle(findings.best)) return `${learnt} To measure their gain, give --test.`;
  return `${learnt} Their writer saw all of your rows, so the score is that without them, and only its range allows for them. To measure their gain, give --test.`;
}

const sizeAndSpeed = ({ megabytes, textsPerSecond }: ModelSize) =>
  `${megabytes.toFixed(0)} MB and reads ${textsPerSecond.toFixed(0)} texts a second`;

function studentSentence({ student, best }: Findings): string | undefined {
  if (!student?.weight || !best.weight) return undefined;
  const score = student.score ? `, and scores ${fixed(student.score.mean)}` : '';
  return `It takes ${sizeAndSpeed(best.weight)}. A smaller model that it taught, ${printable(methodTitle(student))}, takes ${sizeAndSpeed(student.weight)}${score}; --student picks that.`;
}

export interface Headline {
  /** Names the model. */
  title: string;
  warning?: string;
  sentences: string[];
  next: string;
  command?: string;
}

/** Without `inputs` it names no file, so that it can be shared. */
export function headlineFor(findings: Findings, inputs?: Inputs): Headline {
  const { best, fewerThanShots = [] } = findings;
  const result = findings.results.length > 0 ? finalResultOf(findings) : undefined;
  const sentences = [
    ...(result ? scoreSentences(findings, result) : ['There was no row to score it on, so its accuracy is unknown.']),
    result && weakestSentence(findings, result),
    result && newRowsSentence(findings),
    ...silenceSentences(findings.task, findings.trust),
    studentSentence(findings),
    fewerThanShots.length > 0 && `--shots asked for more rows than these classes have: ${listed(fewerThanShots, 5)}.`,
  ];
  return {
    title: `Your model is ${modelTitle(best)}.`,
    warning: result && noBetterThanMajority(findings),
    sentences: sentences.filter((line) => typeof line === 'string'),
    next: `Next: ${nextStepOf(findings).sentence}.`,
    command: inputs && nextCommand(findings, inputs),
  };
}

export function headlineLines(findings: Findings, inputs?: Inputs): string[] {
  const { title, warning = [], sentences, next, command } = headlineFor(findings, inputs);
  return [title, warning, sentences, next, command ? `  ${command}` : []].flat();
}
