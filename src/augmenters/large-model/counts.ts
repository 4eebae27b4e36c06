// How many rows a large model is asked for, and in how many requests.
import { clamp, range, sum } from '../../base/collections.js';
import { labelsIn, USER, type Example } from '../../data/example.js';
import { roughTokens, type Use } from '../../llm/use.js';
import { batchesOf } from '../../nn/packing.js';
import type { PerClass } from '../lambada/counts.js';

/** In tokens. A reply must fit what every chat and provider allows, and all of them a few pastes. */
const REPLY_TOKENS = { each: 3_000, all: 24_000 };
/** Rows for each class: an even share of `total`, within the two bounds, and `fewest` however long they are. */
const ROWS = { total: 400, least: 20, most: 100, fewest: 5 };
const SENTENCES = 300;
export const NEAR_MISSES = 120;
/** A list mark and a line break, and the marks around a mention or after a text. */
const OVERHEAD = { row: 2, name: 4 };

/** The group of rows that have no class. */
export const UNGROUPED = '';

export interface RowOrder {
  label: string;
  count: number;
}

/** About how many tokens it takes to write a row like these. */
export function tokensPerRow(rows: readonly Example[]): number {
  const own = rows.filter(({ origin }) => origin === USER);
  const marks = ({ labels = [], spans = [] }: Example) => OVERHEAD.name * (labels.length + spans.length);
  const tokens = own.map((row) => roughTokens(row.text.slice(0, LONGEST_EXAMPLE)) + OVERHEAD.row + marks(row));
  return own.length > 0 ? sum(tokens) / own.length : 14;
}

/** In characters. */
export const LONGEST_EXAMPLE = 800;

/** The rows wanted of each class, or of sentences. `share` scales the default. */
export function ordersFor(rows: readonly Example[], perClass?: PerClass, share = 1): RowOrder[] {
  const labels = labelsIn(rows);
  const groups = labels.length > 0 ? labels : [UNGROUPED];
  const affordable = REPLY_TOKENS.all / tokensPerRow(rows) / groups.length;
  const usual = labels.length > 0 ? clamp(ROWS.total / labels.length, ROWS.least, ROWS.most) : SENTENCES;
  const count = Math.ceil(share * Math.max(ROWS.fewest, Math.min(usual, affordable)));
  const given = new Map(Array.isArray(perClass) ? perClass : []);
  return groups.map((label) => ({
    label,
    count: typeof perClass === 'number' ? perClass : (given.get(label) ?? count),
  }));
}

/** The orders of each request. A class stays in one, unless it alone is too long for a reply. */
export function requestsFor(orders: readonly RowOrder[], rows: readonly Example[]): RowOrder[][] {
  const room = Math.max(1, Math.floor(REPLY_TOKENS.each / tokensPerRow(rows)));
  const parts = orders.flatMap(({ label, count }) => {
    const pieces = Math.ceil(count / room);
    return range(pieces).map((i) => ({ label, count: Math.floor((count + i) / pieces) }));
  });
  return batchesOf(parts, ({ count }) => count, room);
}

/** About what the orders take. A prompt shows about as much as its reply holds. */
export function writingUse(orders: readonly RowOrder[], rows: readonly Example[], nearMisses: boolean): Use {
  const requests = requestsFor(orders, rows).length + Number(nearMisses);
  const written = sum(orders.map(({ count }) => count)) + (nearMisses ? NEAR_MISSES : 0);
  const shown = Math.min(rows.length * tokensPerRow(rows), REPLY_TOKENS.each) + 12 * labelsIn(rows).length + 300;
  return { requests, tokens: requests * shown + written * tokensPerRow(rows) };
}

/** They are for rows with one label each. Two classes are mostly opposites, between which nothing lies. */
export const wantsNearMisses = (rows: readonly Example[]) => rows[0].label !== undefined && labelsIn(rows).length > 2;
