import { Hono } from 'hono';
import { statusOf } from '../runs/status.js';
import { standalonePage } from './layout.js';
import { comparePage } from './pages/compare.js';
import { runHeader } from './pages/run-header.js';
import { reportPage, runPage } from './pages/run.js';
import { reviewRoutes } from './review-routes.js';
import { RunControl } from './run-control.js';
import { attachment, recordOf, type Site } from './site.js';

export function runRoutes(site: Site): Hono {
  const { store, show } = site;
  const app = new Hono();
  const control = new RunControl(site);

  app.get('/runs/:run', async (c) =>
    show(c, await runPage(store, await recordOf(store, c.req.param('run')), c.req.query())),
  );
  app.get('/runs/:run/live', async (c) => {
    const record = await recordOf(store, c.req.param('run'));
    const tab = c.req.query('tab') === 'rows' ? 'rows' : 'results';
    return c.html(await runHeader(store, record, await statusOf(store, record), tab));
  });
  app.get('/runs/:run/report.html', async (c) => {
    const record = await recordOf(store, c.req.param('run'));
    return c.html(standalonePage(await reportPage(store, record)), 200, attachment(`tenfold-${record.id}.html`));
  });
  for (const verb of ['cancel', 'resume'] as const) {
    app.post(`/runs/:run/${verb}`, async (c) => {
      const record = await recordOf(store, c.req.param('run'));
      await control[verb](record);
      return c.redirect(`/runs/${record.id}`, 303);
    });
  }
  return app.route('/', reviewRoutes(site));
}

export function compareRoutes({ store, show }: Site): Hono {
  return new Hono().get('/compare', async (c) => {
    const runs = [...new Set(c.req.queries('run'))];
    if (runs.length !== 2)
      return c.redirect(`/?${new URLSearchParams(runs.map((run): [string, string] => ['run', run])).toString()}`);
    const records = await Promise.all(runs.map((run) => recordOf(store, run)));
    return show(c, await comparePage(store, records, c.req.query()));
  });
}
