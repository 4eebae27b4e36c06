// Attention for sampling, in which the keys and values of a prompt are held and read once for all of its continuations
// (Hydragen, Juravsky et al. 2024). A token sees four parts: the start that all prompts have in `common`, the rest of
// its `prompt`, its sequence's `own` past, and the new tokens before it. One graph reads prompts and samples.
import { range } from '../../base/collections.js';
import type { Attend, Heads } from '../attention.js';
import type { Graph, Tensor } from '../graph.js';
import { MASKED } from '../packing.js';
import type { Held, HeldFeeds } from '../program.js';
import { indices, zeros } from '../values.js';

const PARTS = ['common', 'prompt', 'own'] as const;

type Part = (typeof PARTS)[number];

/** The keys, then the values, of each block, as `[groups, heads, room, width]`. One group stands for all. */
export interface Past {
  planes: Held[];
  /** The filled places of each group. */
  lengths: number[];
}

/** A past with no token. It has one masked place, as not every provider takes empty tensors. */
export function noPast(depth: number, { keys, width }: Heads): Past {
  const plane = zeros([1, keys, 1, width]);
  return { planes: range(2 * depth).map(() => plane), lengths: [0] };
}

/** Tokens in groups that attend to the same keys: by prompt, or by sequence. */
function gridInputs(g: Graph, name: string, { queries, keys, width }: Heads) {
  const members = g.input(`${name}Members`, 'int64', [`${name} groups`, `${name} size`]);
  const slots = g.input(`${name}Slots`, 'int64', ['tokens']);
  const groups = g.op('Shape', [members], { end: 1 });
  const unstacked = g.op('Concat', [groups, g.ints(keys, -1, queries / keys, width + 1)], { axis: 0 });
  return {
    mask: g.input(`${name}Mask`, 'float32', [`${name} masks`, 1, `${name} queries`, `${name} keys`]),
    /** From `[tokens, heads, sharing, width]` to `[groups, heads, size × sharing, width]`. */
    spread: (t: Tensor) => {
      const byHead = g.op('Transpose', [g.op('Gather', [t, members])], { perm: [0, 2, 1, 3, 4] });
      return g.op('Reshape', [byHead, g.ints(0, 0, -1, width)]);
    },
    /** Back, for rows of `width + 1`. */
    collect: (t: Tensor) => {
      const byToken = g.op('Transpose', [g.op('Reshape', [t, unstacked])], { perm: [0, 2, 1, 3, 4] });
      return g.op('Gather', [g.op('Reshape', [byToken, g.ints(-1, queries, width + 1)]), slots]);
    },
  };
}

/** Attention to two runs of keys and values. Each row ends with the log of its softmax's denominator. */
function attendTo(q: Tensor, runs: Tensor[][], mask: Tensor, width: number): Tensor {
  const g = q.graph;
  const options = { transB: 1, alpha: { float: width ** -0.5 } };
  const parts = runs.map(([keys]) => g.op('com.microsoft:FusedMatMul', [q, keys], options));
  const scores = g.op('Add', [g.op('Concat', parts, { axis: 3 }), mask]);
  const shares = g.op('Softmax', [scores]);
  const top = (t: Tensor) => g.op('ReduceMax', [t, g.ints(3)]);
  const lengths = runs.map(([keys]) => g.op('Shape', [keys], { start: 2, end: 3 }));
  const apart = g.ops('Split', [shares, g.op('Concat', lengths, { axis: 0 })], 2, { axis: 3 });
  const mixed = g.op(
    'Add',
    runs.map(([, values], i) => g.op('MatMul', [apart[i], values])),
  );
  return g.op('Concat', [mixed, g.op('Sub', [top(scores), g.op('Log', [top(shares)])])], { axis: 3 });
}

/** Adds the new tokens' keys and values to `outputs`, as the planes of a past with a group for each sequence. */
export function sharedAttention(g: Graph, heads: Heads, outputs: Tensor[]): Attend {
  const { queries, keys, width } = heads;
  const byPrompt = gridInputs(g, 'prompts', heads);
  const bySequence = gridInputs(g, 'sequences', heads);
  return (qkv, block) => {
    const planes = [2 * block, 2 * block + 1];
    const past = (part: Part) =>
      planes.map((plane) => g.input(part + plane, 'float32', [`${part} groups`, keys, `${part} room`, width]));
    const [q, ...entries] = g
      .ops('Split', [qkv, g.ints(queries * width, keys * width, keys * width)], 3, { axis: 1 })
      .map((t) => g.op('Reshape', [t, g.ints(0, keys, -1, width)]));
    const fresh = entries.map(bySequence.spread);
    outputs.push(...fresh);
    const attend = ({ spread, collect, mask }: typeof byPrompt, runs: Tensor[][]) =>
      g.ops('Split', [collect(attendTo(spread(q), runs, mask, width)), g.ints(width, 1)], 2, { axis: 2 });
    const [far, farMass] = attend(byPrompt, [past('common'), past('prompt')]);
    const [near, nearMass] = attend(bySequence, [past('own'), fresh]);
    const farShare = g.op('Sigmoid', [g.op('Sub', [farMass, nearMass])]);
    const mixed = g.op('Add', [near, g.op('Mul', [g.op('Sub', [far, near]), farShare])]);
    return g.op('Reshape', [mixed, g.ints(0, -1)]);
  };
}

/** `groupOf` has each token's group. A spare slot repeats token 0, and its result is not used. */
function gridFeeds(name: string, groupOf: readonly number[], groups: number) {
  const counts = new Array<number>(groups).fill(0);
  const ranks = groupOf.map((group) => counts[group]++);
  const size = Math.max(...counts);
  const slots = groupOf.map((group, token) => group * size + ranks[token]);
  const members = new Int32Array(groups * size);
  slots.forEach((slot, token) => (members[slot] = token));
  return { size, feeds: { [`${name}Members`]: indices(members, [groups, size]), [`${name}Slots`]: indices(slots) } };
}

/** The numbers of `[rows, first + second]`, where each row sees the start of both runs of keys. */
function maskOf(rows: number, first: number, second: number, seen: (row: number) => [number, number]) {
  const { data } = zeros([rows, first + second]);
  data.fill(MASKED);
  for (const row of range(rows)) {
    const start = row * (first + second);
    const [inFirst, inSecond] = seen(row);
    data.fill(0, start, start + inFirst);
    data.fill(0, start + first, start + first + inSecond);
  }
  return data;
}

/** For tokens that lie end to end, each with the number of its prompt and of its sequence. Own pasts are equally long. */
export function attentionFeeds(
  heads: Heads,
  past: Record<Part, Past>,
  promptOf: readonly number[],
  sequenceOf: readonly number[],
): HeldFeeds {
  const { common, prompt, own } = past;
  const roomOf = ({ planes }: Past) => planes[0].shape[2];
  const prompts = prompt.lengths.length;
  const byPrompt = gridFeeds('prompts', promptOf, prompts);
  const bySequence = gridFeeds('sequences', sequenceOf, sequenceOf.at(-1)! + 1);
  const sharing = heads.queries / heads.keys;
  const queries = bySequence.size * sharing;
  const far = maskOf(prompts, roomOf(common), roomOf(prompt), (row) => [common.lengths[0], prompt.lengths[row]]);
  const near = maskOf(queries, roomOf(own), bySequence.size, (row) => [own.lengths[0], Math.floor(row / sharing) + 1]);
  return {
    ...byPrompt.feeds,
    ...bySequence.feeds,
    promptsMask: { data: far, shape: [prompts, 1, 1, far.length / prompts] },
    sequencesMask: { data: near, shape: [1, 1, queries, near.length / queries] },
    ...Object.fromEntries(PARTS.flatMap((part) => past[part].planes.map((plane, i) => [part + i, plane]))),
  };
}
