import { namesIn, type Example } from '../../data/example.js';
import type { Use } from '../../endpoints/use.js';

/** The most that one request asks about. */
export const BATCH = { texts: 20, tokens: 2_000 };

const TOKENS = { instructions: 70, aName: 12, aLine: 20 };

/** About what it takes to have `count` texts judged, which have so many tokens together. */
export function judgingUse(rows: readonly Example[], count: number, tokens: number): Use {
  const requests = Math.ceil(Math.max(count / BATCH.texts, tokens / BATCH.tokens));
  const instructions = TOKENS.instructions + TOKENS.aName * new Set(rows.flatMap(namesIn)).size;
  return { requests, tokens: requests * instructions + count * TOKENS.aLine + tokens };
}
