import { sha256 } from '../base/hash.js';
import { foldedText, textKey } from './example.js';

/** What the store knows a text by, without holding it. Texts with one `textKey` have one hash. */
export const textHash = (text: string) => sha256(textKey(text)).slice(0, 24);

/** A hash cannot be migrated without its text, so that of store format 3, which is of the spelling, is looked up too. */
export const storedHashesOf = (text: string) => [...new Set([textHash(text), sha256(foldedText(text)).slice(0, 24)])];
