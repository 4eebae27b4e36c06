// What a run found on one data set. The served page and the HTML report share it.
import pMap from 'p-map';
import { distinct } from '../../base/hash.js';
import { methodAt, methodsOf, methodTitle, titleAt } from '../../spec/cells.js';
import { READS, type Store } from '../../store/store.js';
import { readCell } from '../../tracking/cells.js';
import { findMistakes } from '../../tracking/mistakes.js';
import { resultOf, type Findings, type Result } from '../../tracking/report.js';
import { scoreColumns, tabulate } from '../../tracking/result-columns.js';
import type { RunRecord } from '../../tracking/runs.js';
import { footnotes, verdictOf } from '../../tracking/verdict.js';
import { badge, html, positionIn, select, table, type Content, type Html, type Query } from '../html.js';
import { gainPlot, lossPlot, MOST_SERIES, sizePlot } from '../plots.js';
import { changedList, confusionTable, labelTable } from './mistakes.js';

export function verdictCard(findings: Findings): Html {
  const { warning, heading, sentences, best } = verdictOf(findings);
  return html`<section class="card verdict" aria-label="Verdict">
    ${warning && html`<p class="error">${warning}</p>`}
    <p class="quiet">${findings.data !== undefined && `${findings.data} · `}${heading.replace(/:$/, '')}</p>
    <ul>
      ${sentences.map(({ text, outcome }) => html`<li>${badge(outcome)}<span>${text}</span></li>`)}
    </ul>
    ${best && html`<p>${best}</p>`}
  </section>`;
}

function resultsTable(findings: Findings): Html {
  const {
    rows: [header, ...body],
    align,
  } = tabulate(findings.results, [
    ...(['seeds', ...scoreColumns(findings.task), 'gain', 'range', 'overControl', 'outcome'] as const),
  ]);
  const best = findings.results.indexOf(resultOf(findings, findings.best));
  const outcome = header.indexOf('');
  const ranked = (content: Content, column: number) =>
    ['seeds', 'added'].includes(header[column]) ? html`<span class="minor">${content}</span>` : content;
  const cell = (text: string, column: number, row: number) =>
    ranked(
      column === outcome ? badge(text) : row === best && findings.chosenOn ? html`<strong>${text}</strong>` : text,
      column,
    );
  const rows = body.map((row, i) => row.map((text, column) => cell(text, column, i)));
  return html`${table(
      'Results',
      header.map((title, column) => ranked(title || 'verdict', column)),
      rows,
      align,
    )}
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

/** With a `query`, the reader can choose whose mistakes to look at. */
export async function findingsSection(
  store: Store,
  record: RunRecord,
  findings: Findings,
  query?: Query,
): Promise<Content> {
  const { results } = findings;
  const data = Math.max(
    0,
    record.specs.findIndex((spec) => spec.data === findings.data),
  );
  const chosen = positionIn(
    results,
    query?.result,
    results.indexOf(resultOf(findings, findings.verdictOn ?? findings.best)),
  );
  const spec = record.specs[data];
  const result = results[chosen];
  const method = methodsOf(spec).find((each) => methodTitle(methodAt(spec, each)) === methodTitle(result))!;
  const plain = methodTitle({ ...result, augmenter: 'none', augmenterVariant: undefined });
  const baseline =
    result.comparison && results.find((each) => each.shots === result.shots && methodTitle(each) === plain);
  const mistakes = await findMistakes(store, record, data, result.shots, method);
  const titleOf = (each: Result) =>
    methodTitle(each) + (each.shots === results.at(-1)!.shots ? '' : `, ${each.shots} shots`);
  return html`<h2>Results</h2>
    ${resultsTable(findings)}
    <div class="columns">
      ${[gainPlot(findings), sizePlot(findings), lossPlot(await lossCurves(store, record, data, result.shots))]}
    </div>
    <div class="bar" id="mistakes">
      <h2>Mistakes of ${titleOf(result)}</h2>
      ${
        query &&
        results.length > 1 &&
        html`<form class="filters" action="#mistakes">
          <input type="hidden" name="data" value="${query.data}" />
          ${select(
            'Method',
            'result',
            results.map((each, i) => [i, titleOf(each)]),
            chosen,
          )}<button>Show</button>
        </form>`
      }
    </div>
    <div class="columns">${labelTable(findings, result, baseline)}${mistakes && confusionTable(mistakes)}</div>
    ${mistakes && baseline && html`<div class="columns">${changedList('Test rows that augmentation fixed', mistakes.fixed)}${changedList('Test rows that it broke', mistakes.broken)}</div>`}`;
}
