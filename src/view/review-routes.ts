import { Hono, type Context } from 'hono';
import { LRUCache } from 'lru-cache';
import { InputError } from '../base/errors.js';
import type { Example } from '../data/example.js';
import { provenancePathOf } from '../formats/provenance.js';
import { labellingOf } from '../data/review.js';
import { isOfNames } from '../runs/records.js';
import { correct, reject, restore, reviewFor } from '../runs/reviews.js';
import { statusOf } from '../runs/status.js';
import { html, urlOf } from './html.js';
import { chosenIn } from './pages/label-choice.js';
import { rowItem, tally } from './pages/review-list.js';
import { rowsPage } from './pages/rows.js';
import { runHeader } from './pages/run-header.js';
import { reviewedFile, wholeFile } from './reviewed-file.js';
import { choicesOf, RowSets } from './row-sets.js';
import { attachment, formOf, NotFound, recordOf, type Site } from './site.js';

const CONTROLS_REMEMBERED = 10_000;

/** A run's new rows: their page, the reviewer's choices, and the download. */
export function reviewRoutes({ settings, store, show }: Site): Hono {
  const app = new Hono();
  const rowSets = new RowSets(store);
  /** Choices are saved one at a time, and a page or a download waits for those that have arrived. */
  let saving: Promise<unknown> = Promise.resolve();
  /** The number of each control's last choice. A page that is being left sends all of its choices at once. */
  const latest = new LRUCache<string, number>({ max: CONTROLS_REMEMBERED });

  async function madeRows(c: Context) {
    const record = await recordOf(store, c.req.param('run')!);
    const set = await rowSets.find(record, c.req.query());
    if (!set) throw new NotFound('These rows have not been made.');
    return { record, set };
  }

  async function save(c: Context, form: URLSearchParams) {
    const { record, set } = await madeRows(c);
    const entry = set.entries.find(({ position }) => String(position) === form.get('row'));
    if (!entry || entry.reason) throw new NotFound('There is no such row.');
    const label = chosenIn(form);
    if (form.has('inPlace')) {
      const control = JSON.stringify([form.get('inPlace'), entry.position, label === undefined]);
      const number = Number(form.get('number'));
      if (number < (latest.get(control) ?? 0)) return { record, set, entry };
      latest.set(control, number);
    }
    if (label !== undefined) {
      const isKnown = [label].flat().every((each) => set.labels.includes(each));
      if (!isKnown || typeof label !== typeof labellingOf(entry.row))
        throw new InputError('Your rows have no such class.');
      await correct(store, entry.row, label, set.originals, settings.user);
    } else if (form.get('rejected') === 'true') await reject(store, entry.row, settings.user);
    else await restore(store, entry.row, set.originals);
    return { record, set, entry };
  }

  app.get('/runs/:run/rows', async (c) => {
    await saving;
    const record = await recordOf(store, c.req.param('run'));
    const header = await runHeader(store, record, await statusOf(store, record), 'rows');
    const set = await rowSets.find(record, c.req.query());
    const made = set && {
      set,
      review: await reviewFor(store, set.originals),
      hasWholeFile: isOfNames(record) || Boolean(await wholeFile(record)),
    };
    return show(c, rowsPage(record, header, made, c.req.query()));
  });
  app.post('/runs/:run/rows/review', async (c) => {
    const form = await formOf(c);
    const saved = saving.then(() => save(c, form));
    saving = saved.catch(() => undefined);
    const { record, set, entry } = await saved;
    if (!form.has('inPlace'))
      return c.redirect(`${urlOf(`/runs/${record.id}/rows`, c.req.query())}#row-${entry.position}`, 303);
    const review = await reviewFor(store, set.originals);
    return c.html(html`${rowItem(entry, set, review, urlOf(c.req.path, c.req.query()))}${tally(set, review)}`);
  });
  app.get('/runs/:run/rows/download', async (c) => {
    await saving;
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
