import { once } from 'node:events';
import { readSettings } from '../base/settings.js';
import { startView } from '../view/server.js';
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
