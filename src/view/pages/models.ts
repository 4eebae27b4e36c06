import { formatCount } from '../../base/messages.js';
import type { ModelSummary } from '../../client/named-models.js';
import type { Prediction } from '../../data/example.js';
import { methodTitle } from '../../pipelines/cells.js';
import { describeDecision } from '../../registry/named-models.js';
import { localShare, textsIn, type Traffic } from '../../registry/traffic.js';
import type { Findings, Trust } from '../../runs/report/report.js';
import { whySilent } from '../../runs/report/silence.js';
import { headlineCard } from './findings.js';
import { annotated, plainText } from '../annotations.js';
import { emptyState, html, runLink, select, table, time, type Html } from '../html.js';
import type { Page } from '../layout.js';

const LIKELIEST = 5;

export function modelsPage(models: ModelSummary[]): Page {
  const row = ({ name, aliases, versions }: ModelSummary) => [
    html`<a class="strong" href="/models/${name}">${name}</a>`,
    Object.entries(aliases).map(
      ([alias, version]) => html`<span class="badge busy">${alias}: version ${version}</span> `,
    ),
    versions.length,
    time(versions.at(-1)!.at),
  ];
  return {
    title: 'Models',
    section: 'Models',
    body:
      models.length === 0
        ? emptyState(
            'No named models yet',
            'Give a model a name, and its versions will appear here.',
            'tenfold train rows.csv --register NAME',
          )
        : html`<h1>Models</h1>
            ${table('Models', ['Model', 'Aliases', 'Versions', 'Latest'], models.map(row), 'llr', 'stacked')}`,
  };
}

export interface TriedText {
  version: number;
  text: string;
  prediction: Prediction;
  trust?: Trust;
}

function answer({ text, prediction, trust }: TriedText): Html {
  const ranked = Object.entries(prediction.probabilities ?? {})
    .sort((a, b) => b[1] - a[1])
    .slice(0, LIKELIEST);
  const bar = ([label, share]: [string, number]) =>
    html`<label class="step">
      ${plainText(label)}<progress value="${share}"></progress><span class="quiet">${Math.round(100 * share)}%</span>
    </label>`;
  const isSilent = ranked.length > 0 && (prediction.label === null || prediction.labels?.length === 0);
  const why =
    prediction.labels && !trust?.threshold ? 'No label is likely enough.' : whySilent(trust, ranked.at(0)?.[1] ?? 0);
  return html`${isSilent && html`<p class="strong">${why}</p>`}
    <p>${annotated(text, prediction)}</p>
    ${ranked.map(bar)}`;
}

export function trafficTable(days: Traffic[]): Html {
  const row = (traffic: Traffic) => [
    traffic.day,
    `${Math.round(100 * localShare(traffic))}%`,
    ...[textsIn(traffic), traffic.fallback, traffic.unanswered].map(formatCount),
  ];
  const headings = ['Day (UTC)', 'Answered locally', 'Texts', 'By the fallback', 'Not answered'];
  return html`<h2>Traffic</h2>
    ${table('Traffic', headings, days.toReversed().map(row), 'lrrrr', 'stacked')}`;
}

/** `storedRuns` are those of its versions' runs that have not been deleted. `shown` is the version that it leads with. */
export function modelPage(
  model: ModelSummary,
  storedRuns: string[],
  shown: { version: number; run: string; findings: Findings },
  trial?: TriedText,
): Page {
  const { name, aliases, versions, decisions, days } = model;
  const aliasesOf = (version: number) => Object.keys(aliases).filter((alias) => aliases[alias] === version);
  const latest = versions.toReversed();
  const marks = latest.map(({ version }): [number, string] => [
    version,
    [`Version ${version}`, ...aliasesOf(version)].join(', '),
  ]);
  const rows = latest.map((each) => [
    each.version,
    aliasesOf(each.version).map((alias) => html`<span class="badge busy">${alias}</span> `),
    methodTitle(each),
    storedRuns.includes(each.run) ? runLink(each.run) : html`<span class="id">${each.run}</span> (deleted)`,
    each.by,
    time(each.at),
  ]);
  return {
    title: name,
    section: 'Models',
    body: html`<div class="bar">
        <h1>${name}, version ${shown.version}</h1>
        ${storedRuns.includes(shown.run) && html`<a class="button" href="/runs/${shown.run}#mistakes">See its mistakes</a>`}
      </div>
      ${headlineCard(shown.findings)}
      <section class="card">
        <form class="filters" autocomplete="off" method="post">
          <label class="grow"
            ><span>Try a text</span><input name="text" value="${trial?.text}" required ${trial && 'autofocus'}
          /></label>
          ${select('With', 'version', marks, trial?.version ?? shown.version)}<button class="primary">Predict</button>
        </form>
        <div id="answer" role="status">${trial && answer(trial)}</div>
      </section>
      ${days && trafficTable(days)}
      <h2>Versions</h2>
      ${table('Versions', ['Version', 'Aliases', 'Model', 'Run', 'By', 'Added'], rows, '', 'stacked')}
      <h2>Promotions</h2>
      ${table(
        'Promotions',
        ['When', 'By', 'What was decided'],
        decisions.toReversed().map((each) => [time(each.at), each.by, describeDecision(name, each)]),
        '',
        'stacked',
      )}`,
  };
}
