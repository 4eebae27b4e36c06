// What reviewers have decided about generated texts, which are known by their hashes.
import type { Example } from './example.js';
import { hashesOf } from './text-hash.js';

export type Correction = [hash: string, label: string];

export class Review {
  private readonly rejected: ReadonlySet<string>;
  private readonly corrected: ReadonlyMap<string, string>;

  constructor(rejected: readonly string[], corrected: readonly Correction[]) {
    this.rejected = new Set(rejected);
    this.corrected = new Map(corrected);
  }

  get isEmpty(): boolean {
    return this.rejected.size + this.corrected.size === 0;
  }

  /** `label` is set only where it is not the row's own. A caller that asks often can keep the text's `hashes`. */
  on(row: Pick<Example, 'text' | 'label'>, hashes = hashesOf(row.text)): { rejected: boolean; label?: string } {
    const label = hashes.map((hash) => this.corrected.get(hash)).find((each) => each !== undefined);
    const isCorrected = row.label !== undefined && label !== row.label;
    return { rejected: hashes.some((hash) => this.rejected.has(hash)), label: isCorrected ? label : undefined };
  }

  /** The rows that stay, with their corrected labels, and what happened to the others. */
  apply(rows: readonly Example[]) {
    const kept: Example[] = [];
    const rejected: Example[] = [];
    const corrected: { row: Example; label: string }[] = [];
    for (const row of rows) {
      const { rejected: isRejected, label } = this.on(row);
      if (isRejected) rejected.push(row);
      else if (label === undefined) kept.push(row);
      else {
        corrected.push({ row, label });
        // The judge's probabilities would go on teaching the wrong label.
        kept.push({ ...row, label, soft: undefined, score: undefined });
      }
    }
    return { kept, rejected, corrected };
  }
}
