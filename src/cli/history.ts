// The commands about runs that exist: runs, status and cancel.
import { relative } from 'node:path';
import { Tenfold, type Status } from '../client/tenfold.js';
import { printable } from '../data/printable.js';
import { counted } from '../data/problems.js';
import { printJson, printNote, table } from './output.js';
import { renderVerdict } from './render-verdict.js';

interface Flags {
  json?: boolean;
}

/** In local time, as 2026-01-31 09:05. */
const when = (started: string) => new Date(started).toLocaleString('sv-SE').slice(0, 16);

function gist({ report, progress }: Status): string {
  if (report?.command === 'augment') return counted(report.account.added, 'new row');
  if (report) return `${report.verdict}; best: ${report.best.model} with ${report.best.augmenter}`;
  if (!progress) return '';
  return progress.title + (progress.fraction === undefined ? '' : `, ${Math.floor(100 * progress.fraction)}%`);
}

function show(status: Status, { json }: Flags): number {
  const { run, command, file, started, state, report, error } = status;
  if (json) printJson(status);
  else {
    console.log(`Run ${run} (${command} ${printable(relative('', file))}, started ${when(started)}): ${state}.`);
    const detail = report?.command === 'run' ? `\n${renderVerdict(report)}` : printable(error ?? gist(status));
    if (detail) console.log(detail);
    if (state !== 'finished' && state !== 'running') printNote(`To go on: tenfold resume ${run}`);
  }
  return 0;
}

export async function runsCommand({ json }: Flags): Promise<number> {
  const runs = await new Tenfold().runs();
  const row = (each: Status) => [
    each.run,
    when(each.started),
    each.command,
    relative('', each.file),
    each.state,
    gist(each),
  ];
  if (json) printJson(runs);
  else if (runs.length === 0) console.log('There are no runs here yet. Start one with: tenfold run FILE');
  else console.log(table([['run', 'started', 'command', 'file', 'state', ''], ...runs.map(row)], ''));
  return 0;
}

export async function statusCommand(run: string | undefined, flags: Flags): Promise<number> {
  return show(await new Tenfold().status(run), flags);
}

export async function cancelCommand(run: string | undefined, flags: Flags): Promise<number> {
  return show(await new Tenfold().cancel(run, { note: printNote }), flags);
}
