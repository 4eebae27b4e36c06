import { namesIn } from '../../data/example.js';
import { formatCount } from '../../data/limits.js';
import { counted } from '../../data/problems.js';
import { TASKS } from '../../tasks/index.js';
import type { RunRecord } from '../../tracking/runs.js';
import type { Status } from '../../tracking/status.js';
import { badge, capitalised, html, marked, paged, searchBox, select, urlOf, type Html, type Query } from '../html.js';
import type { Page } from '../layout.js';
import { choicesOf, type Entry, type RowSet } from '../row-sets.js';
import { runHeader } from './run.js';

const PAGE_SIZE = 50;
const MOST_ORIGINALS = 50;
const SHOWING = { kept: 'Kept', dropped: 'Dropped', rejected: 'Rejected', all: 'All' };

function item(entry: Entry, rejected: boolean, action: string, withLabel: boolean): Html {
  const { row, reason, position } = entry;
  const why = reason ?? (row.score === undefined ? `made by ${row.origin}` : 'labelled by the judge');
  const isReviewed = !reason || rejected;
  return html`<li class="row ${rejected && 'rejected'}" tabindex="-1" id="row-${position}">
    <div class="grow">
      ${row.text ? marked(row.text, row.spans) : html`<em class="quiet">no text</em>`}
      <div class="meta">
        ${badge(reason ? 'dropped' : 'kept')}${withLabel && row.label !== undefined && html`<span class="text strong">${row.label}</span>`}
        ${row.score !== undefined && html`<span>score ${row.score.toFixed(2)}</span>`}<span>${why}</span>
      </div>
    </div>
    ${
      isReviewed &&
      html`<form method="post" action="${action}" class="review">
        <input type="hidden" name="row" value="${position}" /><input
          type="hidden"
          name="rejected"
          value="${String(!rejected)}"
        />
        <button>${rejected ? 'Restore' : 'Reject'}</button>
      </form>`
    }
  </li>`;
}

export function rowsPage(
  record: RunRecord,
  status: Status,
  set: RowSet | undefined,
  rejections: Set<string>,
  query: Query,
  hasWholeFile: boolean,
): Page {
  const { samples, methods, sample, method, spec } = choicesOf(record, query);
  const path = `/runs/${record.id}/rows`;
  const page = (...parts: Html[]): Page => ({
    title: 'New rows',
    section: 'Runs',
    body: [runHeader(record, status, 'New rows'), parts],
  });
  const pickers = [
    samples.length > 1 &&
      select(
        'Sample',
        'sample',
        samples.map(({ title }, i) => [i, title]),
        sample,
      ),
    methods.length > 1 &&
      select(
        'Augmenter',
        'method',
        methods.map(({ title }, i) => [i, title]),
        method,
      ),
  ];
  if (!set)
    return page(
      html`<form class="filters">${pickers}<button>Apply</button></form>
        <p class="card">These rows have not been made.</p>`,
    );

  const { originals, entries, drawn } = set;
  const noun = capitalised(TASKS[spec.task].words.name[0]);
  const names = [...new Set(originals.flatMap(namesIn))].sort();
  const name = names.find((each) => each === query.class);
  const show = Object.hasOwn(SHOWING, query.show ?? '') ? (query.show as keyof typeof SHOWING) : 'kept';
  const isRejected = (entry: Entry) => entry.isIn(rejections);
  const passes = {
    kept: (entry: Entry) => !entry.reason,
    dropped: (entry: Entry) => entry.reason,
    rejected: isRejected,
    all: () => true,
  }[show];
  const words = (query.q ?? '').toLowerCase().trim();
  const found = entries.filter(
    (entry) => (name === undefined || entry.names.includes(name)) && entry.searched.includes(words) && passes(entry),
  );
  if (query.sort) found.sort((a, b) => (query.sort === 'low' ? 1 : -1) * ((a.row.score ?? 1) - (b.row.score ?? 1)));
  const { shown, pager } = paged(found, PAGE_SIZE, path, query);

  const onPage = new Set(name === undefined ? shown.flatMap((entry) => entry.names) : [name]);
  const beside = originals
    .filter((row) => namesIn(row).some((each) => onPage.has(each)))
    .sort((a, b) => (a.label ?? '').localeCompare(b.label ?? ''));
  const which = { sample, method };
  const action = urlOf(`${path}/review`, { ...query, ...which });
  return page(
    html`<form class="filters" role="search">
      ${pickers}${select(noun, 'class', [['', 'Any'], ...names.map((each): [string, string] => [each, each])], name)}
      ${select('Show', 'show', Object.entries(SHOWING), show)}
      ${select(
        'Order',
        'sort',
        [
          ['', 'As made'],
          ['low', 'Lowest score'],
          ['high', 'Highest score'],
        ],
        query.sort,
      )}
      ${searchBox('Search', query.q)}<button>Apply</button>
    </form>`,
    html`<div class="bar">
        <p class="quiet keys">
          <kbd>j</kbd> <kbd>k</kbd> move, <kbd>x</kbd> rejects or restores. Later runs leave rejected rows out.
        </p>
        <p class="meta">
          <a class="button primary" href="${urlOf(`${path}/download`, which)}"
            >${hasWholeFile ? 'Download reviewed file' : 'Download the new rows only'}</a
          >
          <a
            href="${urlOf(`${path}/download`, { ...which, part: 'origins' })}"
            title="Keep it beside the file, so that Tenfold never scores the new rows"
            >and its origins</a
          >
        </p>
      </div>
      ${!hasWholeFile && html`<p class="quiet">The download holds the new rows only, and none of yours. Your data has changed since this run, is not on this machine, or is not one file.</p>`}
      <p id="notice" class="error" role="alert"></p>`,
    html`<div class="columns uneven">
      <section>
        <h3>${counted(found.length, 'new row')}${drawn && ', of the first epoch'}</h3>
        <ul class="list" id="rows">
          ${shown.length > 0 ? shown.map((entry) => item(entry, isRejected(entry), action, name === undefined)) : html`<li class="quiet">No row matches.</li>`}
        </ul>
        ${pager}
      </section>
      <section class="aside">
        <h3>Your rows${beside.length > MOST_ORIGINALS && `, ${MOST_ORIGINALS} of ${formatCount(beside.length)}`}</h3>
        <ul class="list scroll" tabindex="0" aria-label="Your rows">
          ${beside.slice(0, MOST_ORIGINALS).map((row) => html`<li>${marked(row.text, row.spans)}${name === undefined && html`<div class="quiet text">${row.label}</div>`}</li>`)}
        </ul>
      </section>
    </div>`,
  );
}
