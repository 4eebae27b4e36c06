// What reviewers have decided about generated texts, which are known by their hashes.
import type { Example } from './example.js';
import { storedHashesOf } from './text-hash.js';

/** A row's label, or its set of labels. */
export type Labelling = string | string[];
export type Correction = [hash: string, label: Labelling];

type Labels = Pick<Example, 'label' | 'labels'>;

export const labellingOf = ({ label, labels }: Labels): Labelling | undefined => labels ?? label;
export const labelledAs = (label: Labelling): Labels => (typeof label === 'string' ? { label } : { labels: label });

export function isSameLabelling(a: Labelling = [], b: Labelling = []): boolean {
  const keyOf = (labelling: Labelling) => JSON.stringify([labelling].flat().sort());
  return keyOf(a) === keyOf(b);
}

export class Review {
  private readonly rejected: ReadonlySet<string>;
  private readonly corrected: ReadonlyMap<string, Labelling>;

  constructor(rejected: readonly string[], corrected: readonly Correction[]) {
    this.rejected = new Set(rejected);
    this.corrected = new Map(corrected);
  }

  get isEmpty(): boolean {
    return this.rejected.size + this.corrected.size === 0;
  }

  /** `label` is set only where it is not the row's own. */
  on(row: Labels & { text: string }): { rejected: boolean; label?: Labelling } {
    const hashes = this.isEmpty ? [] : storedHashesOf(row.text);
    const label = hashes.map((hash) => this.corrected.get(hash)).find((each) => each !== undefined);
    const own = labellingOf(row);
    const isCorrected = typeof label === typeof own && !isSameLabelling(label, own);
    return { rejected: hashes.some((hash) => this.rejected.has(hash)), label: isCorrected ? label : undefined };
  }

  /** The rows that stay, with their corrected labels, and what happened to the others. */
  apply(rows: readonly Example[]) {
    const kept: Example[] = [];
    const rejected: Example[] = [];
    const corrected: { row: Example; label: Labelling }[] = [];
    for (const row of rows) {
      const { rejected: isRejected, label } = this.on(row);
      if (isRejected) rejected.push(row);
      else if (label === undefined) kept.push(row);
      else {
        corrected.push({ row, label });
        // The judge's probabilities would go on teaching the wrong label.
        kept.push({ ...row, ...labelledAs(label), soft: undefined, score: undefined });
      }
    }
    return { kept, rejected, corrected };
  }
}

export const isListed = (hashes: ReadonlySet<string>, text: string): boolean =>
  hashes.size > 0 && storedHashesOf(text).some((hash) => hashes.has(hash));
