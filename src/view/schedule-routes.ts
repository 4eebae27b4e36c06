import { Hono } from 'hono';
import { hashOf } from '../base/hash.js';
import { Schedules } from '../client/schedules.js';
import { presentWorkers } from '../runs/queues.js';
import { schedulesPage, storeWatch } from './pages/schedules.js';
import type { Site } from './site.js';

export function scheduleRoutes({ settings, store, show }: Site): Hono {
  const app = new Hono();
  const schedules = new Schedules(settings);

  async function readStore() {
    const isServed = (await presentWorkers(store)).length > 0;
    const stored = await schedules.list({ offline: true });
    return { stored, isServed, mark: hashOf([stored, isServed]) };
  }

  app.get('/schedules/watch', async (c) => c.html(storeWatch((await readStore()).mark)));
  app.get('/schedules', async (c) => {
    const { stored, ...known } = await readStore();
    // Without a worker, Temporal may have to be started or may be down. So the page comes first, and asks again.
    if (stored.length === 0 || (!known.isServed && !c.req.query('times')))
      return show(c, schedulesPage(stored, { ...known, isPending: true }));
    try {
      return await show(c, schedulesPage(await schedules.list(), known));
    } catch (error) {
      return show(c, schedulesPage(stored, { ...known, trouble: (error as Error).message }));
    }
  });
  return app;
}
