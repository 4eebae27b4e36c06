import { Hono } from 'hono';
import { comparePage } from './pages/compare.js';
import { recordOf, type Site } from './site.js';

export function compareRoutes({ store, show }: Site): Hono {
  return new Hono().get('/compare', async (c) => {
    const runs = [...new Set(c.req.queries('run'))];
    if (runs.length !== 2)
      return c.redirect(`/?${new URLSearchParams(runs.map((run): [string, string] => ['run', run])).toString()}`);
    const records = await Promise.all(runs.map((run) => recordOf(store, run)));
    return show(c, await comparePage(store, records, c.req.query()));
  });
}
