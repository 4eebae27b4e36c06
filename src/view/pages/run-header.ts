// The top of each of a run's pages. While the run is unfinished, the browser asks for it again and again.
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { counted, formatCount } from '../../base/messages.js';
import { countCells, type Cell } from '../../pipelines/cells.js';
import type { RunRecord } from '../../runs/records.js';
import { isActive, type Status } from '../../runs/status.js';
import type { Entry } from '../../store/backend.js';
import { unlessDamaged } from '../../store/records.js';
import { READS, type Store } from '../../store/store.js';
import { badge, html, live, time, type Markup, type Html } from '../html.js';
import { titleOfRun } from '../titles.js';

const REFRESH_MS = 1_000;
const TABS = { results: { title: 'Results', path: '' }, rows: { title: 'New rows', path: '/rows' } };

/** Whether each version of a cell's record is a failure, so that a look reads only the new ones. */
const failures = new LRUCache<string, boolean>({ maxSize: 100_000, sizeCalculation: () => 1 });

async function countEnded(store: Store, run: string): Promise<{ done: number; failed: number }> {
  const hasFailed = async ({ key, modified, size }: Entry) => {
    const version = `${key} ${modified} ${size}`;
    if (!failures.has(version)) {
      const cell = await unlessDamaged(store.getRef<Cell>(key));
      failures.set(version, !cell || Boolean(cell.failure));
    }
    return failures.get(version);
  };
  const ended = await pMap(await store.list(`cells/${run}`), hasFailed, READS);
  const failed = ended.filter(Boolean).length;
  return { done: ended.length - failed, failed };
}

export function heading({ resumed }: RunRecord, status: Status): Html {
  const { run, state, owner, started, tags = [] } = status;
  return html`<div>
    <h1>${titleOfRun(status)}</h1>
    <p class="meta">
      ${badge(state)}<span class="id">${run}</span>${owner && html`<span>${owner}</span>`}
      <span>started ${time(started)}</span>
      ${resumed && state !== 'finished' && html`<span>resumed ${time(resumed)}</span>`}
      ${tags.map((tag) => html`<span class="badge tag">${tag}</span>`)}
    </p>
  </div>`;
}

function action(status: Status): Markup {
  const { run, state, command } = status;
  const order = (verb: string, text: string, busy: string, style = '') =>
    html`<form id="order" method="post" action="/runs/${run}/${verb}" data-busy="${busy}">
      <button class="${style}">${text}</button>
    </form>`;
  if (isActive(status)) return order('cancel', 'Cancel', 'Cancelling…');
  if (state !== 'finished') return order('resume', 'Resume', 'Resuming…', 'primary');
  return command !== 'augment' && html`<a class="button" href="/runs/${run}/report.html">Download report</a>`;
}

function bar(title: string, fraction?: number): Html {
  return html`<label class="step">
    <span>${title}</span>
    <progress ${fraction !== undefined && html`value="${fraction}"`}></progress>
    <span class="quiet">${fraction !== undefined && `${Math.floor(100 * fraction)}%`}</span>
  </label>`;
}

export async function runHeader(store: Store, record: RunRecord, status: Status, tab: keyof typeof TABS) {
  const { run, state, steps = [], waitingFor } = status;
  const hasRows = record.specs.some(({ augmenters }) => augmenters.some(({ name }) => name !== 'none'));
  const link = (key: keyof typeof TABS) =>
    html`<a href="/runs/${run}${TABS[key].path}" aria-current="${key === tab ? 'page' : 'false'}"
      >${TABS[key].title}</a
    >`;
  const top = html`<div class="bar">${heading(record, status)}${action(status)}</div>
    <nav class="tabs" aria-label="Run">${link('results')}${hasRows && link('rows')}</nav>`;
  if (state === 'finished') return html`<div id="run-header">${top}</div>`;

  const { done, failed } = await countEnded(store, run);
  const planned = countCells(record.specs);
  const count = `${formatCount(done)} of ${counted(planned, 'cell')} done${failed > 0 ? `, ${formatCount(failed)} failed` : ''}`;
  const refresh = live(REFRESH_MS, { url: `/runs/${run}/live?tab=${tab}`, mark: `${state} ${done} ${failed}` });
  return html`<div id="run-header" ${refresh}>
    ${top}
    <section class="card" aria-label="Progress">
      ${bar(count, done / planned)}
      <div class="now">${steps.map(({ title, fraction }) => bar(title, fraction))}</div>
      ${waitingFor && html`<p class="error">${waitingFor}</p>`}
    </section>
  </div>`;
}
