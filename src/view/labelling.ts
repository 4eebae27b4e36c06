import { readSettings } from '../base/settings.js';
import type { Observer } from '../client/events.js';
import { openSession, type LabellingOptions } from '../client/labelling.js';
import type { LabelledFile } from '../labelling/labelled-file.js';
import { checkToken } from '../serve/guard.js';

export interface LabellingPage {
  /** The address to open, as that of `view`. */
  url: string;
  /** Where the result is written as the answers come. */
  path: string;
  /** Stops the server, and writes the result a last time. There is none until a text has an answer. */
  close(): Promise<LabelledFile | undefined>;
}

/** Serves `view` with a page for labelling. Port 0 is any free one. Any host but loopback needs a `token`. */
export async function startLabelling(
  file: string | undefined,
  given: LabellingOptions & { host?: string; port?: number; token?: string },
  observer: Observer = {},
): Promise<LabellingPage> {
  const { host = '127.0.0.1', port = 0, token, settings = readSettings(process.env), ...options } = given;
  checkToken(host, token, 'TENFOLD_VIEW_TOKEN');
  const { startView } = await import('./server.js');
  const labelling = await openSession(file, { ...options, settings }, observer);
  try {
    const view = await startView(settings, { host, port, token, labelling });
    const url = new URL(view.url);
    url.pathname = '/label';
    return {
      url: url.href,
      path: labelling.parts.output.path,
      close: () => view.close().then(() => labelling.close()),
    };
  } catch (error) {
    await labelling.close().catch(() => undefined);
    throw error;
  }
}
