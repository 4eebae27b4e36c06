import { formatCount } from '../../base/messages.js';
import type { Example, Prediction } from '../../data/example.js';
import type { LabelScores } from '../../data/tasks/tally.js';
import type { Changed, Mistakes } from '../../runs/report/mistakes.js';
import { fixed, signed } from '../../runs/report/result-columns.js';
import { annotated, plainText, typesIn } from '../annotations.js';
import { capitalised, html, table, type Html } from '../html.js';

const MOST_PAIRS = 12;
const MOST_QUOTED = 100;

/** The worst first. */
export function labelTable(byLabel: LabelScores[], [noun]: [string, string], gains?: Map<string, number>): Html {
  const gainOf = (label: string) => {
    const gain = gains?.get(label);
    return (
      gain !== undefined && html`<span class="${gain >= 1 ? 'up' : gain <= -1 ? 'down' : ''}">${signed(gain)}</span>`
    );
  };
  const rows = byLabel
    .toSorted((a, b) => a.f1 - b.f1 || b.support - a.support)
    .map(({ label, f1, precision, recall, support }) => [
      plainText(label),
      html`<span class="meter"><i style="width: ${f1.toFixed(0)}%"></i></span>${fixed(f1)}`,
      ...(gains ? [gainOf(label)] : []),
      fixed(precision),
      fixed(recall),
      formatCount(Math.round(support)),
    ]);
  const header = [capitalised(noun), 'F1', ...(gains ? ['Gain'] : []), 'Precision', 'Recall', 'Count'];
  return html`<section class="tall">
    <h3>By ${noun}, worst first</h3>
    ${table(`Scores by ${noun}`, header, rows, 'lrrrrr')}
  </section>`;
}

export function confusionTable({ confusions }: Mistakes): Html {
  const side = (name: string | undefined, otherwise: string) =>
    name === undefined ? html`<em>${otherwise}</em>` : plainText(name);
  const rows = confusions
    .slice(0, MOST_PAIRS)
    .map(({ gold, predicted, count }) => [
      side(gold, 'nothing'),
      gold === predicted ? side(undefined, 'wrong bounds') : side(predicted, 'missed'),
      count,
    ]);
  return html`<section class="tall">
    <h3>Most confused</h3>
    ${rows.length > 0 ? table('Most confused pairs', ['Should be', 'Predicted', 'Count'], rows, 'llr') : html`<p class="card">It made no mistake.</p>`}
  </section>`;
}

/** Whether a rendered page shows any test row. */
export const quotesRows = (page: string) => page.includes('<li data-quoted>');

/** Test rows with their right answers, and a prediction under each of `names`. `gold` is all the rows scored. */
export function quotedList(
  title: string,
  quoted: { row: Example; predictions: Prediction[] }[],
  names: string[],
  gold: Example[],
): Html {
  const style = { types: typesIn(gold), textIsShown: true };
  const item = ({ row, predictions }: (typeof quoted)[number]) => {
    const side = (name: string, answer: Prediction) =>
      html`<div>
        <dt>${name}</dt>
        <dd>${annotated(row.text, answer, style)}</dd>
      </div>`;
    return html`<li data-quoted>
      ${!row.spans && plainText(row.text)}
      <dl class="sides">${side('Should be', row)}${predictions.map((each, i) => side(names[i], each))}</dl>
    </li>`;
  };
  return html`<section class="tall">
    <h3>
      ${title}: ${formatCount(quoted.length)}${quoted.length > MOST_QUOTED && `, of which the first ${MOST_QUOTED}`}
    </h3>
    <ul class="list scroll" tabindex="0" aria-label="${title}">
      ${quoted.length > 0 ? quoted.slice(0, MOST_QUOTED).map(item) : html`<li class="quiet">None.</li>`}
    </ul>
  </section>`;
}

type Both<T> = Record<'fixed' | 'broken', T>;

export function changedLists(changes: Both<Changed[]>, titles: Both<string>, names: string[], gold: Example[]): Html {
  return html`<div class="columns">
    ${quotedList(titles.fixed, changes.fixed, names, gold)}${quotedList(titles.broken, changes.broken, names, gold)}
  </div>`;
}
