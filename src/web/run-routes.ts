import { Hono } from 'hono';
import { InputError } from '../base/errors.js';
import { isTeam } from '../base/settings.js';
import { Tenfold } from '../client/tenfold.js';
import type { Example } from '../data/example.js';
import { provenancePathOf } from '../data/provenance.js';
import { reject, rejectedFor, restore } from '../tracking/reviews.js';
import { loadRecord, type RunRecord } from '../tracking/runs.js';
import { statusOf } from '../tracking/status.js';
import { urlOf, type Query } from './html.js';
import { standalonePage } from './layout.js';
import { comparePage } from './pages/compare.js';
import { rowsPage } from './pages/rows.js';
import { liveSection, reportPage, runPage } from './pages/run.js';
import { runsPage } from './pages/runs.js';
import { reviewedFile, wholeFile } from './reviewed-file.js';
import { choicesOf, RowSets } from './row-sets.js';
import { RunIndex } from './run-index.js';
import { attachment, NotFound, type Site } from './site.js';

export function runRoutes({ services: { settings, store }, show, signal, keepUntilDone }: Site): Hono {
  const app = new Hono();
  const tenfold = new Tenfold(settings);
  const index = new RunIndex(store);
  const rowSets = new RowSets(store);
  const troubles = new Map<string, string>();
  // The first look at the list finds it warm.
  void index.all().catch(() => undefined);

  async function recordOf(run: string): Promise<RunRecord> {
    const record = /^[\da-f]+$/.test(run) && (await loadRecord(store, run));
    if (!record) throw new NotFound('There is no such run. It may have been deleted.');
    return record;
  }

  async function rowsOf(run: string, query: Query) {
    const record = await recordOf(run);
    const set = await rowSets.find(record, query);
    return { record, set, rejections: new Set(set && (await rejectedFor(store, set.originals))) };
  }

  /** Alone, this process does the work. It answers once the run has started, or has failed to. */
  function resume({ id: run }: RunRecord): Promise<unknown> {
    troubles.delete(run);
    if (isTeam(settings)) return tenfold.resubmit(run);
    return new Promise((started) => {
      const work = tenfold.resume(run, { signal, started }).catch((error: Error) => troubles.set(run, error.message));
      keepUntilDone(work.then(started));
    });
  }

  app.get('/', async (c) => show(c, runsPage(await index.all(), c.req.query())));
  app.get('/compare', async (c) => {
    const records = await Promise.all((c.req.queries('run') ?? []).slice(0, 3).map(recordOf));
    if (records.length !== 2) throw new InputError('Tick exactly two runs to compare them.');
    return show(
      c,
      comparePage(
        await Promise.all(records.map(async (record) => ({ record, status: await statusOf(store, record) }))),
      ),
    );
  });
  app.get('/runs/:run', async (c) => {
    const record = await recordOf(c.req.param('run'));
    return show(c, await runPage(store, record, c.req.query(), troubles.get(record.id)));
  });
  app.get('/runs/:run/live', async (c) => {
    const record = await recordOf(c.req.param('run'));
    return c.html(await liveSection(store, record, await statusOf(store, record)));
  });
  app.get('/runs/:run/report.html', async (c) => {
    const record = await recordOf(c.req.param('run'));
    return c.html(standalonePage(await reportPage(store, record)), 200, attachment(`tenfold-${record.id}.html`));
  });
  app.post('/runs/:run/:verb{cancel|resume}', async (c) => {
    const record = await recordOf(c.req.param('run'));
    await (c.req.param('verb') === 'cancel' ? tenfold.cancel(record.id) : resume(record));
    return c.redirect(`/runs/${record.id}`, 303);
  });

  app.get('/runs/:run/rows', async (c) => {
    const { record, set, rejections } = await rowsOf(c.req.param('run'), c.req.query());
    return show(
      c,
      rowsPage(record, await statusOf(store, record), set, rejections, c.req.query(), Boolean(await wholeFile(record))),
    );
  });
  app.post('/runs/:run/rows/review', async (c) => {
    const record = await recordOf(c.req.param('run'));
    const { row, rejected } = await c.req.parseBody();
    const set = await rowSets.find(record, c.req.query());
    const entry = set?.entries[Number(row)];
    if (!entry) throw new NotFound('There is no such row.');
    await (rejected === 'true' ? reject(store, entry.row, settings.user) : restore(store, entry.row, set.originals));
    return c.redirect(`${urlOf(`/runs/${record.id}/rows`, c.req.query())}#row-${entry.position}`, 303);
  });
  app.get('/runs/:run/rows/download', async (c) => {
    const { record, set, rejections } = await rowsOf(c.req.param('run'), c.req.query());
    if (!set) throw new NotFound('These rows have not been made.');
    const { spec } = choicesOf(record, c.req.query());
    // A fold has only a part of the user's rows.
    const own = spec.final ? await store.getJson<Example[]>(spec.final.train) : set.originals;
    const added = set.entries.filter((entry) => !entry.reason && !entry.isIn(rejections)).map(({ row }) => row);
    const { name, bytes, origins } = await reviewedFile(store, record, spec, own, added);
    const [file, content] = c.req.query('part') === 'origins' ? [provenancePathOf(name), origins] : [name, bytes];
    return c.body(content, 200, { 'content-type': 'application/octet-stream', ...attachment(file) });
  });
  return app;
}
