// What the rivals of LAMBADA share. None has a judge: a valid candidate keeps the label that it was written for.
import type { Labelled } from '../../data/example.js';
import { Ledger, type ClassAccount, type Dropped } from '../account.js';
import { negationTest, screen } from '../lambada/screen.js';
import type { Candidate } from '../writers/generate.js';
import type { EditInput } from '../writers/masked-edits.js';

export function keepSound(
  origin: string,
  candidates: readonly Candidate[],
  { rows, wanted }: EditInput,
): { kept: Labelled[]; classes: ClassAccount[]; dropped: Dropped[] } {
  const ledger = new Ledger(
    wanted,
    candidates.map(({ label }) => label),
  );
  const changesNegation = negationTest(rows);
  const reasons = screen(candidates, rows).map((flaw, i) =>
    changesNegation(candidates[i]) ? 'negation changed' : flaw,
  );
  const room = new Map(wanted);
  const kept: Labelled[] = [];
  candidates.forEach(({ label, text, source }, i) => {
    if (!ledger.stays({ text, label }, reasons[i] ?? (room.get(label) ? undefined : 'not needed'))) return;
    room.set(label, room.get(label)! - 1);
    ledger.keep(label, label);
    kept.push({ id: `${origin}-${kept.length + 1}`, text, label, origin, source });
  });
  return { kept, classes: ledger.classes, dropped: ledger.dropped };
}
