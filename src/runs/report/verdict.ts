// What a run found, in words.
import { augmenterFor, controlOf } from '../../augmenters/index.js';
import { groupBy } from '../../base/collections.js';
import { counted, listed, printable } from '../../base/messages.js';
import { TASKS } from '../../data/tasks/index.js';
import type { Tested, Verdict } from '../../evaluation/compare.js';
import { describeUse } from '../../llm/use.js';
import { titleOf } from '../../models/variants.js';
import { methodTitle } from '../../pipelines/cells.js';
import { headlineOf, metricOf, resultOf, sizeTitle, verdictOn, type Findings, type Result } from './report.js';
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
      'reserved rows': 'that the name reserves',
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
      `${counted(Math.ceil(overlap), 'row')} also in train ${overlap > 1 ? 'count' : 'counts'} only under "whole file".`,
    report.use !== undefined && `At endpoints it used ${describeUse(report.use)}.`,
    notEvaluated.length > 0 && `Not evaluated, for want of rows: ${listed(notEvaluated)}.`,
    ...Array.from(bySettings, ([settings, users]) =>
      bySettings.size === 1
        ? `Rules: ${settings}.`
        : `${users.map((each) => `${each.model} with ${each.augmenter}`).join(', ')}: ${settings}.`,
    ),
  ].filter((line) => line !== false);
}

const rangeOf = ({ low, high }: Tested) => `${signed(low)} to ${signed(high)}`;

function doubtIn(tested: Tested): string {
  if (Math.max(-tested.low, tested.high) <= SMALL) return 'Any effect is small.';
  const missesZero = tested.low > 0 || tested.high < 0;
  const luck = missesZero ? ', but among several comparisons that can be luck' : '';
  return `The effect may be ${rangeOf(tested)}${luck}; more test rows or --seeds would tell.`;
}

export function sentenceOn(result: Result, report: Findings): string {
  const model = titleOf(result.model, result.modelVariant);
  const augmenter = titleOf(result.augmenter, result.augmenterVariant);
  const { comparison, overControl } = result as Result & { comparison: Tested };
  const points = ({ difference }: Tested) => `${fixed(Math.abs(difference))} points of ${metricOf(report)}`;
  const control = controlOf(
    result.augmenter,
    report.task,
    report.results.map((each) => each.augmenter),
  );
  if (comparison.outcome === 'hurt') return `${augmenter} hurt ${model}, by ${points(comparison)}. Leave it out.`;
  if (!overControl) {
    return comparison.outcome === 'helped'
      ? `${augmenter} helped ${model}, by ${points(comparison)}.`
      : `${augmenter} made no clear difference to ${model}. ${doubtIn(comparison)}`;
  }
  const ofControl = signed(comparison.difference - overControl.difference);
  const shares = `${ofControl} from ${control}, and ${signed(overControl.difference)} from its own rows`;
  if (overControl.outcome === 'hurt') return `${augmenter} did worse for ${model} than ${control} alone: ${shares}.`;
  if (verdictOn(result) === 'helped') return `${augmenter} helped ${model}, by ${points(comparison)}: ${shares}.`;
  if (overControl.outcome === 'helped') return `${augmenter} made no clear difference to ${model}: ${shares}.`;
  return `${augmenter} did no clearly better for ${model} than ${control} alone: ${shares}. ${doubtIn(overControl)}`;
}

export function describeBest({ best, overruled, ranked, chosenOn }: Findings): string {
  const name = `Your model is ${printable(methodTitle(best))}`;
  const where = chosenOn === 'cross-validation' ? 'by cross-validation on the training rows' : `on the ${chosenOn}`;

  if (overruled) return `${name}, which clearly beat ${printable(methodTitle(overruled))} ${where}.`;
  if (!ranked) return chosenOn ? `${name}, chosen ${where}.` : `${name}, which is the first; no row could choose.`;
  const check = chosenOn ? `none that was tried ${where} clearly beat it` : 'no row could be spared to check that';
  return `${name}. Of these it is the best in general, and ${check}.`;
}

/** What to say first if the best model is no better than a constant answer. */
export function noBetterThanMajority(report: Findings): string | undefined {
  if (report.majority === undefined) return undefined;
  const score = headlineOf(report.task, resultOf(report, report.best)).mean;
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
  const heading = `Verdict${size}${results[0].seeds === 1 ? ', for this run (--seeds 3 shows whether it holds)' : ''}:`;
  return {
    heading: compared.length > 0 ? heading : `No augmenter was compared${size}.`,
    sentences: (augmented.length > 0 ? augmented : compared).map((result) => ({
      text: sentenceOn(result, report),
      outcome: verdictOn(result),
    })),
    best: largest.length > 1 ? describeBest(report) : undefined,
  };
}
