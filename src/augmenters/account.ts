import { sum } from '../base/collections.js';
import { counted } from '../base/messages.js';
import { namesIn, type Example } from '../data/example.js';
import type { Review } from '../data/review.js';

/** A candidate that was not kept. Its label is the one that it was written for. */
export type Dropped = Pick<Example, 'text' | 'label' | 'labels' | 'spans' | 'score'> & { reason: string };

/** What became of one class's candidates: generated = dropped + given + kept - taken. */
export interface ClassAccount {
  label: string;
  wanted: number;
  generated: number;
  /** By reason. */
  dropped: Record<string, number>;
  /** Written for this class, and kept in another. */
  given: number;
  /** Written for another class, and kept in this one. */
  taken: number;
  kept: number;
}

/** An augmenter's report on its work. */
export interface Account {
  /** All rows added. */
  added: number;
  /** For generated rows. */
  classes?: ClassAccount[];
  notes: string[];
}

/** Keeps the accounts of the classes while their candidates are sorted out. */
export class Ledger {
  readonly dropped: Dropped[] = [];
  private readonly accounts: Map<string, ClassAccount>;

  /** `candidates` has the label that each was written for. */
  constructor(wanted: Map<string, number>, candidates: readonly string[]) {
    this.accounts = new Map(
      Array.from(wanted, ([label, count]) => [
        label,
        { label, wanted: count, generated: 0, dropped: {}, given: 0, taken: 0, kept: 0 },
      ]),
    );
    for (const label of candidates) this.accounts.get(label)!.generated++;
  }

  get classes(): ClassAccount[] {
    return [...this.accounts.values()];
  }

  /** Counts the candidate as dropped if there is a reason, and says whether it stays. */
  stays({ text, label, score }: { text: string; label: string; score?: number }, reason: string | undefined): boolean {
    if (!reason) return true;
    const { dropped } = this.accounts.get(label)!;
    dropped[reason] = (dropped[reason] ?? 0) + 1;
    this.dropped.push({ text, label, score, reason });
    return false;
  }

  keep(prompted: string, label: string): void {
    this.accounts.get(label)!.kept++;
    if (prompted === label) return;
    this.accounts.get(label)!.taken++;
    this.accounts.get(prompted)!.given++;
  }
}

export const REJECTED = 'rejected in review';

/** The account after a review, and the rejected rows as dropped ones. */
export function withReview(
  before: Account,
  { rejected, corrected }: ReturnType<Review['apply']>,
): { account: Account; dropped: Dropped[] } {
  const isGenerated = ({ origin }: Example) => origin !== 'label-names';
  // A row with several labels counts for its first, whatever a review makes of the set.
  const moved = corrected.filter(({ row }) => isGenerated(row) && !row.labels);
  const classes = before.classes?.map((each) => {
    const out = rejected.filter((row) => namesIn(row)[0] === each.label && isGenerated(row)).length;
    const given = moved.filter(({ row }) => namesIn(row)[0] === each.label).length;
    const taken = moved.filter(({ label }) => label === each.label).length;
    return {
      ...each,
      dropped: out > 0 ? { ...each.dropped, [REJECTED]: out } : each.dropped,
      given: each.given + given,
      taken: each.taken + taken,
      kept: each.kept - out - given + taken,
    };
  });
  const notes = [...before.notes];
  if (rejected.length > 0) notes.push(`Left out ${counted(rejected.length, 'row')} that a review rejected.`);
  if (corrected.length > 0) notes.push(`Relabelled ${counted(corrected.length, 'row')} that a review corrected.`);
  const dropped = rejected.map(({ text, label, labels, spans, score }) => ({
    text,
    label,
    labels,
    spans,
    score,
    reason: REJECTED,
  }));
  return { account: { ...before, classes, notes }, dropped };
}

export function shortfallNote(classes: readonly ClassAccount[]): string[] {
  const short = classes.filter(({ wanted, kept }) => kept < wanted);
  if (short.length === 0) return [];
  const missing = sum(short.map(({ wanted, kept }) => wanted - kept));
  return [
    `${short.length} of ${classes.length} classes got fewer rows than wanted, ${missing} in all: too few candidates passed.`,
  ];
}

/** How many rows an augmenter wrote, and how many of them stayed. */
export function countsOf({ added, classes }: Account): { written: number; kept: number } {
  if (!classes) return { written: added, kept: added };
  return { written: sum(classes.map(({ generated }) => generated)), kept: sum(classes.map(({ kept }) => kept)) };
}
