// The pieces that pages share. The `html` tag escapes every value that is not itself made by it.
import { html } from 'hono/html';
import { formatCount } from '../base/messages.js';
import { naturally } from './titles.js';

export { html };
export type Html = ReturnType<typeof html>;
export type Markup = Html | string | number | undefined | false | Markup[];
export type Query = Record<string, string | undefined>;

export function urlOf(path: string, query: Record<string, string | number | undefined> = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const search = new URLSearchParams(given.map(([key, value]): [string, string] => [key, String(value)])).toString();
  return search ? `${path}${path.includes('?') ? '&' : '?'}${search}` : path;
}

/** A position given in a URL, kept within a list. */
export const positionIn = ({ length }: { length: number }, given: string | undefined, usual = 0) =>
  /^\d+$/.test(given ?? '') && Number(given) < length ? Number(given) : usual;

const TONES = {
  good: ['helped', 'kept', 'trained', 'your model'],
  bad: ['hurt', 'failed', 'damaged', 'rejected'],
  warn: ['interrupted', 'cancelled', 'paused'],
  busy: ['running', 'waiting'],
};

/** A busy one is true only for now, so the browser takes it back when it loses touch. */
export function badge(word?: string): Markup {
  const [tone] = Object.entries(TONES).find(([, words]) => words.includes(word ?? '')) ?? [];
  return word && html`<span class="badge ${tone}" ${tone === 'busy' && 'data-passing'}>${word}</span>`;
}

/**
 * The attributes of an element with an id that the browser keeps up to date, from `url` or else the page's own address.
 * When its `mark` changes, the whole page is updated.
 */
export const live = (everyMs: number, { url, mark }: { url?: string; mark?: string } = {}) =>
  html`data-every="${everyMs}" ${url && html`data-url="${url}"`} ${mark && html`data-mark="${mark}"`}`;

/** The browser puts it in local time. */
export const time = (iso: string) => html`<time datetime="${iso}">${iso.slice(0, 16).replace('T', ' ')} UTC</time>`;

export const runLink = (run: string) => html`<a class="id" href="/runs/${run}">${run}</a>`;

/**
 * `align` has an `r` for each column that is set to the right. A wide table scrolls by itself, but on a phone a
 * `stacked` one puts each row's cells under their titles.
 */
export function table(label: string, header: Markup[], rows: Markup[][], align = '', style?: 'stacked'): Html {
  const titleOf = (column: number) => style && html`data-title="${header[column]}"`;
  const side = (column: number) => (align[column] === 'r' ? 'number' : '');
  return html`<div class="scroll ${style}" role="region" aria-label="${label}" tabindex="0">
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
              ${row.map((cell, i) => html`<td class="${side(i)}" ${titleOf(i)}>${cell}</td>`)}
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

/** A choice among values, or any. One that the address asks for is offered even if nothing has it, so that it shows. */
export function filter(label: string, name: string, values: (string | undefined)[], chosen?: string): Html {
  const offered = [...new Set([...values, chosen])].flatMap((value) => value || []).sort(naturally);
  return select(label, name, [['', 'Any'], ...offered.map((value): [string, string] => [value, value])], chosen);
}

export const searchBox = (label: string, value = '') =>
  html`<label class="grow"><span>${label}</span><input type="search" name="q" value="${value}" /></label>`;

/**
 * One page of a list, and the links to its neighbours. A page starts at the item whose rank is `query.from`. So where
 * an item keeps its rank while others leave the list, the next page skips none.
 */
export function paged<T>(
  items: readonly T[],
  size: number,
  path: string,
  query: Query,
  rankOf: (item: T, position: number) => number = (_, position) => position,
): { shown: T[]; first: number; pager: Markup } {
  const found = items.findIndex((item, i) => rankOf(item, i) >= (Number(query.from) || 0));
  const first = found < 0 ? Math.max(0, items.length - size) : found;
  const end = Math.min(first + size, items.length);
  const link = (start: number, rel: string, text: string) => {
    const from = start > 0 ? rankOf(items[start], start) : undefined;
    return html`<a class="button" rel="${rel}" href="${urlOf(path, { ...query, from })}">${text}</a>`;
  };
  const previous = first > 0 ? link(Math.max(0, first - size), 'prev', 'Previous') : html`<span></span>`;
  const next = end < items.length ? link(end, 'next', 'Next') : html`<span></span>`;
  const place = `${formatCount(first + 1)} to ${formatCount(end)} of ${formatCount(items.length)}`;
  return {
    shown: items.slice(first, end),
    first,
    pager:
      end - first < items.length &&
      html`<nav class="pager" aria-label="Pages">${previous}<span>${place}</span>${next}</nav>`,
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
