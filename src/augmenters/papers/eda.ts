// EDA (Wei & Zou 2019): each new row comes from one of four edits, which changes a share p of the words, and at least one.
import { range } from '../../base/collections.js';
import type { Random } from '../../base/random.js';
import { casedLike } from '../casing.js';
import { isReplaceable } from '../rules/stop-words.js';
import { synonymsOf } from '../rules/wordnet.js';
import type { Candidate } from '../writers/generate.js';
import { sourcesFor, type EditInput } from '../writers/masked-edits.js';
import { isPlainWord, joinWords, splitWords, type Word } from '../writers/words.js';

const synonymsFor = (word: Word) =>
  isReplaceable({ text: word.core, bound: !isPlainWord(word) }) ? synonymsOf(word.core) : [];

function someWithSynonyms(words: Word[], count: number, random: Random): Word[] {
  return random.shuffled(words.filter((word) => synonymsFor(word).length > 0)).slice(0, count);
}

/** Replacement, insertion, swap and deletion. Each may change the words that it is given. */
const EDITS: ((words: Word[], count: number, random: Random) => Word[])[] = [
  (words, count, random) => {
    for (const word of someWithSynonyms(words, count, random))
      word.core = casedLike(word.core, random.pick(synonymsFor(word)));
    return words;
  },
  (words, count, random) => {
    for (const word of someWithSynonyms(words, count, random)) {
      words.splice(random.int(words.length), 0, {
        gap: ' ',
        opening: '',
        core: random.pick(synonymsFor(word)),
        closing: '',
      });
    }
    return words;
  },
  (words, count, random) => {
    const order = random.shuffled(words.filter(({ core }) => core));
    for (const pair of range(Math.min(count, Math.floor(order.length / 2)))) {
      const [a, b] = order.slice(2 * pair, 2 * pair + 2);
      [a.core, b.core] = [b.core, a.core];
    }
    return words;
  },
  (words, count, random) => {
    const gone = new Set(random.shuffled(words).slice(0, Math.min(count, words.length - 1)));
    return words.filter((word) => !gone.has(word));
  },
];

export function eda(input: EditInput, p: number): Candidate[] {
  const firstEdits = new Map<string, number>();
  return sourcesFor(input).map(({ row: { id, label, text }, turn, random }) => {
    if (turn === 0) firstEdits.set(id, firstEdits.size);
    const words = splitWords(text);
    const edit = EDITS[(firstEdits.get(id)! + turn) % EDITS.length];
    const edited = edit(words, p === 0 ? 0 : Math.max(1, Math.round(p * words.length)), random);
    return { label, text: joinWords(edited), finished: true, source: id };
  });
}

/** Why EDA can do nothing with some rows, if there are any. */
export function edaNotes({ rows }: EditInput): string[] {
  const stuck = rows
    .map(({ text }) => splitWords(text))
    .filter((words) => words.length === 1 && synonymsFor(words[0]).length === 0);
  if (stuck.length === 0) return [];
  return [
    `eda cannot change ${stuck.length} of your rows: it needs spaces between words, or words in WordNet, which is English only.`,
  ];
}
