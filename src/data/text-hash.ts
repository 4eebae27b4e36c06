import { sha256 } from '../base/hash.js';
import { foldedText, textKey } from './example.js';

/** What a review knows a text by. */
export const textHash = (text: string) => sha256(foldedText(text)).slice(0, 24);

const ENDINGS = ['', '.', '?', '!', ' .', ' ?', ' !'];

/** A text is listed under the hash of its key. Release 0.3.0 hashed it as spelt, so its likely spellings are tried too. */
export function hashesOf(text: string): string[] {
  const folded = foldedText(text);
  const key = textKey(text);
  const stems = /[\p{L}\p{N}]/u.test(key) ? [key, folded.replace(/ ?[.?!]{1,3}$/, '')] : [];
  return [...new Set([folded, ...stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending))])].map(textHash);
}

export const isListed = (hashes: ReadonlySet<string>, text: string): boolean =>
  hashes.size > 0 && hashesOf(text).some((hash) => hashes.has(hash));
