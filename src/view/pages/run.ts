import { counted, formatCount } from '../../base/messages.js';
import { decisionOn, describeDecision } from '../../registry/named-models.js';
import type { RunRecord } from '../../runs/records.js';
import { inputsOfRun, type Inputs } from '../../runs/report/next-step.js';
import { findingsIn, type AugmentReport, type Findings } from '../../runs/report/report.js';
import { describeFailures, summariseCells } from '../../runs/report/summarise.js';
import { statusOf } from '../../runs/status.js';
import type { Store } from '../../store/store.js';
import { plainText } from '../annotations.js';
import { html, positionIn, select, table, type Markup, type Html, type Query } from '../html.js';
import type { Page } from '../layout.js';
import { factsOf } from '../spec-facts.js';
import { titleOfRun } from '../titles.js';
import { findingsSection, headlineCard, verdictCard } from './findings.js';
import { heading, runHeader } from './run-header.js';

function accountSection({ account: { added, notes, classes }, augmenter }: AugmentReport): Html {
  const rows = classes?.map(({ label, wanted, generated, kept, dropped }) => [
    plainText(label),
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
    ${rows && table('Candidates by class', ['Class', 'Wanted', 'Generated', 'Kept', 'Dropped'], rows, 'lrrrl', 'stacked')}`;
}

async function specSection(store: Store, record: RunRecord, all: Findings[]): Promise<Html> {
  const rows = Array.from(await factsOf(store, record, all), ([key, { text }]) => [key, text]);
  return html`<details id="spec">
    <summary>Settings</summary>
    ${table('Settings', ['Setting', 'Value'], rows)}
  </details>`;
}

/** What has been found so far, and what has failed. */
export async function resultsSoFar(store: Store, record: RunRecord) {
  const status = await statusOf(store, record);
  if (status.report) return { status, report: status.report, faults: [] };
  const { report, cells } = await summariseCells(store, record);
  return { status, report, faults: cells.failed.length > 0 ? describeFailures(cells) : [status.error ?? []].flat() };
}

const failures = (faults: string[]) =>
  html`<div id="faults">${faults.map((fault) => html`<p class="card error" role="alert">${fault}</p>`)}</div>`;

const SO_FAR = html`<p class="quiet">The results so far. The verdict comes when the run has finished.</p>`;

/** With `inputs` it suggests a command, which names the user's files. */
async function answerCards(store: Store, record: RunRecord, findings: Findings, inputs?: Inputs): Promise<Markup> {
  const data = record.specs.findIndex((spec) => spec.data === findings.data);
  const decision = await decisionOn(store, record, data);
  const isComparison = record.specs[data].command === 'run' && findings.results.length > 1;
  return [
    headlineCard(findings, inputs, decision && [`When the run finished: ${describeDecision(decision.name, decision)}`]),
    isComparison && verdictCard(findings),
  ];
}

export async function runPage(store: Store, record: RunRecord, query: Query): Promise<Page> {
  const { status, report, faults } = await resultsSoFar(store, record);
  const isFinished = status.state === 'finished';
  const all = findingsIn(report);
  const data = positionIn(all, query.data);
  const findings = all.at(data);
  const choices = all.map((each, i): [number, string] => [i, each.data!]);
  return {
    title: titleOfRun(status),
    section: 'Runs',
    body: [
      await runHeader(store, record, status, 'results'),
      failures(faults),
      all.length > 1 &&
        html`<form class="filters" autocomplete="off" id="data">
          ${select('Data set', 'data', choices, data)}<button>Show</button>
        </form>`,
      report?.command === 'augment' && accountSection(report),
      findings &&
        html`<div id="verdict">
            ${isFinished ? await answerCards(store, record, findings, inputsOfRun(record)) : SO_FAR}
          </div>
          <div id="findings">${await findingsSection(store, record, findings, { isFinished, query })}</div>`,
      await specSection(store, record, all),
    ],
  };
}

/** Every data set, and nothing that needs the server. */
export async function reportPage(store: Store, record: RunRecord): Promise<Page> {
  const { status, report, faults } = await resultsSoFar(store, record);
  const isFinished = status.state === 'finished';
  const all = findingsIn(report);
  const body: Markup[] = [html`<div class="bar">${heading(record, status)}</div>`, failures(faults)];
  for (const findings of all)
    body.push(
      all.length > 1 && html`<h2>${findings.data}</h2>`,
      isFinished ? await answerCards(store, record, findings) : SO_FAR,
      await findingsSection(store, record, findings, { isFinished }),
    );
  return { title: titleOfRun(status), body: [body, await specSection(store, record, all)] };
}
