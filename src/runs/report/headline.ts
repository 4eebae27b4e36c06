// The answer that a result leads with, in the terminal, the page, the report and the model card alike.
import { augmenterFor } from '../../augmenters/index.js';
import { counted, formatCount, listed, printable, quoted } from '../../base/messages.js';
import { TASKS } from '../../data/tasks/index.js';
import { titleOf } from '../../models/variants.js';
import { methodTitle } from '../../pipelines/cells.js';
import type { ModelSize } from '../../pipelines/spec.js';
import { headlineOf, metricOf, resultOf, type Findings, type Result } from './report.js';
import { fixed, signed } from './result-columns.js';
import { silenceSentences } from './silence.js';
import { noBetterThanMajority, scoredRows, sentenceOn } from './verdict.js';

const WEAKEST = 3;
/** An interval wider than this many points says too little to act on. */
const VAGUE = 25;
/** Not for a test file, whose rows must be drawn at random. */
const PICKING = '; tenfold label FILE --unlabelled TEXTS picks the most useful';

function likelyScore(findings: Findings, result: Result): string[] {
  const { task, best, scoredOn, majority } = findings;
  const range = best.score ? `, and likely from ${fixed(best.score.low)} to ${fixed(best.score.high)}` : '';
  const second = result.spanF1
    ? ` Its accuracy on intents is ${fixed(result.accuracy.mean)}, and its F1 on entities ${fixed(result.spanF1.mean)}.`
    : '';
  return [
    `Its ${metricOf(findings)} is ${fixed(headlineOf(task, result).mean)} on ${scoredRows(findings)}${range}.${second}`,
    scoredOn === 'cross-validation' && 'With no test file, that holds only for texts that are like your rows.',
    majority !== undefined && `Always answering the commonest class scores ${fixed(majority)}.`,
  ].filter((line) => line !== false);
}

function weakest({ task }: Findings, { byLabel }: Result): string | undefined {
  const scored = byLabel.filter(({ support }) => support > 0);
  const weak = scored
    .filter(({ f1 }) => f1 < 100)
    .sort((a, b) => a.f1 - b.f1 || b.support - a.support)
    .slice(0, Math.min(WEAKEST, scored.length - 1));
  if (weak.length === 0) return undefined;
  const [one, many] = TASKS[task].words.name;
  const names = weak.map(({ label, f1 }) => `${quoted(label)} (${f1.toFixed(0)})`).join(', ');
  return `Its weakest ${weak.length > 1 ? `${many} by F1 are` : `${one} by F1 is`} ${names}.`;
}

/** What the best model's augmenter did for it, or else what the most promising one did. */
function newRows(findings: Findings, result: Result): string | undefined {
  if (findings.newRows) {
    const { written, kept, gain } = findings.newRows;
    const learnt = `It also learnt from ${counted(kept, 'new row')}${kept < written ? `, of ${formatCount(written)} written` : ''}.`;
    if (gain !== undefined && result.comparison)
      return `${learnt} They moved its score by ${signed(gain)} points, likely ${signed(result.comparison.low)} to ${signed(result.comparison.high)}.`;
    if (methodTitle(result) === methodTitle(findings.best)) return `${learnt} To measure their gain, give --test.`;
    return `${learnt} Their writer saw all of your rows, so the score is that without them, and only its range allows for them. To measure their gain, give --test.`;
  }
  const subject = result.comparison ? result : findings.verdictOn && resultOf(findings, findings.verdictOn);
  return subject && `New rows: ${printable(sentenceOn(subject, findings))}`;
}

function disputed({ task, trust }: Findings): string | undefined {
  if (!trust?.disputed) return undefined;
  const rows = counted(trust.disputed, `held-out ${TASKS[task].words.row}`);
  return `It was sure of another answer for ${rows}, so some labels may be wrong. tenfold check FILE --suspects lists them.`;
}

const sizeAndSpeed = ({ megabytes, textsPerSecond }: ModelSize) =>
  `${megabytes.toFixed(0)} MB and reads ${textsPerSecond.toFixed(0)} texts a second`;

function smaller({ student, best }: Findings): string | undefined {
  if (!student?.weight || !best.weight) return undefined;
  const score = student.score ? `, and scores ${fixed(student.score.mean)}` : '';
  return `It takes ${sizeAndSpeed(best.weight)}. Its student, ${printable(methodTitle(student))}, takes ${sizeAndSpeed(student.weight)}${score}; --student picks that.`;
}

function nextStep(findings: Findings, result?: Result): string {
  const { task, best, confused, scoredOn, results } = findings;
  const { row } = TASKS[task].words;
  if (!result) return `label some ${row}s, and give them as --test to learn how good it is`;
  if (best.score && best.score.high - best.score.low > VAGUE)
    return `label more ${row}s${scoredOn === 'test file' ? ' for the test file' : ''}, as ${counted(Math.round(findings.rows), row)} cannot tell how good it is`;
  if (confused?.gold && confused.predicted && confused.gold !== confused.predicted)
    return `label more ${row}s of ${quoted(confused.gold)} and ${quoted(confused.predicted)}, which it confused ${counted(confused.count, 'time')}${PICKING}`;
  if (confused)
    return `label more ${row}s with ${quoted((confused.gold ?? confused.predicted)!)}, where it made ${counted(confused.count, 'mistake')}${PICKING}`;
  const hasPool = results.some(({ augmenter }) => augmenterFor(augmenter, task).needsUnlabelled);
  return hasPool ? `label more ${row}s${PICKING}` : 'give it real texts without labels, with --unlabelled';
}

export interface Headline {
  /** Names the model. */
  title: string;
  warning?: string;
  sentences: string[];
  next: string;
}

export function headlineFor(findings: Findings): Headline {
  const { best, fewerThanShots = [] } = findings;
  const result = findings.results.length > 0 ? resultOf(findings, best) : undefined;
  const name = best.augmenter === 'none' ? titleOf(best.model, best.modelVariant) : methodTitle(best);
  const sentences = [
    ...(result ? likelyScore(findings, result) : ['No row was there to score it, so its accuracy is unknown.']),
    result && weakest(findings, result),
    result && newRows(findings, result),
    disputed(findings),
    ...silenceSentences(findings.task, findings.trust),
    smaller(findings),
    fewerThanShots.length > 0 && `--shots asked for more rows than these classes have: ${listed(fewerThanShots, 5)}.`,
  ];
  return {
    title: `Your model is ${printable(name)}.`,
    warning: result && noBetterThanMajority(findings),
    sentences: sentences.filter((line) => typeof line === 'string'),
    next: `Next: ${nextStep(findings, result)}.`,
  };
}

export function headlineLines(findings: Findings): string[] {
  const { title, warning = [], sentences, next } = headlineFor(findings);
  return [title, warning, sentences, next].flat();
}
