// A run's results for the terminal, a page, a spreadsheet or a paper.
import { stringify } from 'csv-stringify/sync';
import { markdownText } from '../base/markdown.js';
import { escapeFormula } from '../data/formats/formulas.js';
import { printable } from '../data/printable.js';
import { titleOf } from '../spec/variants.js';
import { headlineLines } from '../tracking/headline.js';
import { findingsIn, resultOf, type Findings, type Result, type RunReport } from '../tracking/report.js';
import { scoreColumns, tabulate } from '../tracking/result-columns.js';
import { describeBest, footnotes } from '../tracking/verdict.js';
import { table } from './output.js';
import { renderVerdict } from './render-verdict.js';

const LEGEND =
  '* helped and † hurt, where p is below 0.05. All three p-values have Holm’s correction; the range has not.';

interface Section {
  title?: string;
  /** What it leads with, once the run has finished. */
  headline: string[];
  rows: string[][];
  align: string;
  notes: string[];
}

function sectionOf(findings: Findings, finished: boolean): Section {
  const { data, task, results } = findings;
  return {
    title: data && printable(data),
    headline: finished ? headlineLines(findings) : [],
    ...tabulate(
      results,
      [
        'seeds',
        ...scoreColumns(task),
        'gain',
        'mark',
        'range',
        'overControl',
        'p',
        'pairedT',
        'mcnemar',
        'fidelity',
        'novelty',
        'diversity',
      ],
      finished ? resultOf(findings, findings.best) : undefined,
    ),
    notes: [
      ...footnotes(findings),
      ...(results.some(({ comparison }) => comparison) ? [LEGEND] : []),
      ...(finished && results.length > 1 ? [describeBest(findings)] : []),
    ],
  };
}

const LATEX: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '±': '$\\pm$',
  '†': '\\dag{}',
  '→': '$\\rightarrow$',
  '’': "'",
};

const latexText = (text: string) =>
  printable(text)
    .replace(/[\\~^<>|±†→’{}$&#%_]/g, (mark) => LATEX[mark] ?? `\\${mark}`)
    .replace(/(?<=^| )-(?=\d)/g, '$$-$$')
    .replaceAll('--', '-{}-');

const LAYOUTS = {
  table: ({ title, headline, rows, align, notes }: Section) =>
    [title, headline.join('\n'), rows.length > 1 && table(rows, align), notes.join('\n')].filter(Boolean).join('\n\n'),

  markdown({ title, headline, rows, align, notes }: Section) {
    const [header, ...body] = rows.map((row) => row.map((cell) => markdownText(printable(cell))));
    const lines = [header, Array.from(align, (side) => (side === 'r' ? '--:' : ':--')), ...body].map(
      (row) => `| ${row.join(' | ')} |`,
    );
    return [
      title && `## ${markdownText(title)}`,
      markdownText(headline.join(' ')),
      body.length > 0 && lines.join('\n'),
      markdownText(notes.join(' ')),
    ]
      .filter(Boolean)
      .join('\n\n');
  },

  latex({ title, rows, align, notes }: Section) {
    const [header, ...body] = rows.map((row) => `${row.map(latexText).join(' & ')} \\\\`);
    return [
      '% Needs \\usepackage{booktabs,graphicx}',
      ...['\\begin{table*}', '\\centering', '\\resizebox{\\linewidth}{!}{%', `\\begin{tabular}{${align}}`],
      ...['\\toprule', header, '\\midrule', ...body, '\\bottomrule', '\\end{tabular}}'],
      `\\caption{${latexText([title && `${title}.`, ...notes].filter(Boolean).join(' '))}}`,
      '\\end{table*}',
    ].join('\n');
  },
};

/** One number a cell, unrounded. */
function csvRecord(result: Result) {
  const {
    data = '',
    shots,
    seeds,
    plannedSeeds = seeds,
    accuracy,
    f1,
    comparison,
    added,
    fidelity,
    novelty,
    diversity,
  } = result;
  const cell = (text: string) => escapeFormula(printable(text));
  return {
    data: cell(data),
    shots: shots ?? 'all',
    model: cell(titleOf(result.model, result.modelVariant)),
    augmenter: cell(titleOf(result.augmenter, result.augmenterVariant)),
    seeds,
    planned_seeds: plannedSeeds,
    added,
    accuracy: accuracy.mean,
    accuracy_sd: accuracy.sd,
    f1: f1.mean,
    f1_sd: f1.sd,
    gain: comparison?.difference,
    low: comparison?.low,
    high: comparison?.high,
    outcome: comparison?.outcome,
    p_holm: comparison?.adjustedP,
    t_test_holm: comparison?.adjustedPairedT,
    mcnemar_holm: comparison?.adjustedMcnemar,
    fidelity,
    novelty,
    diversity,
    over_control: result.overControl?.difference,
    over_control_outcome: result.overControl?.outcome,
  };
}

export type ReportFormat = keyof typeof LAYOUTS | 'csv';

export function renderReport(report: RunReport, format: ReportFormat, finished = true): string {
  if (format === 'csv') return stringify(report.results.map(csvRecord), { header: true, eof: false });
  return findingsIn(report)
    .map((findings) => LAYOUTS[format](sectionOf(findings, finished)))
    .join('\n\n');
}

/** A grid gets its tables, and any other run its verdict in words. */
export function renderRun(report: RunReport): string {
  return report.data === undefined ? renderVerdict(report) : renderReport(report, 'table');
}
