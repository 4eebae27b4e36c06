import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { errorCode, InputError, StoreError } from '../base/errors.js';
import { isLoopback } from '../base/loopback.js';
import type { Settings } from '../base/settings.js';
import { servicesFor } from '../planning/services.js';
import { guard } from './guard.js';
import { html } from './html.js';
import { servedPage, STYLE } from './layout.js';
import { modelRoutes } from './model-routes.js';
import { runRoutes } from './run-routes.js';
import { NotFound, type Site } from './site.js';

const LEAST_TOKEN = 16;
const SELF = ["'self'"];

function appOf(site: Site, token?: string): Hono {
  const script = readFileSync(new URL('./browser/view.js', import.meta.url), 'utf8');
  const app = new Hono();
  const policy = {
    ...{ defaultSrc: ["'none'"], scriptSrc: SELF, connectSrc: SELF, formAction: SELF, imgSrc: ['data:'] },
    // Plots and bars have styles of their own.
    ...{ styleSrc: [...SELF, "'unsafe-inline'"], baseUri: ["'none'"], frameAncestors: ["'none'"] },
  };
  app.use(
    secureHeaders({ contentSecurityPolicy: policy, referrerPolicy: 'same-origin', strictTransportSecurity: false }),
  );
  app.use(bodyLimit({ maxSize: 2 ** 20 }), guard(token), async (c, next) => {
    await next();
    c.header('cache-control', 'no-store');
  });
  app.get('/view.css', (c) => c.body(STYLE, 200, { 'content-type': 'text/css; charset=utf-8' }));
  app.get('/view.js', (c) => c.body(script, 200, { 'content-type': 'text/javascript; charset=utf-8' }));
  app.route('/', runRoutes(site)).route('/', modelRoutes(site));
  app.all('*', () => Promise.reject(new NotFound('There is no such page.')));
  app.onError((error, c) => {
    if (error instanceof HTTPException) return error.getResponse();
    const status =
      error instanceof NotFound ? 404 : error instanceof StoreError ? 503 : error instanceof InputError ? 400 : 500;
    const title = status === 404 ? 'Not found' : 'That did not work';
    return site.show(
      c,
      {
        title,
        body: html`<section class="card empty">
          <h1>${title}</h1>
          <p class="text">${error.message}</p>
          <a href="/">Back to the runs</a>
        </section>`,
      },
      status,
    );
  });
  return app;
}

export interface View {
  url: string;
  /** Also stops, and checkpoints, any run that was resumed here. */
  close(): Promise<void>;
}

export async function startView(
  settings: Settings,
  { host, port, token }: { host: string; port: number; token?: string },
): Promise<View> {
  if (token === undefined ? !isLoopback(host) : token.length < LEAST_TOKEN) {
    const why = token === undefined ? `--host ${host} would let others in.` : 'The access token is too short.';
    throw new InputError(`${why} Set TENFOLD_VIEW_TOKEN to a secret of at least ${LEAST_TOKEN} characters.`);
  }
  const services = servicesFor(settings);
  await services.store.stat('probe');
  const stopping = new AbortController();
  const work = [] as Promise<unknown>[];
  const site: Site = {
    services,
    show: (c, page, status = 200) => c.html(servedPage(page, settings.project), status),
    signal: stopping.signal,
    keepUntilDone: (each) => void work.push(each),
  };
  const server = serve({
    fetch: appOf(site, token).fetch,
    hostname: host,
    port,
    overrideGlobalObjects: false,
  }) as Server;
  await once(server, 'listening').catch((error) => {
    const cause =
      errorCode(error) === 'EADDRINUSE'
        ? 'is in use. Choose another --port'
        : `cannot be listened on (${errorCode(error)}). Check --host and --port`;
    throw new InputError(`Port ${port} of ${host} ${cause}.`);
  });
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      stopping.abort();
      server.close().closeAllConnections();
      await Promise.all(work);
    },
  };
}
