// The commands that make pages: view, and report --html.
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { InputError } from '../base/errors.js';
import { readSettings } from '../base/settings.js';
import { writeOutputs } from '../data/output-file.js';
import { madeFrom } from '../data/output-path.js';
import { printable } from '../data/printable.js';
import { servicesFor } from '../planning/services.js';
import { findRun } from '../tracking/runs.js';
import { standalonePage } from '../web/layout.js';
import { quotesRows } from '../web/pages/mistakes.js';
import { reportPage } from '../web/pages/run.js';
import { printJson } from './output.js';
import { stopSignal, wholeNumber } from './standing.js';

export async function viewCommand({
  host,
  port,
  json,
}: {
  host: string;
  port: string;
  json?: boolean;
}): Promise<number> {
  const { startView } = await import('../web/server.js');
  const stopped = once(stopSignal(), 'abort');
  const token = process.env.TENFOLD_VIEW_TOKEN?.trim() || undefined;
  const view = await startView(readSettings(process.env), {
    host,
    port: wholeNumber('--port', port, 0, 65_535),
    token,
  });
  if (json) printJson({ url: view.url });
  else console.log(`Open ${view.url} in a browser. Ctrl-C stops it.`);
  await stopped;
  await view.close();
  return 0;
}

export async function htmlCommand(
  run: string | undefined,
  given: string | true,
  flags: { json?: boolean; force?: boolean },
): Promise<number> {
  // In `report --html RUN` the run is taken for the flag's value.
  if (given !== true && !/\.html?$/i.test(given)) {
    if (run || !/^[\da-f]+$/.test(given)) throw new InputError('--html takes a file whose name ends in .html');
    return htmlCommand(given, true, flags);
  }
  const services = servicesFor(readSettings(process.env));
  const record = await findRun(services, run, 'run');
  if (record.specs[0].command === 'augment')
    throw new InputError(`Run ${record.id} only added rows. Results come from: tenfold run FILE`);
  const path = given === true ? `tenfold-${record.id}.html` : given;
  let page = '';
  const write = async (draft: string) => {
    page = String(await standalonePage(await reportPage(services.store, record)));
    await writeFile(draft, page, { flush: true });
  };
  await writeOutputs([{ path, write }], { ...madeFrom(record), force: flags.force, cache: services.settings.cache });
  const quotes = quotesRows(page) ? 'the test rows that augmentation fixed or broke' : 'none of your rows';
  if (flags.json) printJson({ run: record.id, path });
  else console.log(`Wrote ${printable(path)}. It quotes ${quotes}.`);
  return 0;
}
