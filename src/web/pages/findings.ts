// What a run found on one data set. The served page and the HTML report share it.
import pMap from 'p-map';
import { distinct } from '../../base/hash.js';
import { formatCount } from '../../data/limits.js';
import type { Prediction } from '../../evaluation/scores.js';
import { pairingsOf, pairingTitle } from '../../spec/cells.js';
import { READS, type Store } from '../../store/store.js';
import { readCell } from '../../tracking/cells.js';
import { findMistakes, type Changed, type Mistakes } from '../../tracking/mistakes.js';
import { choiceOf, choiceTitle, resultOf, type Findings, type Result } from '../../tracking/report.js';
import { fixed, SCORE_COLUMNS, signed, tabulate } from '../../tracking/result-columns.js';
import type { RunRecord } from '../../tracking/runs.js';
import { footnotes, verdictOf } from '../../tracking/verdict.js';
import { badge, html, marked, positionIn, select, table, type Content, type Html, type Query } from '../html.js';
import { gainPlot, lossPlot, MOST_SERIES, sizePlot } from '../plots.js';

const [MOST_PAIRS, MOST_CHANGED] = [12, 100];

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

function resultsTable(findings: Findings): Html {
  const {
    rows: [header, ...body],
    align,
  } = tabulate(findings.results, [
    ...(['seeds', ...SCORE_COLUMNS[findings.task], 'gain', 'range', 'outcome'] as const),
  ]);
  const [best, outcome] = [findings.results.indexOf(resultOf(findings, findings.best)), header.indexOf('')];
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

/** The worst first. */
function labelTable({ task }: Findings, { byLabel }: Result, baseline?: Result): Html {
  const before = new Map(baseline?.byLabel.map(({ label, f1 }) => [label, f1]));
  const rows = byLabel
    .toSorted((a, b) => a.f1 - b.f1)
    .map(({ label, f1, precision, recall, support }) => {
      const change = f1 - (before.get(label) ?? 0);
      return [
        html`<span class="text">${label}</span>`,
        html`<span class="meter"><i style="width: ${f1.toFixed(0)}%"></i></span>${fixed(f1)}`,
        ...(baseline
          ? [html`<span class="${change >= 1 ? 'up' : change <= -1 ? 'down' : ''}">${signed(change)}</span>`]
          : []),
        fixed(precision),
        fixed(recall),
        formatCount(Math.round(support)),
      ];
    });
  const header = [
    task === 'ner' ? 'Type' : 'Class',
    'F1',
    ...(baseline ? ['Gain'] : []),
    'Precision',
    'Recall',
    'Count',
  ];
  return html`<section class="tall">
    <h3>By ${header[0].toLowerCase()}, worst first</h3>
    ${table(`Scores by ${header[0]}`, header, rows, 'lrrrrr')}
  </section>`;
}

function confusionTable({ confusions, seed }: Mistakes): Html {
  const side = (name: string | undefined, otherwise: string) =>
    name === undefined ? html`<em>${otherwise}</em>` : html`<span class="text">${name}</span>`;
  const rows = confusions
    .slice(0, MOST_PAIRS)
    .map(({ gold, predicted, count }) => [
      side(gold, 'no mention'),
      gold === predicted ? side(undefined, 'wrong bounds') : side(predicted, 'missed'),
      count,
    ]);
  return html`<section class="tall">
    <h3>Most confused, seed ${seed}</h3>
    ${rows.length > 0 ? table('Most confused pairs', ['Should be', 'Predicted', 'Count'], rows, 'llr') : html`<p class="card">It made no mistake.</p>`}
  </section>`;
}

function changedList(title: string, changed: Changed[]): Html {
  const item = ({ row, before, after }: Changed) => {
    const version = (name: string, spans?: Prediction) =>
      html`<div class="side"><span class="quiet">${name}</span>${marked(row.text, spans as typeof row.spans)}</div>`;
    return typeof after === 'string'
      ? html`<li>
          ${marked(row.text)}
          <div class="quiet text">${before as string} → ${after}</div>
        </li>`
      : html`<li>${version('Right', row.spans)}${version('Before', before)}${version('After', after)}</li>`;
  };
  return html`<section class="tall">
    <h3>
      ${title}: ${formatCount(changed.length)}${changed.length > MOST_CHANGED && `, of which the first ${MOST_CHANGED}`}
    </h3>
    <ul class="list scroll" tabindex="0" aria-label="${title}">
      ${changed.length > 0 ? changed.slice(0, MOST_CHANGED).map(item) : html`<li class="quiet">None.</li>`}
    </ul>
  </section>`;
}

async function lossCurves(store: Store, { id, specs }: RunRecord, data: number, shots: number | null) {
  const spec = specs[data];
  const sample = spec.samples.findIndex((each) => each.shots === shots);
  const named = await pMap(
    pairingsOf(spec).slice(0, 8 * MOST_SERIES),
    async (pairing) => {
      const cell = await readCell(store, id, { data, sample, ...pairing });
      return [
        { title: pairingTitle(spec, pairing), id: cell?.losses },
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
  const [spec, result] = [record.specs[data], results[chosen]];
  const pairing = pairingsOf(spec).find((each) => choiceTitle(choiceOf(spec, each)) === choiceTitle(result))!;
  const plain = choiceTitle({ ...result, augmenter: 'none', augmenterVariant: undefined });
  const baseline =
    result.comparison && results.find((each) => each.shots === result.shots && choiceTitle(each) === plain);
  const mistakes = await findMistakes(store, record, data, result.shots, pairing);
  const titleOf = (each: Result) =>
    choiceTitle(each) + (each.shots === results.at(-1)!.shots ? '' : `, ${each.shots} shots`);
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
