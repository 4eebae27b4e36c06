// The columns that a table of results can have.
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';
import { titleOf } from '../../models/variants.js';
import { isDrawn, sizeOf, verdictOn, type Result, type Spread } from './report.js';

export interface Column {
  title: string;
  align: 'l' | 'r';
  /** Undefined for a blank. */
  cell: (result: Result) => string | undefined;
}

export const fixed = (value: number) => value.toFixed(1);
export const signed = (value: number) => `${value < -0.05 ? '-' : '+'}${fixed(Math.abs(value))}`;
const pValue = (p: number) => (p < 0.001 ? '<0.001' : p.toFixed(3));

const text = (title: string, cell: Column['cell']): Column => ({ title, align: 'l', cell });

function number(title: string, of: (result: Result) => number | undefined, show = fixed): Column {
  return { title, align: 'r', cell: (result) => (of(result) === undefined ? undefined : show(of(result)!)) };
}

/** Seeds that all drew the whole file, and scored alike, say nothing of how far a score may vary. */
export function withSpread({ mean, sd }: Spread, result: Result): string {
  const isRepeated = !isDrawn(result) && sd < 1e-9;
  return fixed(mean) + (result.seeds > 1 && !isRepeated ? ` ± ${fixed(sd)}` : '');
}

function spread(title: string, of: (result: Result) => Spread | undefined): Column {
  return { title, align: 'r', cell: (result) => of(result) && withSpread(of(result)!, result) };
}

export const COLUMNS = {
  shots: { title: 'shots', align: 'r', cell: sizeOf },
  model: text('model', ({ model, modelVariant }) => titleOf(model, modelVariant)),
  augmenter: text('augmenter', ({ augmenter, augmenterVariant }) => titleOf(augmenter, augmenterVariant)),
  seeds: {
    title: 'seeds',
    align: 'r',
    cell: ({ seeds, plannedSeeds }) => (plannedSeeds ? `${seeds} of ${plannedSeeds}` : String(seeds)),
  },
  added: number(
    'added',
    ({ added }) => added,
    (count) => String(Math.round(count)),
  ),
  accuracy: spread('accuracy', ({ accuracy }) => accuracy),
  exactMatch: spread('exact match', ({ accuracy }) => accuracy),
  jointMatch: spread('exact match', ({ exactMatch }) => exactMatch),
  macroF1: spread('macro-F1', ({ macroF1, f1 }) => macroF1 ?? f1),
  microF1: spread('micro-F1', ({ f1 }) => f1),
  precision: number('precision', ({ precision }) => precision.mean),
  recall: number('recall', ({ recall }) => recall.mean),
  spanF1: spread('F1', ({ f1 }) => f1),
  entityF1: spread('entity F1', ({ spanF1 }) => spanF1),
  wholeAccuracy: number('whole file', ({ wholeFile }) => wholeFile?.accuracy.mean),
  wholeF1: number('whole file', ({ wholeFile }) => wholeFile?.f1.mean),
  gain: number('gain', ({ comparison }) => comparison?.difference, signed),
  range: text(
    'likely range',
    ({ comparison }) => comparison && `${signed(comparison.low)} to ${signed(comparison.high)}`,
  ),
  outcome: text('', (result) => result.comparison && verdictOn(result)),
  mark: text('', ({ comparison }) => ({ helped: '*', hurt: '†' })[comparison?.outcome as string]),
  overControl: number('over control', ({ overControl }) => overControl?.difference, signed),
  p: number('p', ({ comparison }) => comparison?.adjustedP, pValue),
  pairedT: number('t-test', ({ comparison }) => comparison?.adjustedPairedT, pValue),
  mcnemar: number('McNemar', ({ comparison }) => comparison?.adjustedMcnemar, pValue),
  fidelity: number('fidelity', ({ fidelity }) => fidelity),
  novelty: number('novelty', ({ novelty }) => novelty),
  diversity: number('diversity', ({ diversity }) => diversity),
} satisfies Record<string, Column>;

export type ColumnName = keyof typeof COLUMNS;

export const scoreColumns = (task: TaskName): ColumnName[] => ['added', ...TASKS[task].columns];

/** The header and the rows, without the columns that are all blank, with an arrow at `final`, and each column's alignment. */
export function tabulate(results: Result[], names: ColumnName[], final?: Result): { rows: string[][]; align: string } {
  const sized = new Set(results.map(({ shots }) => shots)).size > 1;
  const named = [...(sized ? ['shots' as const] : []), 'model' as const, 'augmenter' as const, ...names].map(
    (name): Column => COLUMNS[name],
  );
  const mark = text('', (result) => (result === final ? '→' : undefined));
  const columns = [mark, ...named].filter(({ cell }) => results.some((result) => cell(result) !== undefined));
  return {
    rows: [
      columns.map(({ title }) => title),
      ...results.map((result) => columns.map(({ cell }) => cell(result) ?? '')),
    ],
    align: columns.map(({ align }) => align).join(''),
  };
}
