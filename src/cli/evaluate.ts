import { InputError } from '../base/errors.js';
import { counted, listed, printable, quoted } from '../base/messages.js';
import { evaluateModel } from '../client/models.js';
import { TASKS } from '../data/tasks/index.js';
import type { LabelScores } from '../data/tasks/tally.js';
import type { EvaluateOptions, Evaluation } from '../evaluation/evaluate.js';
import { hasScope } from '../evaluation/out-of-scope.js';
import { fixed } from '../runs/report/result-columns.js';
import { scopeSentences } from '../runs/report/silence.js';
import { plotCurve } from './curve-plot.js';
import { numberIn } from './flags.js';
import { printJson, printNote, table } from './output.js';

type Flags = Omit<EvaluateOptions, 'threshold'> & { threshold?: string; atLeast?: string; json?: boolean };

/** The terminal shows this many of each list, and `--json` has them all. */
const SHOWN = { labels: 20, confusions: 5, mistakes: 10 };

function summary(found: Evaluation): string[] {
  const { task, score, majority, calibrationError, answered, accuracyOfAnswered, outOfScope, leftOut, unknownLabels } =
    found;
  const { words, describe } = TASKS[task];
  const without = (count: number | undefined, why: string) =>
    Boolean(count) && `Left out ${counted(count!, words.row)} ${why}.`;
  return [
    `${describe(found)}, on ${counted(found.rows, words.row)}${outOfScope ? ' in scope' : ''}. Its ${words.metric} is likely from ${fixed(score.low)} to ${fixed(score.high)}.`,
    majority !== undefined && `Always answering the commonest class scores ${fixed(majority)}.`,
    `Its probabilities are off by ${fixed(calibrationError)} points on average.`,
    answered !== undefined &&
      `Its threshold keeps ${fixed(answered)}% of ${words.answers}, and ${fixed(accuracyOfAnswered!)}% of those are right.`,
    outOfScope !== undefined &&
      `${counted(outOfScope.rows, 'more text is', 'more texts are')} out of scope${outOfScope.labels.length > 0 ? ` (${listed(outOfScope.labels)})` : ''}.`,
    ...scopeSentences(found),
    leftOut.trainedOn === undefined &&
      'This model does not know its training rows, so make sure that the file has none of them.',
    without(leftOut.trainedOn, 'that the model was trained on'),
    without(leftOut.added, 'that Tenfold added'),
    without(leftOut.unusable, 'that cannot be scored; tenfold check shows them'),
    unknownLabels.length > 0 && `The model has never seen ${listed(unknownLabels)}, so those count as mistakes.`,
    unknownLabels.length > 0 && hasScope(task) && 'If such texts should get no answer, give --out-of-scope LABEL.',
  ].filter((line) => line !== false);
}

const heading = (title: string, shown: number, all: number) =>
  `${title}${all > shown ? ` (${shown} of ${all}; --json has them all)` : ''}:`;

function weakestFirst(scores: LabelScores[], [name, names]: [string, string]): string[] {
  const isUntested = ({ support }: LabelScores) => Number(support === 0);
  const weakest = scores.toSorted((a, b) => isUntested(a) - isUntested(b) || a.f1 - b.f1).slice(0, SHOWN.labels);
  const rates = weakest.map(({ label, precision, recall, f1, support }) => [
    label,
    ...[precision, recall, f1].map(fixed),
    String(support),
  ]);
  return [
    heading(`The weakest ${names} first`, SHOWN.labels, scores.length),
    table([[name, 'precision', 'recall', 'F1', 'count'], ...rates], 'lrrrr'),
  ];
}

function render(found: Evaluation): string {
  const { task, byLabel, byType, confusions, mistakes, curve } = found;
  const side = (label?: string) => (label === undefined ? 'nothing' : quoted(label));
  const pair = ({ gold, predicted }: { gold?: string; predicted?: string }) =>
    gold === predicted ? `${side(gold)} with other bounds` : `${side(gold)} taken for ${side(predicted)}`;
  const mistake = ({ predicted, ...row }: Evaluation['mistakes'][number]) =>
    `  ${printable(row.text.slice(0, 100))}\n    ${TASKS[task]
      .confusionsIn({ ...row, origin: '' }, predicted)
      .map(pair)
      .join('; ')}`;
  const sections = [
    summary(found),
    weakestFirst(byLabel, TASKS[task].words.name),
    byType && weakestFirst(byType, TASKS.ner.words.name),
    confusions.length > 0 && [
      heading('Confused', SHOWN.confusions, confusions.length),
      ...confusions.slice(0, SHOWN.confusions).map((each) => `  ${pair(each)}: ${each.count}`),
    ],
    mistakes.length > 0 && [
      heading('Mistakes', SHOWN.mistakes, mistakes.length),
      ...mistakes.slice(0, SHOWN.mistakes).map(mistake),
    ],
    curve.length > 0 && [plotCurve(curve)],
  ];
  return sections.flatMap((lines) => (lines ? lines.join('\n') : [])).join('\n\n');
}

export async function evaluateCommand(
  model: string,
  file: string,
  { json, atLeast, threshold, ...options }: Flags,
): Promise<number> {
  const least = numberIn(atLeast) ?? 0;
  if (!(least >= 0 && least <= 100)) throw new InputError('--at-least must be a number from 0 to 100');
  const found = await evaluateModel(model, file, { ...options, threshold: numberIn(threshold) });
  if (json) printJson(found);
  else console.log(render(found));
  // Rounding must not fail a score that is exactly the least.
  if (found.score.mean >= least - 1e-9) return 0;
  printNote(`Its ${TASKS[found.task].words.metric} of ${found.score.mean.toFixed(2)} is below ${least}.`);
  return 1;
}
