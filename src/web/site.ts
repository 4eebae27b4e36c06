import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { Services } from '../planning/services.js';
import type { Page } from './layout.js';

/** What the routes work with. */
export interface Site {
  services: Services;
  show: (c: Context, page: Page, status?: ContentfulStatusCode) => Response | Promise<Response>;
  /** Aborts when the server stops. */
  signal: AbortSignal;
  /** The server waits for this work when it stops. */
  keepUntilDone: (work: Promise<unknown>) => void;
}

export class NotFound extends Error {}

export const attachment = (name: string) => ({
  'content-disposition': `attachment; filename*=UTF-8''${encodeURIComponent(name)}`,
});
