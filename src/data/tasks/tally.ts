// The counting that every task's scores come from.
import { sum } from '../../base/collections.js';

/** Each from 0 to 100, and 0 where it would divide by zero. */
export interface Rates {
  precision: number;
  recall: number;
  f1: number;
}

export interface LabelScores extends Rates {
  label: string;
  /** Gold rows of the class, or gold mentions of the type. */
  support: number;
}

/** Rates are macro averages for classes, as in scikit-learn, and micro averages for several labels and for spans, as in seqeval. */
export interface Scores extends Rates {
  rows: number;
  /** Over rows, of which all labels must be right. For entities it is over the tokens' BIO tags. */
  accuracy: number;
  /** Where rows have several labels. */
  macroF1?: number;
  /** Of the entities, where rows have a label too. */
  spanF1?: number;
  byType?: LabelScores[];
  /** There too: over rows, of which the label and all mentions must be right. */
  exactMatch?: number;
  /** Every label that is gold or predicted, sorted. */
  byLabel: LabelScores[];
}

/** The labels, or the mentions' types, that a row has, that were predicted for it, and that were predicted rightly. */
export interface Matches {
  gold: string[];
  predicted: string[];
  correct: string[];
}

export const percent = (part: number, whole: number) => (whole === 0 ? 0 : (100 * part) / whole);

const ratesOf = ({ gold, predicted, correct }: Record<keyof Matches, number>): Rates => ({
  precision: percent(correct, predicted),
  recall: percent(correct, gold),
  f1: percent(2 * correct, gold + predicted),
});

/** The rates of each label, with their two averages. */
export function tally(matches: readonly Matches[]): { byLabel: LabelScores[]; micro: Rates; macro: Rates } {
  const counts = new Map<string, Record<keyof Matches, number>>();
  const total = { gold: 0, predicted: 0, correct: 0 };
  for (const kind of ['gold', 'predicted', 'correct'] as const) {
    for (const label of matches.flatMap((row) => row[kind])) {
      const count = counts.get(label) ?? { gold: 0, predicted: 0, correct: 0 };
      counts.set(label, count);
      count[kind]++;
      total[kind]++;
    }
  }
  const byLabel = [...counts]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([label, count]) => ({ label, ...ratesOf(count), support: count.gold }));
  const mean = (rate: keyof Rates) => sum(byLabel.map((scores) => scores[rate])) / Math.max(1, byLabel.length);
  return {
    byLabel,
    micro: ratesOf(total),
    macro: { precision: mean('precision'), recall: mean('recall'), f1: mean('f1') },
  };
}
