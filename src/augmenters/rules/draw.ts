// The copies that a rule draws for an epoch.
import { range } from '../../base/collections.js';
import type { BlobId } from '../../base/hash.js';
import { Random } from '../../base/random.js';
import type { StepContext } from '../../base/step.js';
import type { Example, Mention, Tagged } from '../../data/example.js';
import { isListed } from '../../data/review.js';
import type { Additions, Rule } from '../spec.js';
import { loadList, loadSources, saveAdded, type Blobs } from '../stored-rows.js';
import { RULES, type RuleResult } from './functions.js';

/** Where there are both: the rows of each kind in an epoch, for each of the user's. */
const EPOCH = { added: 4, byRule: 2 };

export async function loadRule(blobs: Blobs, train: BlobId, rule: Rule, seed?: number) {
  const sources = (await loadSources<Example>(blobs, train)).filter((row): row is Tagged => row.spans !== undefined);
  const mentions = await loadList<Mention>(blobs, rule.mentions);
  const rejected = new Set(await loadList<string>(blobs, rule.rejected));
  return (epoch: number): RuleResult => {
    const drawn = RULES[rule.name](sources, { p: rule.p, copies: rule.copies, mentions, seed, epoch });
    return rejected.size > 0 ? { ...drawn, added: drawn.added.filter(({ text }) => !isListed(rejected, text)) } : drawn;
  };
}

export async function applyRule(
  { train, rule, seed }: { train: BlobId; rule: Rule; seed: number },
  { blobs }: StepContext,
) {
  const draw = await loadRule(blobs, train, rule, seed);
  const { added, shortfall, reason } = draw(0);
  return saveAdded(blobs, added, {
    notes: shortfall > 0 ? [`${shortfall} fewer sentences than wanted: ${reason}`] : [],
  });
}

/** The added sentences in turn, so that the user's `own` are not drowned, and some of the rule's fresh copies. */
export function epochMix(own: number, added: readonly Example[], byRule: (epoch: number) => Example[], seed: number) {
  const pool = new Random(seed, 'judged').shuffled(added);
  const count = Math.min(EPOCH.added * own, pool.length);
  return (epoch: number): Example[] => [
    ...range(count).map((i) => pool[(epoch * count + i) % pool.length]),
    ...new Random(seed, 'by rule', epoch).shuffled(byRule(epoch)).slice(0, EPOCH.byRule * own),
  ];
}

/** The rows that a model trains on in each epoch beside the user's `own`. */
export async function additionsOf(
  blobs: Blobs,
  { train, added, rule }: Additions & { train: BlobId },
  own: number,
  seed: number,
) {
  const fixed = await loadList<Example>(blobs, added);
  if (!rule) return () => fixed;
  const draw = await loadRule(blobs, train, rule, seed);
  const names = await loadList<Example>(blobs, rule.names);
  const byRule = (epoch: number) => names.concat(draw(epoch).added);
  return added ? epochMix(own, fixed, byRule, seed) : byRule;
}
