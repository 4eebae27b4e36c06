import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { Settings } from '../base/settings.js';
import type { Session } from '../labelling/session.js';
import type { Store } from '../store/store.js';
import { loadRecord, type RunRecord } from '../runs/records.js';
import type { Page } from './layout.js';

/** What the routes work with. */
export interface Site {
  settings: Settings;
  store: Store;
  /** Only under `tenfold label`. */
  labelling?: Session;
  show: (c: Context, page: Page, status?: ContentfulStatusCode) => Response | Promise<Response>;
  /** Aborts when the server stops. */
  signal: AbortSignal;
  /** The server waits for this work when it stops. */
  keepUntilDone: (work: Promise<unknown>) => void;
}

export class NotFound extends Error {}

export async function recordOf(store: Store, run: string): Promise<RunRecord> {
  const record = /^[\da-f]+$/.test(run) && (await loadRecord(store, run));
  if (!record) throw new NotFound('There is no such run. It may have been deleted.');
  return record;
}

export const formOf = async (c: Context) => new URLSearchParams(await c.req.text());

export const attachment = (name: string) => ({
  'content-disposition': `attachment; filename*=UTF-8''${encodeURIComponent(name)}`,
});
