// How a model knows its training texts without holding them, so that a later score can leave them out. A guessed text
// can be tested against these, so they never leave the store.
import { sha256 } from '../base/hash.js';
import { textKey, type Example } from '../data/example.js';

export interface Fingerprints {
  trainedOn?: string[];
  /** Older models have those of the texts with personal values apart. */
  privatelyTrainedOn?: string[];
}

const fingerprintOf = (text: string) => sha256(textKey(text)).slice(0, 12);

export function fingerprintsOf(rows: readonly Example[]): Fingerprints {
  return { trainedOn: [...new Set(rows.map(({ text }) => fingerprintOf(text)))].sort() };
}

export function wasTrainedOn({ trainedOn = [], privatelyTrainedOn = [] }: Fingerprints): (text: string) => boolean {
  const known = new Set([...trainedOn, ...privatelyTrainedOn]);
  return (text) => known.has(fingerprintOf(text));
}
