import { counted } from '../../data/problems.js';
import { fixed } from '../../tracking/result-columns.js';
import { isActive } from '../../tracking/status.js';
import { badge, emptyState, html, paged, searchBox, select, table, time, urlOf, type Query } from '../html.js';
import type { Page } from '../layout.js';
import type { RunSummary } from '../run-index.js';

const PAGE_SIZE = 50;
const COLUMNS = {
  title: 'Run',
  state: 'Status',
  score: 'Best score',
  verdict: 'Verdict',
  owner: 'Owner',
  started: 'Started',
};
const FILTERS = ['state', 'verdict', 'owner'] as const;
type Column = keyof typeof COLUMNS;

function matches(run: RunSummary, query: Query): boolean {
  const words = [run.run, run.title, run.file, run.owner, run.gist, ...run.tags].join(' ').toLowerCase();
  const wanted = (query.q ?? '').toLowerCase().split(/\s+/);
  return (
    FILTERS.every((key) => !query[key] || run[key] === query[key]) &&
    (!query.tag || run.tags.includes(query.tag)) &&
    wanted.every((word) => words.includes(word))
  );
}

/** Blanks come last, whichever the direction. */
function byColumn(column: Column, direction: number) {
  return ({ [column]: a }: RunSummary, { [column]: b }: RunSummary) => {
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return direction * (typeof a === 'number' ? a - Number(b) : a.localeCompare(String(b)));
  };
}

export function runsPage(all: RunSummary[], query: Query): Page {
  const page = { title: 'Runs', section: 'Runs' } as const;
  if (all.length === 0) {
    return {
      ...page,
      body: emptyState(
        'No runs yet',
        'Start one on a file of labelled texts, and it will appear here.',
        'tenfold run train.csv',
      ),
    };
  }
  const sort = Object.hasOwn(COLUMNS, query.sort ?? '') ? (query.sort as Column) : 'started';
  const usualOrder = (column: Column) => (column === 'started' || column === 'score' ? 'desc' : 'asc');
  const order = query.order ?? usualOrder(sort);
  const found = all.filter((run) => matches(run, query)).sort(byColumn(sort, order === 'asc' ? 1 : -1));
  const { shown, pager } = paged(found, PAGE_SIZE, '/', query);

  const heading = ([column, title]: [string, string]) => {
    const next = column === sort ? (order === 'asc' ? 'desc' : 'asc') : usualOrder(column as Column);
    return html`<a href="${urlOf('/', { ...query, sort: column, order: next, page: undefined })}"
      >${title}${column === sort && (order === 'asc' ? ' ↑' : ' ↓')}</a
    >`;
  };
  const choice = (label: string, key: string, values: (string | undefined)[]) =>
    select(
      label,
      key,
      [
        ['', 'Any'],
        ...[...new Set(values)]
          .filter(Boolean)
          .sort()
          .map((value): [string, string] => [value!, value!]),
      ],
      query[key],
    );
  const row = (run: RunSummary) => [
    html`<input type="checkbox" name="run" value="${run.run}" aria-label="Compare ${run.title} ${run.run}" />`,
    html`<a class="strong" href="/runs/${run.run}">${run.title}</a>
      ${run.tags.map((tag) => html`<a class="badge" href="${urlOf('/', { tag })}">${tag}</a> `)}
      <div class="quiet"><span class="id">${run.run}</span>${run.gist && ` · ${run.gist}`}</div>`,
    badge(run.state),
    run.score !== undefined &&
      html`<span class="strong">${fixed(run.score)}</span>
        <div class="quiet">${run.metric}</div>`,
    badge(run.verdict),
    run.owner,
    time(run.started),
  ];
  const busy = shown.some(isActive);
  return {
    ...page,
    body: html`<h1>Runs</h1>
      <form class="filters" role="search">
        ${searchBox('Search', query.q)}
        ${FILTERS.map((key) =>
          choice(
            COLUMNS[key],
            key,
            all.map((run) => run[key]),
          ),
        )}
        ${
          all.some(({ tags }) => tags.length > 0) &&
          choice(
            'Tag',
            'tag',
            all.flatMap(({ tags }) => tags),
          )
        }
        ${query.sort && html`<input type="hidden" name="sort" value="${sort}" /><input type="hidden" name="order" value="${order}" />`}
        <button>Apply</button>
      </form>
      <form action="/compare" id="list" ${busy && 'data-refresh'}>
        <div class="bar">
          <span class="quiet">${counted(found.length, 'run')}</span><button>Compare two ticked runs</button>
        </div>
        ${
          found.length === 0
            ? html`<p class="card">No run matches. <a href="/">Show all</a></p>`
            : table(
                'Runs',
                [html`<span class="hidden">Compare</span>`, ...Object.entries(COLUMNS).map(heading)],
                shown.map(row),
                'lllr',
              )
        }
        ${pager}
      </form>`,
  };
}
