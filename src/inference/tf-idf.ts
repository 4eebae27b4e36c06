import { shortHash } from '../base/hash.js';

/** A sparse vector. */
export interface Features {
  columns: Int32Array;
  values: Float32Array;
}

/** How a saved model cuts a text into terms. */
export interface Analyzer {
  /** Every punctuation mark and symbol is a word. Older models see only emoji, currency signs, `?` and `!`. */
  symbols?: true;
  /** It has the terms' hashes in their place. */
  hashed?: true;
}

export const TERM_WORD_OR_SYMBOL = /[\p{L}\p{M}\p{N}]+|[\p{Extended_Pictographic}\p{P}\p{S}]/gu;
export const TERM_WORD = /[\p{L}\p{M}\p{N}]+|[\p{Extended_Pictographic}\p{Sc}?!]/gu;

export const termWords = (text: string, { symbols }: Analyzer = {}): string[] =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .match(symbols ? TERM_WORD_OR_SYMBOL : TERM_WORD) ?? [];

/** It keeps the letter that tells the term's kind. */
export const hashedTerm = (term: string) => term[0] + shortHash(term);

/** Word 1- and 2-grams start with `w`, and character 2- to 5-grams within a word with `c`. */
export function termCounts(text: string, analyzer: Analyzer = {}): Map<string, number> {
  const counts = new Map<string, number>();
  const count = (term: string) => counts.set(term, (counts.get(term) ?? 0) + 1);
  const words = termWords(text, analyzer);
  words.forEach((word, i) => {
    count(`w${word}`);
    if (i > 0) count(`w${words[i - 1]} ${word}`);
    const padded = ` ${word} `;
    for (let length = 2; length <= 5; length++) {
      for (let start = 0; start + length <= padded.length; start++) count(`c${padded.slice(start, start + length)}`);
    }
  });
  return analyzer.hashed ? new Map(Array.from(counts, ([term, times]) => [hashedTerm(term), times])) : counts;
}

const isWordPair = (term: string) => term[0] === 'w' && term.includes(' ');

/** TF-IDF with logarithmic counts. The words and the character n-grams each make half of a unit vector. */
export class TfIdf {
  private readonly columnOf: Map<string, number>;

  constructor(
    readonly terms: string[],
    readonly idf: Float32Array,
    readonly analyzer: Analyzer = {},
  ) {
    this.columnOf = new Map(terms.map((term, column) => [term, column]));
  }

  /** Keeps the `most` terms that occur in the most texts. Word pairs that only one text has would give that text away. */
  static fit(texts: readonly string[], most: number, analyzer: Analyzer = {}): TfIdf {
    const frequency = new Map<string, number>();
    for (const text of texts) {
      for (const term of termCounts(text, analyzer).keys()) frequency.set(term, (frequency.get(term) ?? 0) + 1);
    }
    const allowed = [...frequency].filter(([term, count]) => count > 1 || !isWordPair(term));
    const kept = allowed.sort((a, b) => b[1] - a[1]).slice(0, most);
    const idf = Float32Array.from(kept, ([, count]) => 1 + Math.log((1 + texts.length) / (1 + count)));
    return new TfIdf(
      kept.map(([term]) => term),
      idf,
      analyzer,
    );
  }

  /** The share of a text's terms that the training texts have too. */
  knownShare(text: string): number {
    const terms = [...termCounts(text, this.analyzer).keys()];
    return terms.filter((term) => this.columnOf.has(term)).length / Math.max(1, terms.length);
  }

  features(text: string): Features {
    const columns: number[] = [];
    const values: number[] = [];
    const squares: Record<string, number> = { w: 0, c: 0 };
    for (const [term, count] of termCounts(text, this.analyzer)) {
      const column = this.columnOf.get(term);
      if (column === undefined) continue;
      const value = (1 + Math.log(count)) * this.idf[column];
      columns.push(column);
      values.push(value);
      squares[term[0]] += value * value;
    }
    return {
      columns: Int32Array.from(columns),
      values: Float32Array.from(values, (value, i) => value / Math.sqrt(2 * squares[this.terms[columns[i]][0]])),
    };
  }
}
