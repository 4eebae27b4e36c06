// The training rows that are most like a text. Shared terms draw up a shortlist, and the model's own encoder ranks it,
// so the time for a text does not grow with the rows.
import { range } from '../base/collections.js';
import { withoutBoilerplate } from '../data/boilerplate.js';
import { batchesOf } from '../nn/packing.js';
import { dot, rowOf } from '../nn/values.js';
import type { TrainingRow } from './model-types.js';
import type { Scorer } from './outputs.js';
import { margin } from './svm.js';
import { TfIdf, type Features } from './tf-idf.js';

/** Texts are compared by this many characters at their start, less the boilerplate. */
const COMPARED = 500;
/** The characters of a shortlist. A few hundred short rows all fit in it. */
const SHORTLIST = 12_000;
const MOST_TERMS = 100_000;

/** Enough of a row's text to find it by, on one line. */
export const shortened = (text: string) => text.replace(/\s+/g, ' ').replace(/^(.{100}).+/u, '$1…');

/** Finds rows for texts. It does no work before the first one. */
export class NearestRows {
  private index?: { tfIdf: TfIdf; features: Features[] };
  private readonly vectors = new Map<number, Float32Array>();

  constructor(
    private readonly rows: readonly TrainingRow[],
    private readonly model: Scorer,
    private readonly boilerplate: ReadonlySet<string> = new Set(),
  ) {}

  /** The nearest first. For a model with no encoder, the shared terms decide. */
  async find(text: string, count: number): Promise<TrainingRow[]> {
    if (this.rows.length === 0 || !text.trim()) return [];
    const ranked = this.bySharedTerms(text);
    const [fitting] = batchesOf(ranked, (row) => Math.min(this.rows[row].text.length, COMPARED), SHORTLIST);
    const shortlist = ranked.slice(0, Math.max(count, fitting.length));
    const unseen = shortlist.filter((row) => !this.vectors.has(row));
    const texts = [text, ...unseen.map((row) => this.rows[row].text)];
    const { vectors } = await this.model.infer(texts.map((each) => ({ text: this.startOf(each) })));
    if (vectors) {
      unseen.forEach((row, i) => this.vectors.set(row, rowOf(vectors, i + 1)));
      const cosines = new Map(shortlist.map((row) => [row, dot(rowOf(vectors, 0), this.vectors.get(row)!)]));
      shortlist.sort((a, b) => cosines.get(b)! - cosines.get(a)!);
    }
    return shortlist.slice(0, count).map((row) => ({ ...this.rows[row] }));
  }

  private startOf(text: string): string {
    return withoutBoilerplate(text, this.boilerplate).slice(0, COMPARED);
  }

  private bySharedTerms(text: string): number[] {
    if (!this.index) {
      const starts = this.rows.map((row) => this.startOf(row.text));
      const tfIdf = TfIdf.fit(starts, MOST_TERMS);
      this.index = { tfIdf, features: starts.map((start) => tfIdf.features(start)) };
    }
    const { tfIdf, features } = this.index;
    const { columns, values } = tfIdf.features(this.startOf(text));
    const weights = new Float32Array(tfIdf.terms.length + 1);
    columns.forEach((column, i) => (weights[column] = values[i]));
    const cosines = features.map((row) => margin(weights, row));
    return range(cosines.length).sort((a, b) => cosines[b] - cosines[a]);
  }
}
