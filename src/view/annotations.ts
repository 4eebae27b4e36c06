// How a row or a prediction is shown, whatever its task.
import type { Range, Span } from '../data/example.js';
import type { Because, TrainingRow } from '../inference/model-types.js';
import { shortened } from '../inference/nearest-rows.js';
import { html, type Html, type Markup } from './html.js';

export interface Annotations {
  /** Null where a model gave no answer. */
  label?: string | null;
  labels?: readonly string[];
  spans?: readonly Span[];
  because?: Because;
}

export const plainText = (text: string) => html`<span class="text" dir="auto">${text}</span>`;

/** The types share out the colour wheel, so no two look alike. */
const hueOf = (type: string, types: readonly string[]) => Math.round(260 + (360 * types.indexOf(type)) / types.length);

function marked(text: string, spans: readonly Span[], known: readonly string[]): Html {
  const types = [...new Set([...known, ...spans.map(({ type }) => type)])];
  const parts = spans.map(({ start, end, type, role }, i) => [
    text.slice(spans[i - 1]?.end, start),
    html`<mark style="--hue: ${hueOf(type, types)}"
      >${text.slice(start, end)}<small>${type}${role && ` as ${role}`}</small></mark
    >`,
  ]);
  return html`<span class="text" dir="auto">${parts}${text.slice(spans.at(-1)?.end)}</span>`;
}

/** It lies within a paragraph, so it has no list. */
function explanation(text: string, { rows, words }: Because): Markup {
  const word = ({ start, end }: Range) => html` <mark style="--hue: 90">${plainText(text.slice(start, end))}</mark>`;
  const row = ({ text, ...labels }: TrainingRow) => html`<br />${annotated(shortened(text), labels)}`;
  return [
    words.length > 0 && html`<br /><span class="quiet">The words that weighed most:</span>${words.map(word)}`,
    rows.length > 0 && html`<br /><span class="quiet">The nearest training rows:</span>${rows.map(row)}`,
  ];
}

/**
 * A text with its mentions marked, then its labels. `types` are all the entity types of the data, sorted.
 * With `textIsShown`, a text that has no place for marks is left out.
 */
export function annotated(
  text: string,
  { label, labels, spans, because }: Annotations,
  { types = [], textIsShown = false }: { types?: readonly string[]; textIsShown?: boolean } = {},
): Markup {
  const names = labels ?? (typeof label === 'string' ? [label] : []);
  const isUnlabelled = names.length === 0 && (labels !== undefined || label === null);
  return [
    spans ? marked(text, spans, types) : !textIsShown && plainText(text),
    names.map((name) => html` <span class="label" dir="auto">${name}</span>`),
    isUnlabelled && html` <em class="quiet">no label</em>`,
    because && explanation(text, because),
  ];
}

/** The entity types of some rows, sorted. */
export const typesIn = (rows: readonly Annotations[]) =>
  [...new Set(rows.flatMap(({ spans = [] }) => spans.map(({ type }) => type)))].sort();
