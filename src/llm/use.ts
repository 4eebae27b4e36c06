import pMap from 'p-map';
import { sum } from '../base/collections.js';
import type { BlobId } from '../base/hash.js';
import { counted, formatCount } from '../base/messages.js';

const REQUESTS_AT_ONCE = 4;

/** For a command, and for a server's day. */
export const DEFAULT_MAX_REQUESTS = 500;

/** What was asked of endpoints. Tokens are those sent and written, estimated where a server does not count them. */
export interface Use {
  requests: number;
  tokens: number;
}

export const roughTokens = (text: string) => Math.ceil(Buffer.byteLength(text) / 4);

/** Each step counts once. Undefined if nothing was asked. */
export function totalUse(asked: readonly Asked[]): Use | undefined {
  const steps = [...new Map(asked.map((each) => [each.id, each])).values()];
  if (steps.length === 0) return undefined;
  const total = (field: keyof Use) => Math.ceil(sum(steps.map((step) => step[field])));
  return { requests: total('requests'), tokens: total('tokens') };
}

export const describeUse = ({ requests, tokens }: Use) =>
  `${counted(Math.ceil(requests), 'request')} and ${formatCount(Math.round(tokens))} tokens`;

/** Makes a few requests at a time. After a failure none starts, and those under way end first, as each may cost money. */
export async function requestEach<Item>(
  items: readonly Item[],
  request: (item: Item, i: number) => Promise<void>,
): Promise<void> {
  let failure: Error | undefined;
  const guarded = (item: Item, i: number) => failure ?? request(item, i).catch((error: Error) => (failure ??= error));
  await pMap(items, guarded, { concurrency: REQUESTS_AT_ONCE });
  if (failure) throw failure;
}

/** What one step asked of an endpoint. Cells that share the step have the same `id`. */
export interface Asked {
  id: BlobId;
  requests: number;
  tokens: number;
}
