import { counted, formatCount } from '../../base/messages.js';
import { namesIn } from '../../data/example.js';
import type { Review } from '../../data/review.js';
import { TASKS } from '../../data/tasks/index.js';
import type { RunRecord } from '../../runs/records.js';
import { annotated } from '../annotations.js';
import {
  capitalised,
  filter,
  html,
  paged,
  searchBox,
  select,
  urlOf,
  type Markup,
  type Html,
  type Query,
} from '../html.js';
import type { Page } from '../layout.js';
import { choicesOf, type Entry, type RowSet } from '../row-sets.js';
import { naturally } from '../titles.js';
import { rowItem, tally } from './review-list.js';

const PAGE_SIZE = 50;
const MOST_ORIGINALS = 50;

type Standing = ReturnType<Entry['under']>;

/** The first keeps rejected rows in their places, so that no row moves to another page during a review. */
const SHOWING: Record<string, { title: string; has: (standing: Standing) => boolean }> = {
  kept: { title: 'Kept or rejected', has: ({ state }) => state !== 'dropped' },
  rejected: { title: 'Rejected', has: ({ state }) => state === 'rejected' },
  corrected: { title: 'Corrected', has: ({ label }) => label !== undefined },
  dropped: { title: 'Dropped', has: ({ state }) => state === 'dropped' },
  all: { title: 'All', has: () => true },
};
const ORDERS: Record<string, { title: string; sign: number }> = {
  '': { title: 'As made', sign: 0 },
  low: { title: 'Lowest score', sign: 1 },
  high: { title: 'Highest score', sign: -1 },
};

const keyIn = (choices: object, given = '') => (Object.hasOwn(choices, given) ? given : Object.keys(choices)[0]);
const optionsOf = (choices: Record<string, { title: string }>) =>
  Object.entries(choices).map(([key, { title }]): [string, string] => [key, title]);

export interface MadeRows {
  set: RowSet;
  review: Review;
  /** Whether the download holds all the rows that the user has. */
  hasWholeFile: boolean;
}

function downloads(path: string, which: Record<string, number>, made: MadeRows): Html {
  const { set, review, hasWholeFile } = made;
  const address = (part?: string) => urlOf(`${path}/download`, { ...which, part });
  return html`<div class="bar">
      <div>
        ${tally(set, review)}
        <p class="quiet keys">
          <kbd>j</kbd> <kbd>k</kbd> move, <kbd>x</kbd> rejects or
          restores${set.labels.length > 0 && html`, <kbd>c</kbd> corrects the label`}. Later runs follow your review.
        </p>
      </div>
      <p class="meta">
        <a class="button primary" href="${address()}"
          >${hasWholeFile ? 'Download reviewed file' : 'Download the new rows only'}</a
        >
        <a href="${address('origins')}" title="Keep it beside the file, so that Tenfold never scores the new rows"
          >and its origins</a
        >
      </p>
    </div>
    ${!hasWholeFile && html`<p class="quiet">The download holds the new rows only, and none of yours. Your data has changed since this run, is not on this machine, or is not one file.</p>`}`;
}

function ownRows({ originals, types }: RowSet, names: Set<string>): Markup {
  const beside = originals
    .filter((row) => row.origin !== 'label-names' && namesIn(row).some((each) => names.has(each)))
    .sort((a, b) => naturally(a.label ?? '', b.label ?? ''));
  if (beside.length === 0) return undefined;
  return html`<section class="aside">
    <h3>Your rows${beside.length > MOST_ORIGINALS && `, ${MOST_ORIGINALS} of ${formatCount(beside.length)}`}</h3>
    <ul class="list scroll" tabindex="0" aria-label="Your rows">
      ${beside.slice(0, MOST_ORIGINALS).map((row) => html`<li>${annotated(row.text, row, { types })}</li>`)}
    </ul>
  </section>`;
}

export function rowsPage(record: RunRecord, header: Html, made: MadeRows | undefined, query: Query): Page {
  const { samples, methods, sample, method, spec } = choicesOf(record, query);
  const page = (...parts: Markup[]): Page => ({ title: 'New rows', section: 'Runs', body: [header, parts] });
  const picker = (label: string, name: string, choices: { title: string }[], chosen: number) =>
    choices.length > 1 &&
    select(
      label,
      name,
      choices.map(({ title }, i) => [i, title]),
      chosen,
    );
  const pickers = [picker('Sample', 'sample', samples, sample), picker('Augmenter', 'method', methods, method)];
  if (!made) {
    return page(
      pickers.some(Boolean) && html`<form class="filters" autocomplete="off">${pickers}<button>Apply</button></form>`,
      html`<p class="card">These rows have not been made.</p>`,
    );
  }

  const { set, review } = made;
  const show = keyIn(SHOWING, query.show);
  const order = keyIn(ORDERS, query.sort);
  const words = (query.q ?? '').toLowerCase().trim();
  const { sign } = ORDERS[order];
  const ordered = sign ? set.entries.toSorted((a, b) => sign * ((a.row.score ?? 1) - (b.row.score ?? 1))) : set.entries;
  const ranks = new Map(ordered.map((entry, rank) => [entry, rank]));
  const found = ordered.filter((entry) => {
    if (!entry.searched.includes(words)) return false;
    const standing = entry.under(review);
    const isOfClass =
      !query.class || entry.names.includes(query.class) || [standing.label].flat().includes(query.class);
    return isOfClass && SHOWING[show].has(standing);
  });

  const path = `/runs/${record.id}/rows`;
  const { shown, pager } = paged(found, PAGE_SIZE, path, query, (entry) => ranks.get(entry)!);
  const action = urlOf(`${path}/review`, { ...query, sample, method });
  const noun = capitalised(TASKS[spec.task].words.name[0]);
  return page(
    html`<form class="filters" autocomplete="off" role="search">
      ${pickers}${filter(noun, 'class', set.originals.flatMap(namesIn), query.class)}
      ${select('Show', 'show', optionsOf(SHOWING), show)}${select('Order', 'sort', optionsOf(ORDERS), order)}
      ${searchBox('Search', query.q)}<button>Apply</button>
    </form>`,
    downloads(path, { sample, method }, made),
    html`<div class="columns uneven">
      <section>
        <h3>${counted(found.length, 'new row')} listed${set.drawn && ', of the first epoch'}</h3>
        <ul class="list" id="rows" data-settled>
          ${shown.length > 0 ? shown.map((entry) => rowItem(entry, set, review, action)) : html`<li class="quiet">No row matches.</li>`}
        </ul>
        ${pager}
      </section>
      ${ownRows(set, new Set(query.class ? [query.class] : shown.flatMap(({ names }) => names)))}
    </div>`,
  );
}
