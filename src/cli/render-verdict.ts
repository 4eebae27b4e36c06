import { headlineLines } from '../tracking/headline.js';
import { resultOf, type Findings } from '../tracking/report.js';
import { scoreColumns, tabulate } from '../tracking/result-columns.js';
import { footnotes, verdictOf } from '../tracking/verdict.js';
import { plotCurve } from './curve-plot.js';
import { table } from './output.js';

export function renderVerdict(report: Findings): string {
  const headline = headlineLines(report).join('\n');
  if (report.results.length === 0) return headline;
  const { rows, align } = tabulate(
    report.results,
    [...scoreColumns(report.task), 'gain', 'range', 'overControl', 'outcome'],
    resultOf(report, report.best),
  );
  const { heading, sentences, best = [] } = verdictOf(report);
  const verdict = [heading, ...sentences.map(({ text }) => `  ${text}`)];
  const plot = report.trust?.answered !== undefined && plotCurve(report.trust.curve!);
  return [headline, plot, table(rows, align), [best, footnotes(report)].flat().join('\n'), verdict.join('\n')]
    .filter(Boolean)
    .join('\n\n');
}
