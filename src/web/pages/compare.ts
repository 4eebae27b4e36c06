import { groupBy } from '../../base/collections.js';
import { methodTitle } from '../../spec/cells.js';
import { findingsIn, headlineOf } from '../../tracking/report.js';
import { fixed, signed } from '../../tracking/result-columns.js';
import type { RunRecord } from '../../tracking/runs.js';
import type { Status } from '../../tracking/status.js';
import { metricOf } from '../../tracking/verdict.js';
import { badge, html, table, time, type Content } from '../html.js';
import type { Page } from '../layout.js';
import { titleOfRun } from '../run-index.js';
import { factsOf } from '../spec-facts.js';
import { verdictCard } from './findings.js';

type Side = { record: RunRecord; status: Status };

const findingsOf = ({ status: { report } }: Side) => (report?.command === 'run' ? findingsIn(report) : []);

function scores(sides: Side[], names: Content[]): Content {
  const entries = sides.flatMap((each, side) =>
    findingsOf(each).flatMap((findings, _, all) =>
      findings.results.map((result) => ({
        side,
        label: [
          all.length > 1 && findings.data,
          methodTitle(result),
          result.shots && `${result.shots} shots`,
          metricOf(findings),
        ]
          .filter(Boolean)
          .join(', '),
        ...headlineOf(findings.task, result),
        seeds: result.seeds,
      })),
    ),
  );
  const rows = Array.from(
    groupBy(entries, ({ label }) => label),
    ([label, found]) => {
      const [a, b] = [0, 1].map((side) => found.find((entry) => entry.side === side));
      return [
        label,
        ...[a, b].map((entry) => entry && fixed(entry.mean) + (entry.seeds > 1 ? ` ± ${fixed(entry.sd)}` : '')),
        a && b && signed(b.mean - a.mean),
      ];
    },
  );
  return (
    rows.length > 0 &&
    html`<h2>Scores</h2>
      ${table('Scores', ['Method', ...names, 'B − A'], rows, 'lrrr')}
      <p class="quiet">The difference is not tested, and means little unless both were scored on the same rows.</p>`
  );
}

export function comparePage(sides: Side[]): Page {
  const names = ['A', 'B'];
  const facts = sides.map(({ record }) => factsOf(record));
  const lines = [...new Set(facts.flatMap((each) => [...each.keys()]))].map((key) => [
    key,
    ...facts.map((each) => each.get(key) ?? '–'),
  ]);
  const [different, alike] = [true, false].map((differs) => lines.filter(([, a, b]) => (a !== b) === differs));
  const head = (side: Side, i: number) => {
    const { run, name, file, state, owner, started } = side.status;
    return html`<section>
      <h2>${names[i]}: <a href="/runs/${run}">${titleOfRun(name, file)}</a></h2>
      <p class="meta">${badge(state)}<span class="id">${run}</span><span>${owner}</span>${time(started)}</p>
      ${findingsOf(side).map(verdictCard)}
    </section>`;
  };
  return {
    title: 'Two runs',
    section: 'Runs',
    body: html`<h1>Two runs</h1>
      <div class="columns">${sides.map(head)}</div>
      <h2>What differs</h2>
      ${different.length > 0 ? table('What differs', ['Setting', ...names], different) : html`<p>Nothing in their specs.</p>`}
      ${scores(sides, names)}
      <details>
        <summary>What they share</summary>
        ${table(
          'What they share',
          ['Setting', 'Both'],
          alike.map((line) => line.slice(0, 2)),
        )}
      </details>`,
  };
}
