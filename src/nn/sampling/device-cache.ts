import { range } from '../../base/collections.js';
import type { Heads } from '../attention.js';
import { Graph } from '../graph.js';
import { compileHolding, free, type Held, type HeldFeeds, type HoldingProgram } from '../program.js';
import { indices } from '../values.js';
import type { KeyValueCache } from './key-value-cache.js';
import { noPast } from './shared-attention.js';

/** Keeps the `kept` rows of the new entries, after the past ones if `appending`. */
function compileAdvance(depth: number, { keys, width }: Heads, appending: boolean): Promise<HoldingProgram> {
  const g = new Graph();
  const kept = g.input('kept', 'int64', ['kept']);
  const planes = range(2 * depth).map((plane) => {
    const entry = g.input(`entry${plane}`, 'float32', ['rows', keys, 1, width]);
    const past = g.input(`past${plane}`, 'float32', ['rows', keys, 'length', width]);
    return g.op('Gather', [appending ? g.op('Concat', [past, entry], { axis: 2 }) : entry, kept]);
  });
  return compileHolding(g, {}, planes);
}

const named = (prefix: string, planes: readonly Held[]): HeldFeeds =>
  Object.fromEntries(planes.map((plane, i) => [prefix + i, plane]));

/** A cache that never leaves the device. Each step copies it there, which costs little beside the step's products. */
export async function deviceCache(depth: number, heads: Heads): Promise<KeyValueCache> {
  const starting = await compileAdvance(depth, heads, false);
  const appending = await compileAdvance(depth, heads, true);
  const nothing = noPast(depth, heads);
  const cache: KeyValueCache = {
    past: nothing,
    async advance(entries, kept) {
      const { planes, lengths } = this.past;
      const feeds = { ...named('entry', entries), ...named('past', planes), kept: indices(kept) };
      const { held } = await (lengths[0] > 0 ? appending : starting).run(feeds);
      free(planes);
      this.past = { planes: held, lengths: [lengths[0] + 1] };
    },
    clear() {
      free(this.past.planes);
      this.past = nothing;
    },
    async release() {
      await starting.release();
      await appending.release();
    },
  };
  return cache;
}
