import { formatCount } from '../../data/limits.js';
import { counted } from '../../data/problems.js';
import { countCells } from '../../spec/cells.js';
import type { Store } from '../../store/store.js';
import { findingsIn, type AugmentReport, type Findings } from '../../tracking/report.js';
import type { RunRecord } from '../../tracking/runs.js';
import { isActive, statusOf, type Status } from '../../tracking/status.js';
import { describeFailures, summariseCells } from '../../tracking/summarise.js';
import { badge, html, positionIn, select, table, time, type Content, type Html, type Query } from '../html.js';
import type { Page } from '../layout.js';
import { titleOfRun } from '../run-index.js';
import { factsOf } from '../spec-facts.js';
import { findingsSection, verdictCard } from './findings.js';

function heading({ run, name, file, state, owner, started, tags = [] }: Status): Html {
  return html`<div>
    <h1>${titleOfRun(name, file)}</h1>
    <p class="meta">
      ${badge(state)}<span class="id">${run}</span
      >${owner && html`<span>${owner}</span>`}${time(started)}${tags.map(badge)}
    </p>
  </div>`;
}

/** The top of each of a run's pages. */
export function runHeader(record: RunRecord, status: Status, tab: 'Results' | 'New rows'): Html {
  const { run, state } = status;
  const action = (verb: string, text: string, style = '') =>
    html`<form method="post" action="/runs/${run}/${verb}"><button class="${style}">${text}</button></form>`;
  const link = (name: string, path: string) =>
    html`<a href="${path}" aria-current="${name === tab ? 'page' : 'false'}">${name}</a>`;
  return html`<div class="bar">
      ${heading(status)}
      ${isActive(status) ? action('cancel', 'Cancel') : state !== 'finished' ? action('resume', 'Resume', 'primary') : status.command === 'run' && html`<a class="button" href="/runs/${run}/report.html">Download report</a>`}
    </div>
    <nav class="tabs" aria-label="Run">
      ${link('Results', `/runs/${run}`)}${record.specs.some(({ augmenters }) => augmenters.some(({ name }) => name !== 'none')) && link('New rows', `/runs/${run}/rows`)}
    </nav>`;
}

/** The part of an unfinished run's page that the browser asks for again and again. A new mark means new results. */
export async function liveSection(store: Store, record: RunRecord, status: Status): Promise<Html> {
  const done = (await store.list(`cells/${record.id}`)).length;
  const planned = countCells(record.specs);
  const { steps = [], waitingFor, state } = status;
  const bar = (title: string, fraction?: number) =>
    html`<label class="step"
      ><span>${title}</span
      >${fraction === undefined ? html`<progress></progress>` : html`<progress value="${fraction}"></progress>`}<span
        class="quiet"
        >${fraction !== undefined && `${Math.floor(100 * fraction)}%`}</span
      ></label
    >`;
  return html`<section
    id="live"
    class="card"
    aria-label="Progress"
    data-url="/runs/${record.id}/live"
    data-mark="${state} ${done}"
  >
    ${bar(`${formatCount(done)} of ${counted(planned, 'cell')} done`, done / planned)}
    ${steps.map(({ title, fraction }) => bar(title, fraction))}${waitingFor && html`<p class="error">${waitingFor}</p>`}
  </section>`;
}

function accountSection({ account: { added, notes, classes }, augmenter }: AugmentReport): Html {
  const rows = classes?.map(({ label, wanted, generated, kept, dropped }) => [
    html`<span class="text">${label}</span>`,
    ...[wanted, generated, kept].map(formatCount),
    Object.entries(dropped)
      .map(([reason, count]) => `${count} ${reason}`)
      .join(', '),
  ]);
  return html`<section class="card verdict">
      <ul>
        <li>${augmenter} made ${counted(added, 'new row')}.</li>
      </ul>
      <p>${notes.join(' ')}</p>
      <p class="quiet">To learn whether they help, use <code>tenfold run</code> on the same file.</p>
    </section>
    ${rows && table('Candidates by class', ['Class', 'Wanted', 'Generated', 'Kept', 'Dropped'], rows, 'lrrrl')}`;
}

const specSection = (record: RunRecord) =>
  html`<details>
    <summary>Spec</summary>
    ${table('Spec', ['Setting', 'Value'], [...factsOf(record)])}
  </details>`;

/** What has been found so far, and what has failed. */
async function stockOf(store: Store, record: RunRecord) {
  const status = await statusOf(store, record);
  const { report, cells } = status.report
    ? { report: status.report, cells: undefined }
    : await summariseCells(store, record);
  const faults = cells?.failed.length ? describeFailures(cells) : [status.error ?? []].flat();
  const verdict = (findings: Findings) =>
    status.state === 'finished'
      ? verdictCard(findings)
      : html`<p class="quiet">The results so far. The verdict comes when the run has finished.</p>`;
  return { status, report, faults, verdict, all: report?.command === 'run' ? findingsIn(report) : [] };
}

const failures = (faults: string[]): Content =>
  faults.map((fault) => html`<p class="card error" role="alert">${fault}</p>`);

/** `trouble` is why the last attempt to resume it from here did not start. */
export async function runPage(store: Store, record: RunRecord, query: Query, trouble?: string): Promise<Page> {
  const { status, report, faults, verdict, all } = await stockOf(store, record);
  const data = positionIn(all, query.data);
  const findings = all.at(data);
  return {
    title: titleOfRun(status.name, status.file),
    section: 'Runs',
    body: [
      runHeader(record, status, 'Results'),
      all.length > 1 &&
        html`<form class="filters">
          ${select(
            'Data set',
            'data',
            all.map((each, i) => [i, each.data!]),
            data,
          )}<button>Show</button>
        </form>`,
      status.state !== 'finished' && (await liveSection(store, record, status)),
      failures(trouble && !isActive(status) && faults.length === 0 ? [trouble] : faults),
      report?.command === 'augment' && accountSection(report),
      findings && [verdict(findings), await findingsSection(store, record, findings, query)],
      specSection(record),
    ],
  };
}

/** Every data set, and nothing that needs the server. */
export async function reportPage(store: Store, record: RunRecord): Promise<Page> {
  const { status, faults, verdict, all } = await stockOf(store, record);
  const body: Content[] = [heading(status), failures(faults)];
  for (const findings of all)
    body.push(
      all.length > 1 && html`<h2>${findings.data}</h2>`,
      verdict(findings),
      await findingsSection(store, record, findings),
    );
  return { title: titleOfRun(status.name, status.file), body: [body, specSection(record)] };
}
