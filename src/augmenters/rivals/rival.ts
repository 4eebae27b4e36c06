// What the rivals of LAMBADA share. None has a judge: a sound candidate keeps the label that it was written for.
import { groupBy, range } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import type { Example, Labelled } from '../../data/example.js';
import { Ledger, type ClassAccount, type Dropped } from '../account.js';
import type { Candidate } from '../lambada/generate.js';
import { screen } from '../lambada/screen.js';
import { keepsNegations } from '../negation.js';

/** Candidates written for each row wanted. Some are copies or repeats. */
export const TRIES = 3;

export interface RivalInput {
  rows: readonly Labelled[];
  wanted: Map<string, number>;
  seed: number;
}

/** The rows to edit, each class's in turn. `turn` counts how often that row has come up before. */
export function sourcesFor({ rows, wanted, seed }: RivalInput): { row: Labelled; turn: number; random: Random }[] {
  const classes = groupBy(rows, ({ label }) => label);
  return [...wanted].flatMap(([label, count]) => {
    const random = new Random(seed, 'sources', label);
    const members = random.shuffled(classes.get(label)!);
    return range(TRIES * count).map((i) => ({
      row: members[i % members.length],
      turn: Math.floor(i / members.length),
      random,
    }));
  });
}

/** Tells whether a candidate is an edit of one of the `rows` that denies other things than that row. */
export function negationTest(rows: readonly Example[]): (candidate: Candidate) => boolean {
  const texts = new Map(rows.map(({ id, text }) => [id, text]));
  return ({ text, source }) => source !== undefined && !keepsNegations({ text: texts.get(source)! }, { text });
}

export function keepSound(
  origin: string,
  candidates: readonly Candidate[],
  { rows, wanted }: RivalInput,
): { kept: Labelled[]; classes: ClassAccount[]; dropped: Dropped[] } {
  const ledger = new Ledger(
    wanted,
    candidates.map(({ label }) => label),
  );
  const changesNegation = negationTest(rows);
  const flaws = screen(candidates, rows).map((flaw, i) => (changesNegation(candidates[i]) ? 'negation changed' : flaw));
  const room = new Map(wanted);
  const kept: Labelled[] = [];
  candidates.forEach(({ label, text, source }, i) => {
    if (!ledger.stays({ text, label }, flaws[i] ?? (room.get(label) ? undefined : 'not needed'))) return;
    room.set(label, room.get(label)! - 1);
    ledger.keep(label, label);
    kept.push({ id: `${origin}-${kept.length + 1}`, text, label, origin, source });
  });
  return { kept, classes: ledger.classes, dropped: ledger.dropped };
}
