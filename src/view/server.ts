import { randomBytes } from 'node:crypto';
import { Hono, type Context, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { InputError, StoreError } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import { openStore } from '../store/open-store.js';
import { assetRoutes } from './assets.js';
import { checkToken, guard, SIGN_IN, type Access } from '../serve/guard.js';
import { html } from './html.js';
import { servedPage } from './layout.js';
import { listen } from '../serve/listen.js';
import { runsPage } from './pages/runs.js';
import { signInPage } from './pages/sign-in.js';
import { RunIndex } from './run-index.js';
import { NotFound, type Site } from './site.js';

const SELF = ["'self'"];
const POLICY = {
  ...{ defaultSrc: ["'none'"], scriptSrc: SELF, connectSrc: SELF, formAction: SELF, imgSrc: ['data:'] },
  // Plots and bars have styles of their own.
  ...{ styleSrc: [...SELF, "'unsafe-inline'"], baseUri: ["'none'"], frameAncestors: ["'none'"] },
};

/** The routes under each first part of a path. They are loaded when first asked for, so that the list comes quickly. */
const SECTIONS: Record<string, (site: Site) => Promise<Hono>> = {
  runs: async (site) => (await import('./run-routes.js')).runRoutes(site),
  label: async (site) => (await import('./label-routes.js')).labelRoutes(site),
  compare: async (site) => (await import('./run-routes.js')).compareRoutes(site),
  models: async (site) => (await import('./model-routes.js')).modelRoutes(site),
  schedules: async (site) => (await import('./schedule-routes.js')).scheduleRoutes(site),
};

const noSuchPage = () => Promise.reject(new NotFound('There is no such page.'));

function errorPage({ show }: Site) {
  return (error: Error, c: Context) => {
    if (error instanceof HTTPException) return error.getResponse();
    const status =
      error instanceof NotFound ? 404 : error instanceof StoreError ? 503 : error instanceof InputError ? 400 : 500;
    const title = status === 404 ? 'Not found' : 'That did not work';
    const body = html`<section class="card empty">
      <h1>${title}</h1>
      <p class="text" id="cause">${error.message}</p>
      <a href="/">Back to the runs</a>
    </section>`;
    return show(c, { title, body }, status);
  };
}

const limitedBody: MiddlewareHandler = (c, next) => {
  // To count a chunked body, bodyLimit needs a real Request in place of the Node.js adapter's light one.
  if (c.req.header('transfer-encoding')) c.req.raw = c.req.raw.clone();
  return bodyLimit({ maxSize: 2 ** 20 })(c, next);
};

function appOf(site: Site, access: Access): Hono {
  const app = new Hono();
  const finished = (routes: Hono) => routes.all('*', noSuchPage).onError(errorPage(site));
  const index = new RunIndex(site.store, site.signal);
  app.use(
    secureHeaders({ contentSecurityPolicy: POLICY, referrerPolicy: 'same-origin', strictTransportSecurity: false }),
    async (c, next) => {
      await next();
      c.header('cache-control', 'no-store');
    },
  );
  // No other body is read before the token is checked.
  app.use(SIGN_IN, limitedBody);
  app.use(guard(access), limitedBody);
  app.route('/', assetRoutes());
  app.get('/', async (c) => {
    const { run, ...query } = c.req.query();
    const listing = await (Object.keys(query).length > 0 ? index.all() : index.newest());
    return site.show(c, runsPage(listing, query, c.req.queries('run')));
  });
  for (const [name, load] of Object.entries(SECTIONS)) {
    let routes: Promise<Hono> | undefined;
    app.all(`/${name}/*`, async (c) => (await (routes ??= load(site).then(finished))).fetch(c.req.raw));
  }
  return finished(app);
}

export interface View {
  /** The address to open. It holds the token, unless that is the user's own. */
  url: string;
  /** Also stops, and checkpoints, any run that was resumed here. */
  close(): Promise<void>;
}

/** Loopback is open to every user of a machine, and the store is not. So without a `token` it makes one up. */
export async function startView(
  settings: Settings,
  { host, port, token: given, labelling }: { host: string; port: number; token?: string } & Pick<Site, 'labelling'>,
): Promise<View> {
  checkToken(host, given, 'TENFOLD_VIEW_TOKEN');
  const token = given ?? randomBytes(16).toString('hex');
  const hint = given
    ? 'The token is the TENFOLD_VIEW_TOKEN that tenfold view was started with.'
    : 'Open the address that tenfold view printed, or enter the token at its end. Each start has a new one.';
  const store = openStore(settings);
  await store.stat('probe');
  const stopping = new AbortController();
  const work = [] as Promise<unknown>[];
  const site: Site = {
    settings,
    store,
    labelling,
    show: (c, page, status = 200) => c.html(servedPage(page, settings.project, Boolean(labelling)), status),
    signal: stopping.signal,
    keepUntilDone: (each) => void work.push(each),
  };
  const server = await listen(appOf(site, { token, isLocal: !given, refuse: signInPage(hint) }), host, port);
  return {
    url: given ? server.origin : `${server.origin}/?token=${token}`,
    async close() {
      stopping.abort();
      server.close();
      await Promise.all(work);
    },
  };
}
