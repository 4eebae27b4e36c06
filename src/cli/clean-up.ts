// The commands that free space: gc and runs delete.
import { InputError } from '../base/errors.js';
import { counted } from '../base/messages.js';
import { planCleanUp, type CleanUp } from '../client/clean-up.js';
import type { Kept } from '../runs/erasure.js';
import { confirmed } from './confirm.js';
import { printJson, printNote } from './output.js';

interface Flags {
  json?: boolean;
  yes?: boolean;
  olderThan?: string;
}

const DAYS = { h: 1 / 24, d: 1, w: 7 };

async function carryOut(cleanUp: CleanUp, flags: Flags): Promise<number> {
  const { runs, objects, bytes, spared } = cleanUp;
  const tell = flags.json ? printNote : console.log;
  if (runs.length > 0) tell(`${counted(runs.length, 'run')}: ${runs.join(', ')}`);
  tell(
    objects === 0
      ? 'There is nothing to remove.'
      : `To remove: ${counted(objects, 'stored object')}, ${(bytes / 2 ** 20).toFixed(1)} MB.`,
  );
  if (spared > 0)
    tell(`${counted(spared, 'object')} too new to remove while work goes on. For those, use tenfold gc later.`);
  const removed = objects > 0 && (await confirmed('Remove them?', flags));
  // With no objects, it removes only empty folders and what crashes have left half written.
  if (removed || objects === 0) await cleanUp.remove();
  if (flags.json) printJson({ runs, objects, bytes, spared, removed });
  else if (removed) console.log('Removed.');
  return 0;
}

export async function gcCommand({ also, all, ...flags }: Flags & { also?: string; all?: boolean }): Promise<number> {
  const cleanUp = await planCleanUp({ also: also?.split(',').map((kind) => kind.trim() as Kept), all });
  if (all && cleanUp.objects > 0)
    printNote('This takes every run, named model, schedule, answer, review and reply, and all feedback.');
  return carryOut(cleanUp, flags);
}

export async function deleteCommand(runs: string[], { olderThan, ...flags }: Flags): Promise<number> {
  if (runs.length > 0 === (olderThan !== undefined)) throw new InputError('Give either runs or --older-than.');
  if (olderThan === undefined) return carryOut(await planCleanUp({ runs }), { ...flags, yes: true });
  const [, count, unit] = /^(\d+) ?([hdw])$/.exec(olderThan.trim()) ?? [];
  if (!unit) throw new InputError('--older-than takes hours, days or weeks, such as 12h, 30d or 4w');
  return carryOut(await planCleanUp({ olderThanDays: Number(count) * DAYS[unit as keyof typeof DAYS] }), flags);
}
