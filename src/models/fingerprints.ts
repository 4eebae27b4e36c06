// How a model knows its training texts without holding them, so that a later score can leave them out.
import { sha256 } from '../base/hash.js';
import { textKey, type Example } from '../data/example.js';
import { withStandIns } from '../data/personal-data.js';

export interface Fingerprints {
  trainedOn?: string[];
  /** Of the texts with personal values, which could be found again by guessing. These never leave the store. */
  privatelyTrainedOn?: string[];
}

const fingerprintOf = (text: string) => sha256(textKey(text)).slice(0, 12);

export function fingerprintsOf(rows: readonly Example[]): Fingerprints {
  const safe = withStandIns([...rows]);
  const of = (isPersonal: boolean) =>
    [
      ...new Set(
        rows.filter(({ text }, i) => (text !== safe[i].text) === isPersonal).map(({ text }) => fingerprintOf(text)),
      ),
    ].sort();
  return { trainedOn: of(false), privatelyTrainedOn: of(true) };
}

export function wasTrainedOn({ trainedOn = [], privatelyTrainedOn = [] }: Fingerprints): (text: string) => boolean {
  const known = new Set([...trainedOn, ...privatelyTrainedOn]);
  return (text) => known.has(fingerprintOf(text));
}
