// The commands about runs that exist: runs, status, report and cancel.
import { relative } from 'node:path';
import { counted, printable } from '../base/messages.js';
import { Tenfold } from '../client/tenfold.js';
import { methodTitle } from '../pipelines/cells.js';
import { finalScoreOf, type RunReport } from '../runs/report/report.js';
import { describeFailures } from '../runs/report/summarise.js';
import { isActive, type Status } from '../runs/status.js';
import { isS3 } from '../store/s3-url.js';
import { printJson, printNote, table, when } from './output.js';
import { renderReport, renderRun, type ReportFormat } from './render-report.js';

interface Flags {
  json?: boolean;
}

const shown = (file: string) => (isS3(file) ? file : relative('', file));

function gist({ report, progress, state, error }: Status): string {
  if (state === 'damaged') return error!;
  if (report?.command === 'augment') return counted(report.account.added, 'new row');
  if (report?.datasets) return counted(report.datasets.length, 'data set');
  if (report) return [methodTitle(report.best), finalScoreOf(report)?.toFixed(1)].filter(Boolean).join(': ');
  if (!progress) return '';
  return progress.title + (progress.fraction === undefined ? '' : `, ${Math.floor(100 * progress.fraction)}%`);
}

export function showStatus(status: Status, { json }: Flags): number {
  const { run, command, file, started, state, report, error, owner, waitingFor } = status;
  if (json) printJson(status);
  else {
    console.log(
      `Run ${run} (${command} ${printable(shown(file))}, started ${when(started)}${owner ? ` by ${printable(owner)}` : ''}): ${state}.`,
    );
    const detail =
      report && report.command !== 'augment'
        ? `\n${renderRun(report)}`
        : (error ?? gist(status)).split('\n').map(printable).join('\n');
    if (detail) console.log(detail);
    if (waitingFor) console.log(waitingFor);
    if (state !== 'finished') printNote(`To ${isActive(status) ? 'follow it' : 'go on'}: tenfold resume ${run}`);
  }
  return 0;
}

export async function runsCommand({ json }: Flags): Promise<number> {
  const runs = await new Tenfold().runs();
  const row = (each: Status) => [
    each.run,
    when(each.started),
    each.owner ?? '',
    each.command ?? '',
    each.name ?? shown(each.file),
    each.tags?.join() ?? '',
    each.state,
    gist(each),
  ];
  if (json) printJson(runs);
  else if (runs.length === 0) console.log('There are no runs here yet. Start one with: tenfold train FILE');
  else
    console.log(
      table([['run', 'started', 'owner', 'command', 'name or file', 'tags', 'state', ''], ...runs.map(row)], ''),
    );
  return 0;
}

export async function statusCommand(run: string | undefined, flags: Flags): Promise<number> {
  return showStatus(await new Tenfold().status(run), flags);
}

export async function reportCommand(
  run: string | undefined,
  { json, format, html, force }: Flags & { format: ReportFormat | 'json'; html?: string | true; force?: boolean },
): Promise<number> {
  if (html) return (await import('./html-report.js')).htmlCommand(run, html, { json, force });
  const report = await new Tenfold().report(run);
  const { state, cells } = report;
  if (json || format === 'json') printJson(report);
  else if (report.best) console.log(renderReport(report as RunReport, format, state === 'finished'));
  if (cells)
    printNote(
      [
        `\nRun ${report.run} (${state}): ${cells.finished} of ${counted(cells.planned, 'cell')} have finished.`,
        ...describeFailures(cells),
      ].join('\n'),
    );
  return 0;
}

export async function cancelCommand(run: string | undefined, flags: Flags): Promise<number> {
  return showStatus(await new Tenfold().cancel(run, { note: printNote }), flags);
}
