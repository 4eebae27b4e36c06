import { Hono } from 'hono';
import { Schedules } from '../client/schedules.js';
import { presentWorkers } from '../runs/queues.js';
import { schedulesPage } from './pages/schedules.js';
import type { Site } from './site.js';

export function scheduleRoutes({ settings, store, show }: Site): Hono {
  const schedules = new Schedules(settings);
  return new Hono().get('/schedules', async (c) => {
    // Without a worker, Temporal may have to be started or may be down. So the page comes first, and asks again.
    const isServed = (await presentWorkers(store)).length > 0;
    if (!isServed && !c.req.query('times'))
      return show(c, schedulesPage(await schedules.list({ offline: true }), { isPending: true }));
    try {
      return await show(c, schedulesPage(await schedules.list(), { isServed }));
    } catch (error) {
      const trouble = (error as Error).message;
      return show(c, schedulesPage(await schedules.list({ offline: true }), { isServed, trouble }));
    }
  });
}
