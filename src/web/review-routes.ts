import { Hono, type Context } from 'hono';
import { InputError } from '../base/errors.js';
import type { Example } from '../data/example.js';
import { provenancePathOf } from '../data/provenance.js';
import { labellingOf } from '../data/review.js';
import { correct, reject, restore, reviewFor } from '../tracking/reviews.js';
import { statusOf } from '../tracking/status.js';
import { html, urlOf } from './html.js';
import { chosenIn } from './pages/label-choice.js';
import { rowItem, tally } from './pages/review-list.js';
import { rowsPage } from './pages/rows.js';
import { runHeader } from './pages/run-header.js';
import { reviewedFile, wholeFile } from './reviewed-file.js';
import { choicesOf, RowSets } from './row-sets.js';
import { attachment, formOf, NotFound, recordOf, type Site } from './site.js';

/** A run's new rows: their page, the reviewer's choices, and the download. */
export function reviewRoutes({ settings, store, show }: Site): Hono {
  const app = new Hono();
  const rowSets = new RowSets(store);

  async function madeRows(c: Context) {
    const record = await recordOf(store, c.req.param('run')!);
    const set = await rowSets.find(record, c.req.query());
    if (!set) throw new NotFound('These rows have not been made.');
    return { record, set };
  }

  app.get('/runs/:run/rows', async (c) => {
    const record = await recordOf(store, c.req.param('run'));
    const header = await runHeader(store, record, await statusOf(store, record), 'rows');
    const set = await rowSets.find(record, c.req.query());
    const made = set && {
      set,
      review: await reviewFor(store, set.originals),
      hasWholeFile: Boolean(await wholeFile(record)),
    };
    return show(c, rowsPage(record, header, made, c.req.query()));
  });
  app.post('/runs/:run/rows/review', async (c) => {
    const { record, set } = await madeRows(c);
    const form = await formOf(c);
    const entry = set.entries.find(({ position }) => String(position) === form.get('row'));
    if (!entry || entry.reason) throw new NotFound('There is no such row.');
    const label = chosenIn(form);
    if (label !== undefined) {
      const isKnown = [label].flat().every((each) => set.labels.includes(each));
      if (!isKnown || typeof label !== typeof labellingOf(entry.row))
        throw new InputError('Your rows have no such class.');
      await correct(store, entry.row, label, set.originals, settings.user);
    } else if (form.get('rejected') === 'true') await reject(store, entry.row, settings.user);
    else await restore(store, entry.row, set.originals);

    if (!form.has('inPlace'))
      return c.redirect(`${urlOf(`/runs/${record.id}/rows`, c.req.query())}#row-${entry.position}`, 303);
    const review = await reviewFor(store, set.originals);
    return c.html(html`${rowItem(entry, set, review, urlOf(c.req.path, c.req.query()))}${tally(set, review)}`);
  });
  app.get('/runs/:run/rows/download', async (c) => {
    const { record, set } = await madeRows(c);
    const { spec } = choicesOf(record, c.req.query());
    // A fold has only a part of the user's rows.
    const own = spec.final ? await store.getJson<Example[]>(spec.final.train) : set.originals;
    const made = set.entries.filter(({ reason }) => !reason).map(({ row }) => row);
    const { name, bytes, origins } = await reviewedFile(store, record, spec, own, made);
    const [file, content] = c.req.query('part') === 'origins' ? [provenancePathOf(name), origins] : [name, bytes];
    return c.body(content, 200, { 'content-type': 'application/octet-stream', ...attachment(file) });
  });
  return app;
}
