import { counted } from '../../base/messages.js';
import { fixed } from '../../runs/report/result-columns.js';
import {
  badge,
  emptyState,
  filter,
  html,
  live,
  paged,
  searchBox,
  table,
  time,
  urlOf,
  type Markup,
  type Html,
  type Query,
} from '../html.js';
import type { Page } from '../layout.js';
import type { Listing, RunSummary } from '../run-index.js';
import { naturally } from '../titles.js';

const PAGE_SIZE = 50;
const REFRESH_MS = { usual: 3_000, reading: 1_000 };
const COLUMNS = {
  title: 'Run',
  state: 'Status',
  score: 'Score',
  verdict: 'Verdict',
  owner: 'Owner',
  started: 'Started',
};
const FILTERS = ['state', 'verdict', 'owner'] as const;
type Column = keyof typeof COLUMNS;

function matches(run: RunSummary, query: Query): boolean {
  const words = [run.run, run.title, run.file, run.owner, ...run.methods, ...run.tags].join(' ').toLowerCase();
  const wanted = (query.q ?? '').toLowerCase().split(/\s+/);
  return (
    FILTERS.every((key) => !query[key] || run[key] === query[key]) &&
    (!query.tag || run.tags.includes(query.tag)) &&
    wanted.every((word) => words.includes(word) || run.gist?.toLowerCase().includes(word))
  );
}

/** Blanks come last, whichever the direction. */
function byColumn(column: Column, direction: number) {
  return ({ [column]: a }: RunSummary, { [column]: b }: RunSummary) => {
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return direction * (typeof a === 'number' ? a - Number(b) : naturally(a, String(b)));
  };
}

const usualOrder = (column: Column) => (column === 'started' || column === 'score' ? 'desc' : 'asc');

function filters(runs: RunSummary[], query: Query): Html {
  const tags = runs.flatMap((run) => run.tags);
  const valuesOf = (key: (typeof FILTERS)[number]) => runs.map((run) => run[key]);
  const carried = (key: string) => query[key] && html`<input type="hidden" name="${key}" value="${query[key]}" />`;
  return html`<form class="filters" autocomplete="off" role="search">
    ${searchBox('Search', query.q)} ${FILTERS.map((key) => filter(COLUMNS[key], key, valuesOf(key), query[key]))}
    ${(tags.length > 0 || query.tag) && filter('Tag', 'tag', tags, query.tag)} ${carried('sort')}${carried('order')}
    <button>Apply</button>
  </form>`;
}

function cellsOf(run: RunSummary, query: Query, ticked: string[]): Markup[] {
  const { run: id, title, file } = run;
  const tag = (tag: string) =>
    html`<a class="badge tag" href="${urlOf('/', { ...query, tag, from: undefined })}">${tag}</a> `;
  return [
    html`<input
      type="checkbox"
      id="tick-${id}"
      name="run"
      value="${id}"
      data-title="${title}"
      aria-label="Compare ${title} ${id}"
      ${ticked.includes(id) && 'checked'}
    />`,
    html`<a class="strong" id="run-${id}" href="/runs/${id}">${title}</a> ${run.tags.map(tag)}
      <div class="quiet">
        <span class="id">${id}</span>${[file !== title && file, run.gist].map((part) => part && ` · ${part}`)}
      </div>`,
    badge(run.state),
    run.score !== undefined &&
      html`<span class="strong">${fixed(run.score)}</span>
        <div class="quiet">${run.metric}</div>`,
    badge(run.verdict),
    run.owner,
    time(run.started),
  ];
}

function list({ runs, unread }: Listing, query: Query, ticked: string[]): Html {
  const sort = Object.hasOwn(COLUMNS, query.sort ?? '') ? (query.sort as Column) : 'started';
  const order = query.order === 'asc' || query.order === 'desc' ? query.order : usualOrder(sort);
  const found = runs.filter((run) => matches(run, query)).sort(byColumn(sort, order === 'asc' ? 1 : -1));
  const { shown, pager } = paged(found, PAGE_SIZE, '/', query);
  const heading = ([column, title]: [string, string]) => {
    const next = column === sort ? (order === 'asc' ? 'desc' : 'asc') : usualOrder(column as Column);
    const text = title + (column === sort ? (order === 'asc' ? ' ↑' : ' ↓') : '');
    return html`<a href="${urlOf('/', { ...query, sort: column, order: next, from: undefined })}">${text}</a>`;
  };
  const header = [html`<span class="hidden">Compare</span>`, ...Object.entries(COLUMNS).map(heading)];
  const rows = shown.map((run) => cellsOf(run, query, ticked));
  const count =
    unread > 0
      ? `The latest ${runs.length} of ${counted(runs.length + unread, 'run')}. The others are being read…`
      : counted(found.length, 'run');
  return html`<h1>Runs</h1>
    ${filters(runs, query)}
    <form action="/compare" id="list">
      <div class="bar">
        <span class="quiet" id="count">${count}</span>
        <p class="meta" id="comparing" data-settled>
          <span id="ticked" role="status">${ticked.length > 0 && 'Tick exactly two runs to compare them.'}</span>
          <button type="reset" hidden>Clear</button><button>Compare two ticked runs</button>
        </p>
      </div>
      ${found.length === 0 ? html`<p class="card">No run matches. <a href="/">Show all</a></p>` : table('Runs', header, rows, 'lllr')}
      ${pager}
    </form>`;
}

/** `ticked` are the runs of a comparison that did not have exactly two. */
export function runsPage(listing: Listing, query: Query, ticked: string[] = []): Page {
  const advice = 'Start one on a file of labelled texts, and it will appear here.';
  return {
    title: 'Runs',
    section: 'Runs',
    body: html`<div id="runs" ${live(listing.unread > 0 ? REFRESH_MS.reading : REFRESH_MS.usual)}>
      ${listing.runs.length === 0 ? emptyState('No runs yet', advice, 'tenfold train rows.csv') : list(listing, query, ticked)}
    </div>`,
  };
}
