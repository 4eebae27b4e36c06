// The parts of the page of new rows that a reviewer's choice changes.
import { formatCount } from '../../base/messages.js';
import { labelledAs, labellingOf, type Review } from '../../data/review.js';
import { annotated } from '../annotations.js';
import { badge, html, type Html } from '../html.js';
import type { Entry, RowSet } from '../row-sets.js';
import { labelChoice } from './label-choice.js';

export function tally({ entries }: RowSet, review: Review): Html {
  const counts = { kept: 0, corrected: 0, rejected: 0, dropped: 0 };
  for (const entry of entries) {
    const { state, label } = entry.under(review);
    counts[state]++;
    if (state === 'kept' && label !== undefined) counts.corrected++;
  }
  const corrected = counts.corrected > 0 ? ` (${formatCount(counts.corrected)} corrected)` : '';
  const text = `${formatCount(counts.kept)} kept${corrected}, ${formatCount(counts.rejected)} rejected, ${formatCount(counts.dropped)} dropped`;
  return html`<p id="tally" class="strong" role="status">${text}</p>`;
}

/** `action` is where its forms are posted. */
export function rowItem(entry: Entry, { labels, types }: RowSet, review: Review, action: string): Html {
  const { row, reason, position } = entry;
  const { state, label: corrected } = entry.under(review);
  const why = reason ?? `made by ${row.origin}`;
  const own = labellingOf(row);
  const chosen = corrected ?? own;
  const isCorrectable = !reason && chosen !== undefined && labels.length > 0;
  // A single label is shown by its control.
  const shown = isCorrectable ? { spans: row.spans, labels: labelledAs(chosen).labels } : row;
  // Without autocomplete off, Back fills the controls by their places on the page, which other rows may have taken.
  const form = (kind: string, controls: Html) =>
    html`<form method="post" action="${action}" class="review ${kind}" autocomplete="off">
      <input type="hidden" name="row" value="${position}" />${controls}
    </form>`;
  const correcting = isCorrectable && html`${labelChoice(labels, chosen)}<noscript><button>Correct</button></noscript>`;
  const rejecting = html`<input type="hidden" name="rejected" value="${String(state !== 'rejected')}" />
    <button>${state === 'rejected' ? 'Restore' : 'Reject'}</button>`;
  return html`<li class="row ${state}" tabindex="-1" id="row-${position}">
    <div class="grow">
      ${row.text ? annotated(row.text, shown, { types }) : html`<em class="quiet">no text</em>`}
      <div class="meta">
        ${badge(state)}${corrected !== undefined && html`<span class="corrected">corrected from <bdi>${[own].flat().join(', ')}</bdi></span>`}
        ${row.score !== undefined && html`<span>score ${row.score.toFixed(2)}</span>`}<span>${why}</span>
      </div>
    </div>
    ${correcting && form('correct', correcting)}${!reason && form('reject', rejecting)}
  </li>`;
}
