import type { Prediction } from '../../data/example.js';
import { formatCount } from '../../data/limits.js';
import { TASKS } from '../../tasks/index.js';
import type { Changed, Mistakes } from '../../tracking/mistakes.js';
import type { Findings, Result } from '../../tracking/report.js';
import { fixed, signed } from '../../tracking/result-columns.js';
import { capitalised, html, marked, table, type Html } from '../html.js';

const MOST_PAIRS = 12;
const MOST_CHANGED = 100;

/** The worst first. */
export function labelTable({ task }: Findings, { byLabel }: Result, baseline?: Result): Html {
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
    capitalised(TASKS[task].words.name[0]),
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

export function confusionTable({ confusions, seed }: Mistakes): Html {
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

/** Whether a rendered page shows any test row. */
export const quotesRows = (page: string) => page.includes('<li data-quoted>');

export function changedList(title: string, changed: Changed[]): Html {
  const item = ({ row, before, after }: Changed) => {
    const version = (name: string, { spans }: Prediction) =>
      html`<div class="side"><span class="quiet">${name}</span>${marked(row.text, spans)}</div>`;
    const texts = after.spans
      ? [version('Right', row), version('Before', before), version('After', after)]
      : marked(row.text);
    return html`<li>
      ${texts}${after.label !== undefined && html`<div class="quiet text">${before.label} → ${after.label}</div>`}
    </li>`;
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
