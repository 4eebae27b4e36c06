// What a run found, in words.
import { augmenterFor, controlOf } from '../../augmenters/index.js';
import { groupBy } from '../../base/collections.js';
import { counted, listed, printable } from '../../base/messages.js';
import { TASKS } from '../../data/tasks/index.js';
import type { Tested, Verdict } from '../../evaluation/compare.js';
import { describeUse } from '../../llm/use.js';
import { titleOf } from '../../models/variants.js';
import { methodTitle, type Method } from '../../pipelines/cells.js';
import { finalScoreOf, isDrawn, metricOf, sizeTitle, verdictOn, type Findings, type Result } from './report.js';
import { fixed, signed } from './result-columns.js';

/** An effect whose whole range lies within this many points of zero is called small. */
const SMALL = 2;

/** As in `300 rows of the test file`. */
export function scoredRows(report: Findings): string {
  const rows = counted(Math.round(report.rows), TASKS[report.task].words.row);
  const where =
    {
      'cross-validation': 'by cross-validation',
      'dev file': 'of the dev file',
      'left-over rows': 'that --shots left over',
      'reserved rows': 'that --register set aside',
    }[report.scoredOn as string] ?? 'of the test file';
  return `${rows} ${where}`;
}

export function footnotes(report: Findings): string[] {
  const { results, overlap, notEvaluated } = report;
  if (results.length === 0) return [];
  const describe = ({ settings = [] }: Result) =>
    [...new Set(settings.map(({ p, copies }) => `p ${p}, copies ${copies}`))].join('; ');
  const bySettings = groupBy(
    results.filter(({ settings, augmenterVariant }) => settings && !augmenterVariant),
    describe,
  );
  return [
    `Scored on ${scoredRows(report)}, with ${counted(results[0].plannedSeeds ?? results[0].seeds, 'seed')}.` +
      (results.some(({ comparison }) => comparison)
        ? ` Gain is points of ${metricOf(report)} over ${results[0].augmenter}.`
        : ''),
    results.some(({ comparison }) => comparison?.outcome === 'no clear difference' && comparison.p < 0.05) &&
      'Among several comparisons one can stand out by luck, so a range that only just misses zero is not enough.',

    overlap > 0 &&
      `${counted(Math.ceil(overlap), 'more row is', 'more rows are')} also in the training rows, so only "whole file" counts ${overlap > 1 ? 'them' : 'it'}.`,
    report.use !== undefined && `Large models were used for ${describeUse(report.use)}.`,
    notEvaluated.length > 0 && `No scored row has ${listed(notEvaluated)}.`,
    ...Array.from(bySettings, ([settings, users]) =>
      bySettings.size === 1
        ? `Rules: ${settings}.`
        : `${users.map((each) => `${each.model} with ${each.augmenter}`).join(', ')}: ${settings}.`,
    ),
  ].filter((line) => line !== false);
}

function doubtIn({ low, high }: Tested): string {
  if (Math.max(-low, high) <= SMALL) return 'Any effect is small.';
  return low > 0 || high < 0 ? 'Among several comparisons, that can be luck.' : 'More test rows would tell.';
}

/** An augmenter with a control is judged by what its own rows add to that. */
function sentenceOn(result: Result, report: Findings): string {
  const verdict = verdictOn(result);
  const deciding = result.overControl?.outcome === verdict ? result.overControl : result.comparison!;
  const others = report.results.map((each) => each.augmenter);
  const beyond = deciding === result.overControl ? ` beyond ${controlOf(result.augmenter, report.task, others)}` : '';
  const effect = `${signed(deciding.difference)} points${beyond}, likely ${signed(deciding.low)} to ${signed(deciding.high)}`;
  const [verb, advice] = {
    helped: ['helped', ''],
    hurt: ['hurt', ' Leave it out.'],
    'no clear difference': ['made no clear difference to', ` ${doubtIn(deciding)}`],
  }[verdict];
  const augmenter = titleOf(result.augmenter, result.augmenterVariant);
  return `${augmenter} ${verb} ${titleOf(result.model, result.modelVariant)} (${effect}).${advice}`;
}

export const modelTitle = (method: Method) =>
  printable(method.augmenter === 'none' ? titleOf(method.model, method.modelVariant) : methodTitle(method));

/** Why the final model is the one that it is. */
export function describeBest({ best, overruled, ranked, chosenOn }: Findings): string {
  const name = `Your model is ${modelTitle(best)}`;
  const where = chosenOn === 'cross-validation' ? 'by cross-validation on the training rows' : `on the ${chosenOn}`;
  if (overruled) return `${name}, which clearly beat ${modelTitle(overruled)} ${where}.`;
  if (!ranked) return chosenOn ? `${name}, chosen ${where}.` : `${name}, which is the first; no row could choose.`;
  const check = chosenOn
    ? `nothing that was tried ${where} scored clearly higher`
    : 'test rows are never used to choose';
  return `${name}. It is the usual winner, and ${check}.`;
}

/** What to say first if the best model is no better than a constant answer. */
export function noBetterThanMajority(report: Findings): string | undefined {
  if (report.majority === undefined) return undefined;
  const score = finalScoreOf(report)!;
  if (score > report.majority) return undefined;
  return (
    `Do not ship this model: it scores ${fixed(score)}, and always answering the commonest class scores ${fixed(report.majority)}. ` +
    'Label more rows.'
  );
}

/** What each augmenter did to each model at the largest size, and which is best. */
export function verdictOf(report: Findings): {
  heading: string;
  sentences: { text: string; outcome: Verdict }[];
  best?: string;
} {
  const { results, task } = report;
  const largest = results.filter(({ shots }) => shots === results[results.length - 1].shots);
  const compared = largest.filter(({ comparison }) => comparison);
  const augmented = compared.filter(({ augmenter }) => !augmenterFor(augmenter, task).isControl);
  const size = largest.length < results.length ? ` at ${sizeTitle(task, largest[0])}` : '';
  const [result] = largest;
  const drawn = result.seeds === 1 ? 'for one sample (--seeds 3 draws three)' : `over ${result.seeds} samples`;
  const heading = `Verdict${size}, ${isDrawn(result) ? drawn : 'for these training rows'}:`;
  return {
    heading: compared.length > 0 ? heading : `No augmenter was compared${size}.`,
    sentences: (augmented.length > 0 ? augmented : compared).map((result) => ({
      text: sentenceOn(result, report),
      outcome: verdictOn(result),
    })),
    best: largest.length > 1 ? describeBest(report) : undefined,
  };
}
