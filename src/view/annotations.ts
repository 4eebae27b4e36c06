// How a row or a prediction is shown, whatever its task.
import type { Span } from '../data/example.js';
import { html, type Markup, type Html } from './html.js';

export interface Annotations {
  /** Null where a model gave no answer. */
  label?: string | null;
  labels?: readonly string[];
  spans?: readonly Span[];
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

/**
 * A text with its mentions marked, then its labels. `types` are all the entity types of the data, sorted.
 * With `textIsShown`, a text that has no place for marks is left out.
 */
export function annotated(
  text: string,
  { label, labels, spans }: Annotations,
  { types = [], textIsShown = false }: { types?: readonly string[]; textIsShown?: boolean } = {},
): Markup {
  const names = labels ?? (typeof label === 'string' ? [label] : []);
  const isUnlabelled = names.length === 0 && (labels !== undefined || label === null);
  return [
    spans ? marked(text, spans, types) : !textIsShown && plainText(text),
    names.map((name) => html` <span class="label" dir="auto">${name}</span>`),
    isUnlabelled && html` <em class="quiet">no label</em>`,
  ];
}

/** The entity types of some rows, sorted. */
export const typesIn = (rows: readonly Annotations[]) =>
  [...new Set(rows.flatMap(({ spans = [] }) => spans.map(({ type }) => type)))].sort();
