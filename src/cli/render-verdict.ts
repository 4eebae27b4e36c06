import { groupBy } from '../base/collections.js';
import { listed } from '../data/printable.js';
import { counted } from '../data/problems.js';
import { AUGMENTERS } from '../spec/augmenters.js';
import type { Result, RunReport, Spread } from '../tracking/report.js';
import { table } from './output.js';

const fixed = (value: number) => value.toFixed(1);
const signed = (value: number) => `${value < -0.05 ? '-' : '+'}${fixed(Math.abs(value))}`;
const metricOf = ({ task }: RunReport) => (task === 'ner' ? 'F1' : 'accuracy');

function resultsTable(report: RunReport): string {
  const { results, task } = report;
  const spread = ({ mean, sd }: Spread) => fixed(mean) + (results[0].seeds > 1 ? ` ± ${fixed(sd)}` : '');
  const columns: ([title: string, align: string, cell: (result: Result) => string] | false)[] = [
    new Set(results.map(({ shots }) => shots)).size > 1 && ['shots', 'r', ({ shots }) => String(shots)],
    ['model', 'l', ({ model }) => model],
    ['augmenter', 'l', ({ augmenter }) => augmenter],
    task !== 'ner' && ['added', 'r', ({ added }) => (added === undefined ? '' : String(Math.round(added)))],
    task !== 'ner' && ['accuracy', 'r', ({ accuracy }) => spread(accuracy)],
    task === 'ner' && ['precision', 'r', ({ precision }) => fixed(precision.mean)],
    task === 'ner' && ['recall', 'r', ({ recall }) => fixed(recall.mean)],
    [task === 'ner' ? 'F1' : 'macro-F1', 'r', ({ f1 }) => spread(f1)],
    report.overlap > 0 && [
      'whole file',
      'r',
      ({ wholeFile: all }) => (all ? fixed(all[task === 'ner' ? 'f1' : 'accuracy'].mean) : ''),
    ],
    ['gain', 'r', ({ comparison }) => (comparison ? signed(comparison.difference) : '')],
    [
      'likely range',
      'l',
      ({ comparison }) => (comparison ? `${signed(comparison.low)} to ${signed(comparison.high)}` : ''),
    ],
    ['', 'l', ({ comparison }) => comparison?.outcome ?? ''],
  ];
  const shown = columns.filter((column) => column !== false);
  const rows = results.map((result) => shown.map(([, , cell]) => cell(result)));
  return table([shown.map(([title]) => title), ...rows], shown.map(([, align]) => align).join(''));
}

function footnotes(report: RunReport): string[] {
  const { results, scoredOn, overlap, majority, notEvaluated } = report;
  const rows = counted(Math.round(report.rows), report.task === 'ner' ? 'sentence' : 'row');
  const where =
    { 'cross-validation': 'by cross-validation', 'left-over rows': 'that --shots left over' }[scoredOn as string] ??
    'of the test file';
  const describe = ({ settings = [] }: Result) =>
    [...new Set(settings.map(({ p, copies }) => `p ${p}, copies ${copies}`))].join('; ');
  const bySettings = groupBy(
    results.filter(({ settings }) => settings),
    describe,
  );
  return [
    `Scored on ${rows} ${where}, with ${counted(results[0].seeds, 'seed')}.` +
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

function sentenceOn({ model, augmenter, comparison }: Result, report: RunReport): string {
  const { outcome, difference, low, high } = comparison!;
  const points = `${fixed(Math.abs(difference))} points of ${metricOf(report)}`;
  if (outcome === 'helped') return `${augmenter} helped ${model}, by ${points}. Use it.`;
  if (outcome === 'hurt') return `${augmenter} hurt ${model}, by ${points}. Leave it out.`;
  const advice = high - low > 6 ? 'More test rows or --seeds would tell.' : 'Any effect is small.';
  return `${augmenter} made no clear difference to ${model}. ${advice}`;
}

export function renderVerdict(report: RunReport): string {
  const { results, best, chosenOn, scoredOn } = report;
  const largest = results.filter(({ shots }) => shots === results[results.length - 1].shots);
  const compared = largest.filter(({ comparison }) => comparison);
  const augmented = compared.filter(({ augmenter }) => AUGMENTERS[augmenter].kind !== 'control');
  const sentences = (augmented.length > 0 ? augmented : compared).map((result) => `  ${sentenceOn(result, report)}`);
  const heading = results[0].seeds === 1 ? 'Verdict, for this run (--seeds 3 shows whether it holds):' : 'Verdict:';
  const how = chosenOn === 'cross-validation' ? 'by cross-validation on the training rows' : `on the ${chosenOn}`;
  const caution =
    chosenOn === 'cross-validation' && scoredOn === chosenOn
      ? ' The scores above chose it, so its own is a little high.'
      : '';
  const choice = chosenOn
    ? `Best: ${best.model} with ${best.augmenter}, chosen ${how}.${caution}`
    : 'No row could be spared to choose the best on. Give some with --dev.';
  const verdict = [
    ...(sentences.length > 0 ? [heading, ...sentences] : ['No augmenter was compared. Name one with --augmenter.']),
    ...(largest.length > 1 ? [choice] : []),
  ];
  return [resultsTable(report), footnotes(report).join('\n'), verdict.join('\n')].join('\n\n');
}
