import { groupBy } from '../../base/collections.js';
import { textKey, type Example } from '../../data/example.js';
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';
import type { LabelName } from '../../formats/label-names-file.js';

/** Each label's name in words, for the labels that have one. */
export type LabelNames = Map<string, string>;

export function wordsIn(label: string): string[] {
  const spaced = label.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').toLowerCase();
  return spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** Three letters with a vowel, a word of a script other than Latin, or one of a few short words: not `c12` or `x9f`. */
const WORD = /^(?:(?=.*[aeiouy\u00e0-\u024f])[\p{sc=Latin}\p{M}]{3,}|(?:(?!\p{sc=Latin})[\p{L}\p{M}])+|no|hi|ok)$/u;

/** `card_arrival` and `CardArrival` are "card arrival". Codes, such as `7` or `class_7`, have no name unless `given`. */
export function labelNames(labels: readonly string[], given = new Map<string, LabelName>()): LabelNames {
  let words = labels.map(wordsIn);
  // A first word that all labels share tells them nothing apart.
  while (words.length > 1 && words.every((each) => each.length > 1 && each[0] === words[0][0])) {
    words = words.map((each) => each.slice(1));
  }
  const tellsApart = (word: string) => WORD.test(word) && !words.every((each) => each.includes(word));
  const names: LabelNames = new Map();
  labels.forEach((label, i) => {
    const own = words[i].some(tellsApart) ? words[i].join(' ') : undefined;
    const name = given.get(label)?.name ?? own ?? given.get(label)?.description;
    if (name) names.set(label, name);
  });
  return names;
}

/** Each class's name as a row, and its description as another. A text that two classes share, or that is a row, adds none. */
export function labelNameRows(
  task: TaskName,
  names: LabelNames,
  rows: readonly Example[],
  given = new Map<string, LabelName>(),
): Example[] {
  const taken = new Set(rows.map(({ text }) => textKey(text)));
  const texts = [...names].flatMap(([label, name]) =>
    [...new Set([name, given.get(label)?.description ?? name])].map((text) => ({ label, text })),
  );
  return [...groupBy(texts, ({ text }) => textKey(text))]
    .filter(([key, holders]) => holders.length === 1 && !taken.has(key))
    .map(([, [{ label, text }]], i) => ({
      id: `name-${i + 1}`,
      text,
      ...TASKS[task].labelled!(label),
      origin: 'label-names',
    }));
}
