import type { Findings } from '../tracking/report.js';
import { SCORE_COLUMNS, tabulate } from '../tracking/result-columns.js';
import { footnotes, verdictOf } from '../tracking/verdict.js';
import { table } from './output.js';

export function renderVerdict(report: Findings): string {
  const { rows, align } = tabulate(report.results, [...SCORE_COLUMNS[report.task], 'gain', 'range', 'outcome']);
  const { heading, sentences, best = [] } = verdictOf(report);
  const verdict = [heading, ...sentences.map(({ text }) => `  ${text}`), best].flat();
  return [table(rows, align), footnotes(report).join('\n'), verdict.join('\n')].join('\n\n');
}
