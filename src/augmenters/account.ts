import { sum } from '../base/collections.js';
import type { Example } from '../data/example.js';
import { counted } from '../data/problems.js';

/** A candidate that was not kept. Its label is the one that it was written for. */
export type Dropped = Pick<Example, 'text' | 'label' | 'spans' | 'score'> & { reason: string };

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

/** The account once a review has rejected some of the rows, and those rows as dropped ones. */
export function withRejections(
  before: Account,
  rejected: readonly Example[],
): { account: Account; dropped: Dropped[] } {
  const reason = 'rejected in review';
  const classes = before.classes?.map((each) => {
    const count = rejected.filter(({ label, origin }) => label === each.label && origin !== 'label-names').length;
    return count === 0 ? each : { ...each, kept: each.kept - count, dropped: { ...each.dropped, [reason]: count } };
  });
  const notes = [...before.notes, `Left out ${counted(rejected.length, 'row')} that a review rejected.`];
  const dropped = rejected.map(({ text, label, spans, score }) => ({ text, label, spans, score, reason }));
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
