import type { LabelNames } from '../label-names/names.js';

const LONGEST_NAME = 100;

/** What the generator reads before a class's text, in training and in sampling. No two classes share a prompt. */
export function promptsFor(labels: readonly string[], names: LabelNames): Map<string, string> {
  const used = new Set<string>();
  return new Map(
    labels.map((label, i) => {
      let name = names.get(label)?.slice(0, LONGEST_NAME) ?? `topic ${i + 1}`;
      while (used.has(name)) name += ` ${i + 1}`;
      used.add(name);
      return [label, `${name}:`];
    }),
  );
}
