// What a run found, in words.
import { groupBy } from '../base/collections.js';
import { listed, printable } from '../data/printable.js';
import { counted } from '../data/problems.js';
import type { Outcome } from '../evaluation/compare.js';
import { AUGMENTERS } from '../spec/augmenters.js';
import { titleOf } from '../spec/settings.js';
import { choiceTitle, type Findings, type Result } from './report.js';
import { fixed } from './result-columns.js';

export const metricOf = ({ task }: Pick<Findings, 'task'>) => (task === 'ner' ? 'F1' : 'accuracy');

export function footnotes(report: Findings): string[] {
  const { results, scoredOn, overlap, majority, notEvaluated } = report;
  const rows = counted(Math.round(report.rows), report.task === 'ner' ? 'sentence' : 'row');
  const where =
    {
      'cross-validation': 'by cross-validation',
      'left-over rows': 'that --shots left over',
      'reserved rows': 'that the name reserves',
    }[scoredOn as string] ?? 'of the test file';
  const describe = ({ settings = [] }: Result) =>
    [...new Set(settings.map(({ p, copies }) => `p ${p}, copies ${copies}`))].join('; ');
  const bySettings = groupBy(
    results.filter(({ settings, augmenterVariant }) => settings && !augmenterVariant),
    describe,
  );
  return [
    `Scored on ${rows} ${where}, with ${counted(results[0].plannedSeeds ?? results[0].seeds, 'seed')}.` +
      (results.some(({ comparison }) => comparison) ? ` Gain is points of ${metricOf(report)} over none.` : ''),
    results.some(({ comparison }) => comparison?.outcome === 'no clear difference' && comparison.p < 0.05) &&
      'Among several comparisons one can stand out by luck, so a range that only just misses zero is not enough.',
    majority !== undefined && `Always answering the commonest class scores ${fixed(majority)}.`,
    overlap > 0 &&
      `${counted(Math.ceil(overlap), 'row')} also in train ${overlap > 1 ? 'count' : 'counts'} only under "whole file".`,
    notEvaluated.length > 0 && `Not evaluated, for want of rows: ${listed(notEvaluated)}.`,
    ...Array.from(bySettings, ([settings, users]) =>
      bySettings.size === 1
        ? `Rules: ${settings}.`
        : `${users.map((each) => `${each.model} with ${each.augmenter}`).join(', ')}: ${settings}.`,
    ),
  ].filter((line) => line !== false);
}

function sentenceOn(result: Result, report: Findings): string {
  const [model, augmenter] = [
    titleOf(result.model, result.modelVariant),
    titleOf(result.augmenter, result.augmenterVariant),
  ];
  const { outcome, difference, low, high } = result.comparison!;
  const points = `${fixed(Math.abs(difference))} points of ${metricOf(report)}`;
  if (outcome === 'helped') return `${augmenter} helped ${model}, by ${points}. Use it.`;
  if (outcome === 'hurt') return `${augmenter} hurt ${model}, by ${points}. Leave it out.`;
  const advice = high - low > 6 ? 'More test rows or --seeds would tell.' : 'Any effect is small.';
  return `${augmenter} made no clear difference to ${model}. ${advice}`;
}

export function describeBest({ best, chosenOn, scoredOn }: Findings): string {
  if (!chosenOn) return 'No row could be spared to choose the best on. Give some with --dev.';
  const how = chosenOn === 'cross-validation' ? 'by cross-validation on the training rows' : `on the ${chosenOn}`;
  const caution =
    chosenOn === 'cross-validation' && scoredOn === chosenOn
      ? ' The scores above chose it, so its own is a little high.'
      : '';
  return `Best: ${printable(choiceTitle(best))}, chosen ${how}.${caution}`;
}

/** What each augmenter did to each model at the largest size, and which is best. */
export function verdictOf(report: Findings): {
  heading: string;
  sentences: { text: string; outcome: Outcome }[];
  best?: string;
} {
  const { results } = report;
  const largest = results.filter(({ shots }) => shots === results[results.length - 1].shots);
  const compared = largest.filter(({ comparison }) => comparison);
  const augmented = compared.filter(({ augmenter }) => AUGMENTERS[augmenter].kind !== 'control');
  const heading = results[0].seeds === 1 ? 'Verdict, for this run (--seeds 3 shows whether it holds):' : 'Verdict:';
  return {
    heading: compared.length > 0 ? heading : 'No augmenter was compared. Name one with --augmenter.',
    sentences: (augmented.length > 0 ? augmented : compared).map((result) => ({
      text: sentenceOn(result, report),
      outcome: result.comparison!.outcome,
    })),
    best: largest.length > 1 ? describeBest(report) : undefined,
  };
}
