// What no new row may bring in: an offensive word, or an @handle, which may be a stranger's.
import { cuss } from 'cuss';
import { englishDataset, englishRecommendedTransformers, RegExpMatcher } from 'obscenity';
import { remembering } from '../base/collections.js';
import { foldedText } from '../data/example.js';

export type Unwelcome = 'offensive' | 'invented handle';

/** `cuss` knows many slurs, and rates 2 those that are seldom innocent. `obscenity` knows fewer, but in any spelling. */
const LISTED = new Set(Object.keys(cuss).filter((term) => cuss[term] === 2));
const matcher = new RegExpMatcher({ ...englishDataset.build(), ...englishRecommendedTransformers });
const isOffensive = remembering(
  (term) => LISTED.has(term) || LISTED.has(term.replace(/s$/, '')) || matcher.hasMatch(term),
);

const WORD = /[\p{sc=Latin}\p{N}]+/gu;
const PHRASE = new RegExp(String.raw`\b(?:${[...LISTED].filter((term) => term.includes(' ')).join('|')})\b`, 'g');
/** In a text that is cut into tokens, a space follows the mark. */
const HANDLE = /(?<=@|@ (?=[\p{L}_]))[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*/gu;

function partsOf(text: string) {
  const folded = foldedText(text);
  const words = folded.match(WORD) ?? [];
  return { terms: [...words, ...(words.join(' ').match(PHRASE) ?? [])], handles: folded.match(HANDLE) ?? [] };
}

/** Tells what a text has of these that the user's `own` texts lack. */
export function unwelcomeTest(own: readonly { text: string }[]): (text: string) => Unwelcome | undefined {
  const parts = own.map(({ text }) => partsOf(text));
  const ownTerms = new Set(parts.flatMap(({ terms }) => terms));
  const ownHandles = new Set(parts.flatMap(({ handles }) => handles));
  return (text) => {
    const { terms, handles } = partsOf(text);
    if (terms.some((term) => !ownTerms.has(term) && isOffensive(term))) return 'offensive';
    return handles.some((handle) => !ownHandles.has(handle)) ? 'invented handle' : undefined;
  };
}
