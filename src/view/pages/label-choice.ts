// The controls with which a reviewer corrects a row's label, or its set of labels.
import type { Labelling } from '../../data/review.js';
import { html, type Html } from '../html.js';

/** A form sends nothing for boxes that are not ticked, so this field says that it holds a set. */
const IS_SET = 'labelSet';

export function labelChoice(labels: readonly string[], chosen: Labelling): Html {
  if (typeof chosen === 'string') {
    const option = (label: string) =>
      html`<option value="${label}" ${label === chosen && 'selected'}>${label}</option>`;
    return html`<select name="label" aria-label="Label">
      ${labels.map(option)}
    </select>`;
  }
  const box = (label: string) =>
    html`<label
      ><input type="checkbox" name="label" value="${label}" ${chosen.includes(label) && 'checked'} />
      <bdi>${label}</bdi></label
    >`;
  return html`<input type="hidden" name="${IS_SET}" value="true" />
    <details>
      <summary>Labels</summary>
      <div class="boxes">${labels.map(box)}</div>
    </details>`;
}

/** What a posted form chose, if it has those controls. */
export const chosenIn = (form: URLSearchParams): Labelling | undefined =>
  form.has(IS_SET) ? [...new Set(form.getAll('label'))] : (form.get('label') ?? undefined);
