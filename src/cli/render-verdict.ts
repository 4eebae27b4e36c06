import type { Findings } from '../tracking/report.js';
import { scoreColumns, tabulate } from '../tracking/result-columns.js';
import { footnotes, verdictOf } from '../tracking/verdict.js';
import { table } from './output.js';

export function renderVerdict(report: Findings): string {
  const { rows, align } = tabulate(report.results, [
    ...scoreColumns(report.task),
    'gain',
    'range',
    'overControl',
    'outcome',
  ]);
  const { warning, heading, sentences, best = [] } = verdictOf(report);
  const verdict = [heading, ...sentences.map(({ text }) => `  ${text}`), best].flat();
  return [warning, table(rows, align), footnotes(report).join('\n'), verdict.join('\n')].filter(Boolean).join('\n\n');
}
