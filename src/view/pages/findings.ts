// What a run found on one data set. The served page and the HTML report share it.
import pMap from 'p-map';
import { distinct } from '../../base/hash.js';
import { methodsOf, titleAt } from '../../pipelines/cells.js';
import { READS, type Store } from '../../store/store.js';
import { readCell } from '../../runs/cells.js';
import { headlineFor } from '../../runs/report/headline.js';
import type { Inputs } from '../../runs/report/next-step.js';
import { resultOf, type Findings } from '../../runs/report/report.js';
import { scoreColumns, tabulate } from '../../runs/report/result-columns.js';
import type { RunRecord } from '../../runs/records.js';
import { footnotes, verdictOf } from '../../runs/report/verdict.js';
import { badge, html, positionIn, select, table, type Markup, type Html, type Query } from '../html.js';
import { locate } from '../pairing.js';
import { answeringPlot, gainPlot, lossPlot, MOST_SERIES, sizePlot } from '../plots.js';
import { methodSection, resultTitle } from './method.js';

/** `more` are sentences on what became of the model. */
export function headlineCard(findings: Findings, inputs?: Inputs, more: string[] = []): Html {
  const { title, warning, sentences, next, command } = headlineFor(findings, inputs);
  return html`<section class="card answer" aria-label="Answer">
    <h2>${findings.data !== undefined && `${findings.data} · `}${title}</h2>
    ${warning && html`<p class="error">${warning}</p>`}
    <ul>
      ${[...sentences, ...more].map((sentence) => html`<li>${sentence}</li>`)}
    </ul>
    <p><strong>${next}</strong></p>
    ${command && html`<pre><code>${command}</code></pre>`}
  </section>`;
}

export function verdictCard(findings: Findings): Html {
  const { heading, sentences, best } = verdictOf(findings);
  return html`<section class="card verdict" aria-label="Verdict">
    <p class="quiet">${findings.data !== undefined && `${findings.data} · `}${heading.replace(/:$/, '')}</p>
    <ul>
      ${sentences.map(({ text, outcome }) => html`<li>${badge(outcome)}<span>${text}</span></li>`)}
    </ul>
    ${best && html`<p>${best}</p>`}
  </section>`;
}

function resultsTable(findings: Findings, isFinished: boolean): Html {
  const {
    rows: [header, ...body],
    align,
  } = tabulate(findings.results, ['seeds', ...scoreColumns(findings.task), 'gain', 'range', 'overControl', 'outcome']);
  const best = isFinished && body.length > 1 && findings.results.indexOf(resultOf(findings, findings.best));
  const cell = (text: string, title: string, row: number): Markup => {
    if (title === '') return badge(text);
    if (title === 'augmenter' && row === best) return html`${text} ${badge('your model')}`;
    return title === 'likely range' && text ? html`<span class="whole">${text}</span>` : text;
  };
  const rows = body.map((row, i) => row.map((text, column) => cell(text, header[column], i)));
  const titles = header.map((title) => title || 'verdict');
  return html`${table('Results', titles, rows, align, 'stacked')}
    <p class="quiet">${footnotes(findings).join(' ')}</p>`;
}

async function lossCurves(store: Store, { id, specs }: RunRecord, data: number, shots: number | null) {
  const spec = specs[data];
  const sample = spec.samples.findIndex((each) => each.shots === shots);
  const named = await pMap(
    methodsOf(spec).slice(0, 8 * MOST_SERIES),
    async (method) => {
      const cell = await readCell(store, id, { data, sample, ...method });
      return [
        { title: titleAt(spec, method), id: cell?.losses },
        { title: 'the generator', id: cell?.augmentation?.losses },
      ];
    },
    READS,
  );
  const curves = distinct(named.flat().filter((each) => each.id)).slice(0, MOST_SERIES);
  const titles = curves.map(({ title }, i) =>
    curves.findIndex((other) => other.title === title) < i ? `${title} ${i + 1}` : title,
  );
  return pMap(
    curves,
    async (curve, i) => ({ title: titles[i], points: await store.getJson<[number, number][]>(curve.id!) }),
    READS,
  );
}

/**
 * With a `query`, the reader can choose whose mistakes to look at. Without one it shows those of the best, and of the
 * method that the verdict is on.
 */
export async function findingsSection(
  store: Store,
  record: RunRecord,
  findings: Findings,
  { isFinished, query }: { isFinished: boolean; query?: Query },
): Promise<Markup> {
  const { results, best, verdictOn = best } = findings;
  if (results.length === 0) return undefined;
  const chosen = positionIn(results, query?.result, results.indexOf(resultOf(findings, best)));
  const shown = new Set([results[chosen], ...(query ? [] : [resultOf(findings, verdictOn)])]);
  const located = [...shown].map((result) => locate(record, findings, result));
  const choices = results.map((each, i): [number, string] => [i, resultTitle(findings, each)]);
  const picker =
    query &&
    results.length > 1 &&
    html`<form class="filters" autocomplete="off" action="#mistakes">
      ${query.data && html`<input type="hidden" name="data" value="${query.data}" />`}
      ${select('Method', 'result', choices, chosen)}<button>Show</button>
    </form>`;
  const losses = await lossCurves(store, record, located[0].data, results[chosen].shots);
  // The one model of `train` has its scores in its headline.
  const isComparison = record.specs[0].command === 'run' || !isFinished;
  const comparison = html`<h2>Results</h2>
    ${resultsTable(findings, isFinished)}
    <div class="columns">${[gainPlot(findings), sizePlot(findings)]}</div>`;
  const plots = [answeringPlot(findings), lossPlot(losses)].filter(Boolean);
  return [
    isComparison && comparison,
    await Promise.all(located.map((at) => methodSection(store, at, isComparison && picker))),
    plots.length > 0 &&
      html`<details id="curves">
        <summary>Curves</summary>
        <div class="columns">${plots}</div>
      </details>`,
  ];
}
