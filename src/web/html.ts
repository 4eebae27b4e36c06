// The pieces that pages share. The `html` tag escapes every value that is not itself made by it.
import { html } from 'hono/html';
import type { Span } from '../data/example.js';
import { formatCount } from '../data/limits.js';

export { html };
export type Html = ReturnType<typeof html>;
export type Content = Html | string | number | undefined | false | Content[];
export type Query = Record<string, string | undefined>;

export function urlOf(path: string, query: Record<string, string | number | undefined> = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const search = new URLSearchParams(given.map(([key, value]): [string, string] => [key, String(value)])).toString();
  return search ? `${path}?${search}` : path;
}

/** A position given in a URL, kept within a list. */
export const positionIn = ({ length }: { length: number }, given: string | undefined, usual = 0) =>
  /^\d+$/.test(given ?? '') && Number(given) < length ? Number(given) : usual;

const TONES: Record<string, string> = {
  ...{ helped: 'good', kept: 'good', trained: 'good', running: 'busy', waiting: 'busy' },
  ...{
    hurt: 'bad',
    failed: 'bad',
    damaged: 'bad',
    rejected: 'bad',
    interrupted: 'warn',
    cancelled: 'warn',
    paused: 'warn',
  },
};

export const badge = (word?: string) => word && html`<span class="badge ${TONES[word] ?? ''}">${word}</span>`;

/** The browser puts it in local time. */
export const time = (iso: string) => html`<time datetime="${iso}">${iso.slice(0, 16).replace('T', ' ')} UTC</time>`;

export const runLink = (run: string) => html`<a class="id" href="/runs/${run}">${run}</a>`;

/** `align` has an `r` for each column that is set to the right. A wide table scrolls by itself. */
export function table(label: string, header: Content[], rows: Content[][], align = ''): Html {
  const side = (column: number) => (align[column] === 'r' ? 'number' : '');
  return html`<div class="scroll" role="region" aria-label="${label}" tabindex="0">
    <table>
      <thead>
        <tr>
          ${header.map((cell, i) => html`<th scope="col" class="${side(i)}">${cell}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          (row) =>
            html`<tr>
              ${row.map((cell, i) => html`<td class="${side(i)}">${cell}</td>`)}
            </tr>`,
        )}
      </tbody>
    </table>
  </div>`;
}

export function select(
  label: string,
  name: string,
  options: [value: string | number, text: string][],
  chosen?: string | number,
): Html {
  const option = ([value, text]: (typeof options)[number]) =>
    html`<option value="${value}" ${String(value) === String(chosen ?? '') && 'selected'}>${text}</option>`;
  return html`<label
    ><span>${label}</span
    ><select name="${name}">
      ${options.map(option)}
    </select></label
  >`;
}

export const searchBox = (label: string, value = '') =>
  html`<label class="grow"><span>${label}</span><input type="search" name="q" value="${value}" /></label>`;

const HUES = 6;
const hueOf = (type: string) =>
  [...type].reduce((total, letter) => (31 * total + letter.codePointAt(0)!) % 9973, 0) % HUES;

/** A text with its mentions marked. */
export function marked(text: string, spans: readonly Span[] = []): Html {
  const parts = spans.map(({ start, end, type }, i) => [
    text.slice(spans[i - 1]?.end, start),
    html`<mark class="hue-${hueOf(type)}">${text.slice(start, end)}<small>${type}</small></mark>`,
  ]);
  return html`<span class="text" dir="auto">${parts}${text.slice(spans.at(-1)?.end)}</span>`;
}

/** One page of a list, and the links to its neighbours. */
export function paged<T>(
  items: readonly T[],
  size: number,
  path: string,
  query: Query,
): { shown: T[]; pager: Content } {
  const pages = Math.max(1, Math.ceil(items.length / size));
  const page = Math.min(Math.max(1, Math.floor(Number(query.page)) || 1), pages);
  const link = (to: number, rel: string, text: string) =>
    to >= 1 && to <= pages
      ? html`<a class="button" rel="${rel}" href="${urlOf(path, { ...query, page: to })}">${text}</a>`
      : html`<span></span>`;
  return {
    shown: items.slice((page - 1) * size, page * size),
    pager:
      pages > 1 &&
      html`<nav class="pager" aria-label="Pages">
        ${link(page - 1, 'prev', 'Previous')}<span>Page ${formatCount(page)} of ${formatCount(pages)}</span
        >${link(page + 1, 'next', 'Next')}
      </nav>`,
  };
}

/** What a page with nothing to show says, with the command that changes that. */
export const emptyState = (title: string, advice: string, command: string) =>
  html`<section class="card empty">
    <h2>${title}</h2>
    <p>${advice}</p>
    <pre><code>${command}</code></pre>
  </section>`;

export const capitalised = (word: string) => word[0].toUpperCase() + word.slice(1);
