import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { LatestLoaded } from '../base/latest-loaded.js';
import { NamedModels } from '../client/named-models.js';
import type { LoadedModel } from '../inference/model-types.js';
import { openPredictor } from '../models/load.js';
import { findModel, fromVersion, versionAt } from '../registry/named-models.js';
import { DEFAULT_ALIAS } from '../pipelines/spec.js';
import type { Findings } from '../runs/report/report.js';
import { servicesFor } from '../runs/services.js';
import { READS } from '../store/store.js';
import { urlOf } from './html.js';
import { modelPage, modelsPage, type TriedText } from './pages/models.js';
import { formOf, type Site } from './site.js';

const TRIES_KEPT = 100;

export function modelRoutes({ settings, store, show }: Site): Hono {
  const app = new Hono();
  const services = servicesFor(settings);
  const models = new NamedModels(settings);
  const loaded = new LatestLoaded<LoadedModel>();
  /** Each answer has an address to go back to, which keeps the text out of histories and logs. */
  const tried = new LRUCache<string, TriedText>({ max: TRIES_KEPT });
  /** One prediction at a time, so that no model is released under another. */
  let turn: Promise<unknown> = Promise.resolve();

  app.get('/models', async (c) => show(c, modelsPage(await models.list())));
  app.get('/models/:name', async (c) => {
    const model = await models.show(c.req.param('name'));
    const ifStored = async ({ run }: { run: string }) => ((await store.stat(`runs/${run}`)) ? [run] : []);
    const storedRuns = (await pMap(model.versions, ifStored, READS)).flat();
    const number = model.aliases[DEFAULT_ALIAS] ?? model.versions.at(-1)!.version;
    const version = versionAt(await findModel(store, model.name), String(number));
    const shown = { ...version, findings: await store.getJson<Findings>(version.findings) };
    return show(c, modelPage(model, storedRuns, shown, tried.get(c.req.query('tried') ?? '')));
  });
  app.post('/models/:name', async (c) => {
    const form = await formOf(c);
    const text = form.get('text') ?? '';
    const version = versionAt(await findModel(store, c.req.param('name')), form.get('version') ?? '');
    const predicting = turn.then(async () => {
      const model = await loaded.get(version.packed, async () => openPredictor(await fromVersion(services, version)));
      return (await model.predict([text], { explain: model.task !== 'ner' }))[0];
    });
    turn = predicting.catch(() => undefined);
    const id = randomUUID();
    const { trust } = await store.getJson<Findings>(version.findings);
    tried.set(id, { version: version.version, text, trust, prediction: await predicting });
    return c.redirect(urlOf(c.req.path, { tried: id }), 303);
  });
  return app;
}
