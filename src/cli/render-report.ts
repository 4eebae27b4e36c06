// A run's results for the terminal, a page, a spreadsheet or a paper.
import { stringify } from 'csv-stringify/sync';
import { markdownText, printable } from '../base/messages.js';
import { escapeFormula } from '../formats/codecs/formulas.js';
import { titleOf } from '../models/variants.js';
import { headlineLines } from '../runs/report/headline.js';
import type { Inputs } from '../runs/report/next-step.js';
import { findingsIn, resultOf, type Findings, type Result, type RunReport } from '../runs/report/report.js';
import { scoreColumns, tabulate } from '../runs/report/result-columns.js';
import { describeBest, footnotes, verdictOf } from '../runs/report/verdict.js';
import { plotCurve } from './curve-plot.js';
import { table } from './output.js';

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
  const plotOf = ({ trust }: Findings) =>
    format === 'table' && trust?.answered !== undefined ? plotCurve(trust.curve!) : [];
  return findingsIn(report)
    .flatMap((findings) => [LAYOUTS[format](sectionOf(findings, finished)), plotOf(findings)].flat())
    .join('\n\n');
}

/** A model gets its headline, a comparison its verdict in words too, and a grid its tables. */
export function renderRun(report: RunReport, inputs?: Inputs): string {
  if (report.data !== undefined) return renderReport(report, 'table');
  const isComparison = report.command === 'run' && report.results.length > 0;
  return [headlineLines(report, inputs).join('\n'), ...(isComparison ? comparisonOf(report) : [])].join('\n\n');
}

function comparisonOf(report: Findings): string[] {
  const { rows, align } = tabulate(
    report.results,
    [...scoreColumns(report.task), 'gain', 'range', 'overControl', 'outcome'],
    resultOf(report, report.best),
  );
  const { heading, sentences, best = [] } = verdictOf(report);
  const verdict = [heading, ...sentences.map(({ text }) => `  ${text}`)];
  return [table(rows, align), [best, footnotes(report)].flat().join('\n'), verdict.join('\n')];
}
