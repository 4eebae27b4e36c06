// How true a model's probabilities are, and what it gains by giving only its likeliest answers.
import { groupBy, quantile, range, sum } from '../base/collections.js';
import { percent } from '../data/tasks/tally.js';
import { wilson } from './statistics.js';

/** A label or a mention that a model gave for a row whose truth is known. */
export interface Judged {
  probability: number;
  right: boolean;
}

/** With a threshold, the share of the answers that is given, and how many of those are right. */
export interface CurvePoint {
  threshold: number;
  answered: number;
  accuracy: number;
}

const BINS = 10;
const CURVE_POINTS = 20;
/** A threshold must reach the target by this many standard errors. */
const MARGIN = 0.7;
/** The share of held-out texts that may be too far from every class: by default, and to shut out given texts. */
const MOST_LOST = { usual: 0.02, forOffTopic: 0.2 };

const rightOf = (answers: readonly Judged[]) => answers.filter(({ right }) => right).length;
export const accuracyOf = (answers: readonly Judged[]) => percent(rightOf(answers), answers.length);
const surestFirst = (answers: readonly Judged[]) => answers.toSorted((a, b) => b.probability - a.probability);

/** The expected calibration error (Naeini et al. 2015) in points, over ten bins of equal width. */
export function calibrationError(answers: readonly Judged[]): number {
  const bins = groupBy(answers, ({ probability }) => Math.min(BINS - 1, Math.floor(BINS * probability)));
  const gaps = Array.from(bins.values(), (bin) =>
    Math.abs(rightOf(bin) - sum(bin.map(({ probability }) => probability))),
  );
  return percent(sum(gaps), answers.length);
}

export function curveOf(answers: readonly Judged[]): CurvePoint[] {
  const sorted = surestFirst(answers);
  const counts = new Set(range(CURVE_POINTS).map((i) => Math.ceil(((i + 1) * sorted.length) / CURVE_POINTS)));
  counts.delete(0);
  return Array.from(counts, (count) => ({
    threshold: sorted[count - 1].probability,
    answered: percent(count, sorted.length),
    accuracy: accuracyOf(sorted.slice(0, count)),
  }));
}

/**
 * The lowest threshold over which the held-out answers reach the target with a margin, and so do their own
 * probabilities. If there is none, the margin is given up, and `lacking` is about how many more answers would allow it.
 */
export function thresholdFor(answers: readonly Judged[], target: number): { threshold: number; lacking?: number } {
  const wanted = target / 100;
  const sorted = surestFirst(answers);
  let right = 0;
  let expected = 0;
  const cuts = sorted.flatMap(({ probability, ...answer }, i) => {
    right += Number(answer.right);
    expected += probability;
    const count = i + 1;
    const reaches = Math.min(right, expected) >= wanted * count && sorted[count]?.probability !== probability;
    return reaches ? { probability, count, low: wilson(right / count, count, MARGIN).low } : [];
  });
  const shown = cuts.findLast(({ count, low }) => count >= leastAnswers(wanted) && low >= wanted);
  if (shown) return { threshold: shown.probability };
  const share = ((cuts.at(-1)?.count ?? 0) + 1) / (sorted.length + 2);
  const lacking = Math.max(sorted.length, Math.ceil(leastAnswers(wanted) / share) - sorted.length);
  // With no cut at all, an answer must be surer than every one that was wrong.
  const surestMistake = sorted.find((answer) => !answer.right)?.probability ?? 0;
  const threshold =
    cuts.length > 0
      ? Math.min(cuts.at(-1)!.probability, Math.max(wanted, surestMistake))
      : Math.max(wanted, surestMistake + 1e-6);
  return { threshold: Math.min(threshold, 1), lacking };
}

/** Among fewer answers than this, a single mistake is already too many, so their being right shows nothing. */
const leastAnswers = (wanted: number) => Math.ceil(1 / (1 - wanted) - 1e-9);

/** How close to a class a text must be, from the closeness of held-out rows and of texts known to be off-topic. */
export function closenessFor(held: readonly number[], offTopic: readonly number[], target: number): number | undefined {
  const shutting = offTopic.length > 0 ? quantile(offTopic, target / 100) + 1e-6 : undefined;
  if (held.length === 0) return shutting;
  // A new text falls below the lowest of a few too often, so the floor lies under it by its distance from the next.
  const [lowest, next = lowest] = held.toSorted((a, b) => a - b);
  const usual = held.length * MOST_LOST.usual >= 1 ? quantile(held, MOST_LOST.usual) : 2 * lowest - next;
  return Math.max(usual, Math.min(shutting ?? usual, quantile(held, MOST_LOST.forOffTopic)));
}
