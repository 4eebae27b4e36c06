import { readSettings } from '../base/settings.js';
import { Schedules, type ScheduleOptions, type ScheduleStatus } from '../client/schedules.js';
import { printable } from '../base/messages.js';
import { inZone } from '../registry/schedules.js';
import { printJson, printNote, table } from './output.js';

interface Flags {
  json?: boolean;
}

function row({ name, cron, timezone, paused, firing, next, last, lastSuccess, waitingFor }: ScheduleStatus): string[] {
  const when = (time: string) => inZone(time, timezone);
  const underWay = waitingFor ? 'waiting for a worker' : 'running now';
  return [
    name,
    `${cron} (${timezone})`,
    firing ? underWay : paused ? 'paused' : next ? when(next) : '',
    last ? `${when(last.at)} ${last.outcome}` : 'never',
    lastSuccess ? `${when(lastSuccess.at)} run ${lastSuccess.run}` : 'never',
  ];
}

function show(result: ScheduleStatus | ScheduleStatus[], { json }: Flags): number {
  const all = [result].flat();
  if (json) printJson(result);
  else if (all.length === 0)
    console.log('There are no schedules yet. Make one with: tenfold schedule create NAME FILE --cron @daily');
  else {
    console.log(table([['schedule', 'cron', 'next', 'last run', 'last success'], ...all.map(row)], ''));
    for (const { name, last, refusal } of all) {
      if (last?.error) console.log(`\n${name} failed: ${last.error.split('\n').map(printable).join('\n')}`);
      if (refusal) console.log(`\n${refusal}`);
    }
  }
  const alone = all.length > 0 && !readSettings(process.env).temporalAddress;
  if (alone) printNote('\nOn this machine alone, schedules run only while tenfold worker runs.');
  for (const lack of new Set(all.flatMap(({ waitingFor }) => waitingFor ?? []))) printNote(lack);
  return 0;
}

export async function createCommand(
  name: string,
  file: string,
  { json, ...options }: Flags & ScheduleOptions,
): Promise<number> {
  return show(await new Schedules().create(name, file, options, { note: printNote }), { json });
}

export async function listCommand(flags: Flags): Promise<number> {
  return show(await new Schedules().list(), flags);
}

export const changeCommand =
  (verb: 'pause' | 'resume' | 'trigger' | 'delete') => async (name: string, flags: Flags) => {
    const status = await new Schedules()[verb](name);
    if (status) show(status, flags);
    else if (flags.json) printJson({ name, deleted: true });
    else console.log(`Deleted the schedule ${name}.`);
    if (verb === 'trigger') printNote('To see how it ends: tenfold schedule list');
    return 0;
  };
