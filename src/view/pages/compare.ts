import type { Store } from '../../store/store.js';
import { findingsIn } from '../../runs/report/report.js';
import type { RunRecord } from '../../runs/records.js';
import { isActive } from '../../runs/status.js';
import { badge, html, live, table, time, type Markup, type Query } from '../html.js';
import type { Page } from '../layout.js';
import { locate } from '../pairing.js';
import { factsOf, type Fact } from '../spec-facts.js';
import { titleOfRun } from '../titles.js';
import { scoresSection } from './compare-scores.js';
import { headlineCard } from './findings.js';
import { resultsSoFar } from './run.js';

const NAMES = ['A', 'B'];
const REFRESH_MS = 10_000;

/** The settings of a method that only one run has are left out, as the line of methods says it all. */
function factLines(a: Map<string, Fact>, b: Map<string, Fact>) {
  const methodsIn = (facts: Map<string, Fact>) =>
    ['Models', 'Augmenters'].flatMap((key) => facts.get(key)?.text.split(', ') ?? []);
  const common = methodsIn(a).filter((name) => methodsIn(b).includes(name));
  const different: Markup[][] = [];
  const shared: Markup[][] = [];
  for (const [key, { of }] of new Map([...a, ...b])) {
    if (of && !common.includes(of)) continue;
    const inA = a.get(key) ?? { text: 'none' };
    const inB = b.get(key) ?? { text: 'none' };
    if (inA.text !== inB.text) different.push([key, inA.text, inB.text]);
    else if (inA.content !== inB.content) different.push([key, inA.text, `${inB.text}, but not the same ones`]);
    else shared.push([key, inA.text]);
  }
  return { different, shared };
}

async function sideOf(store: Store, record: RunRecord, name: string) {
  const { status, report } = await resultsSoFar(store, record);
  const all = findingsIn(report);
  const { run, state, owner, started } = status;
  const head = html`<section>
    <h2>${name}: <a href="/runs/${run}">${titleOfRun(status)}</a></h2>
    <p class="meta">${badge(state)}<span class="id">${run}</span><span>${owner}</span>${time(started)}</p>
    ${state === 'finished' ? all.map((findings) => headlineCard(findings)) : html`<p class="quiet">It has not finished, so its scores are those of its finished cells.</p>`}
  </section>`;
  return {
    status,
    head,
    facts: await factsOf(store, record, all),
    results: all.flatMap((findings) => findings.results.map((result) => locate(record, findings, result))),
    isFinished: state === 'finished',
  };
}

export async function comparePage(store: Store, records: RunRecord[], query: Query): Promise<Page> {
  const [a, b] = await Promise.all(records.map((record, i) => sideOf(store, record, NAMES[i])));
  const { different, shared } = factLines(a.facts, b.facts);
  const address = `/compare?run=${records[0].id}&run=${records[1].id}`;
  return {
    title: 'Two runs',
    section: 'Runs',
    body: html`<div id="two-runs" ${[a, b].some(({ status }) => isActive(status)) && live(REFRESH_MS)}>
      <h1>Two runs</h1>
      <div class="columns">${a.head}${b.head}</div>
      <h2>What differs</h2>
      ${different.length > 0 ? table('What differs', ['Setting', ...NAMES], different) : html`<p>They have the same rows and settings.</p>`}
      <details id="shared">
        <summary>What they share</summary>
        ${table('What they share', ['Setting', 'Both'], shared)}
      </details>
      ${await scoresSection(store, a, b, address, query)}
    </div>`,
  };
}
