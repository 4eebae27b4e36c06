import { writeFile } from 'node:fs/promises';
import { InputError } from '../base/errors.js';
import { printable } from '../base/messages.js';
import { readSettings } from '../base/settings.js';
import { writeOutputs } from '../formats/output/file.js';
import { madeFrom } from '../formats/output/path.js';
import { findRun, trainsModels } from '../runs/records.js';
import { servicesFor } from '../runs/services.js';
import { standalonePage } from '../view/layout.js';
import { quotesRows } from '../view/pages/mistakes.js';
import { reportPage } from '../view/pages/run.js';
import { printJson } from './output.js';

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
  const record = await findRun(services, run, trainsModels);
  if (record.specs[0].command === 'augment')
    throw new InputError(`Run ${record.id} only added rows. Results come from: tenfold run FILE`);
  const path = given === true ? `tenfold-${record.id}.html` : given;
  let page = '';
  const write = async (draft: string) => {
    page = String(await standalonePage(await reportPage(services.store, record)));
    await writeFile(draft, page, { flush: true });
  };
  await writeOutputs([{ path, write }], { ...madeFrom(record), force: flags.force, cache: services.settings.cache });
  const quotes = quotesRows(page) ? 'test rows that a model got wrong' : 'none of your rows';
  if (flags.json) printJson({ run: record.id, path });
  else console.log(`Wrote ${printable(path)}. It quotes ${quotes}.`);
  return 0;
}
