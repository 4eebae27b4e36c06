import { Hono } from 'hono';
import { LatestLoaded } from '../base/latest-loaded.js';
import { NamedModels } from '../client/named-models.js';
import { Schedules } from '../client/schedules.js';
import { predictorOf, type LoadedModel } from '../deploy/predictor.js';
import { fromVersion } from '../deploy/source.js';
import { findModel, versionAt } from '../tracking/named-models.js';
import { modelPage, modelsPage } from './pages/models.js';
import { schedulesPage } from './pages/schedules.js';
import type { Site } from './site.js';

/** Named models, and the schedules that feed them. */
export function modelRoutes({ services, show }: Site): Hono {
  const app = new Hono();
  const models = new NamedModels(services.settings);
  const schedules = new Schedules(services.settings);
  const loaded = new LatestLoaded<LoadedModel>();
  /** One prediction at a time, so that no model is released under another. */
  let turn: Promise<unknown> = Promise.resolve();

  app.get('/models', async (c) => show(c, modelsPage(await models.list())));
  app.get('/models/:name', async (c) => show(c, modelPage(await models.show(c.req.param('name')))));
  app.post('/models/:name', async (c) => {
    const name = c.req.param('name');
    const form = await c.req.parseBody();
    const [mark, text] = [form.version, form.text].map((value) => (typeof value === 'string' ? value : ''));
    const version = versionAt(await findModel(services.store, name), mark);
    const predicting = turn.then(async () => {
      const model = await loaded.get(version.packed, async () => predictorOf(await fromVersion(services, version)));
      return (await model.predict([text]))[0];
    });
    turn = predicting.catch(() => undefined);
    const prediction = await predicting;
    return show(c, modelPage(await models.show(name), { version: mark, text, prediction }));
  });
  app.get('/schedules', async (c) => {
    try {
      return await show(c, schedulesPage(await schedules.list()));
    } catch (error) {
      return show(c, schedulesPage(await schedules.list({ offline: true }), (error as Error).message));
    }
  });
  return app;
}
