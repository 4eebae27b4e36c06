import { createHash } from 'node:crypto';
import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus';

/** A stream of random numbers that its seed and purpose fix, so that no result depends on the order of other work. */
export class Random {
  private readonly source;

  /** For example `new Random(seed, 'shuffle', epoch)`. */
  constructor(...seedAndPurpose: (string | number)[]) {
    const digest = createHash('sha256').update(JSON.stringify(seedAndPurpose)).digest();
    this.source = xoroshiro128plusFromState([0, 4, 8, 12].map((offset) => digest.readInt32LE(offset)));
  }

  /** Uniform in [0, 1). */
  float(): number {
    return (this.source.next() >>> 0) / 2 ** 32;
  }

  /** Uniform over 0 to `count - 1`. */
  int(count: number): number {
    return Math.floor(this.float() * count);
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.float())) * Math.cos(2 * Math.PI * this.float());
  }

  pick<T>(items: readonly T[]): T {
    return items[this.int(items.length)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const result = [...items];
    for (let i = result.length - 1; i > 0; i--) {
      const j = this.int(i + 1);
      [result[i], result[j]] = [result[j], result[i]];
    }
    return result;
  }
}
