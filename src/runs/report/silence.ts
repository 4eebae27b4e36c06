// What a result, and `evaluate`, say of the texts that a model does not answer.
import { counted } from '../../base/messages.js';
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';
import type { Assessment } from '../../evaluation/trust.js';
import type { Trust } from './report.js';
import { fixed } from './result-columns.js';

export function scopeSentences(found: Partial<Assessment>): string[] {
  const { overallAccuracy, inScopeAnswered, offTopicAnswered } = found;
  if (offTopicAnswered === undefined) return [];
  if (overallAccuracy === undefined)
    return [`It answers ${fixed(offTopicAnswered)}% of off-topic texts like those that you gave.`];
  return [
    `It answers ${fixed(inScopeAnswered!)}% of the texts in scope, and ${fixed(offTopicAnswered)}% of those out of scope.`,
    `Its overall accuracy is ${fixed(overallAccuracy)}, where giving no answer counts as right only for a text that is out of scope.`,
  ];
}

/** Which texts it is set for. */
function expectation({ outOfScope }: Trust): string {
  const sample = 'give --dev a labelled sample of your traffic, with its out-of-scope texts';
  if (!outOfScope) return `That holds only for texts like your rows; for others, ${sample}.`;
  const share = `${outOfScope.share.toFixed(0)}%`;
  return {
    dev: `It is set for traffic like your dev rows, of which ${share} are out of scope.`,
    unlabelled: `It is set for traffic like your unlabelled texts, of which about ${share} are unlike your rows; to be sure, ${sample}.`,
    assumption: `It is set for texts like your rows, with ${share} out of scope among them; for real traffic, give --dev a labelled sample of it, or --unlabelled its texts.`,
  }[outOfScope.from];
}

/** Why a model gave a text no label, although its likeliest one has this probability. */
export function whySilent({ threshold = 0 }: Partial<Trust> = {}, probability: number): string {
  return probability < threshold
    ? `It gives no answer below a probability of ${Math.round(100 * threshold)}%.`
    : 'It gives no answer, since the text is likely to be out of scope.';
}

export function silenceSentences(task: TaskName, trust?: Trust): string[] {
  if (!trust || (trust.target ?? trust.answered) === undefined) return [];
  const { target, threshold, answered, accuracyOfAnswered, moreRows } = trust;
  const { row, answers } = TASKS[task].words;
  const fared = answered ? `, and ${fixed(accuracyOfAnswered!)}% of those were right` : '';
  return [
    target === undefined
      ? 'It gives no answer where a text is likelier to be out of scope.'
      : `It answers only from a probability of ${threshold!.toFixed(3)}, to be right ${target}% of the time.`,
    answered !== undefined && `That kept ${fixed(answered)}% of ${answers}${fared}.`,
    ...scopeSentences(trust),
    TASKS[task].annotations.includes('labels') ? expectation(trust) : 'That holds only for texts like your rows.',
    moreRows !== undefined &&
      `Your rows cannot show that it reaches ${target}%; about ${counted(moreRows, `more ${row}`)} would.`,
  ].filter((line) => line !== false);
}
