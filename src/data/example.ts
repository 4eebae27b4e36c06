import type { Task } from '../spec/models.js';

export type { Task };

/** A stretch of an example's text in UTF-16 units, so that `text.slice(start, end)` gives it. */
export interface Range {
  start: number;
  end: number;
}

export interface Span extends Range {
  type: string;
}

/** A name of some type, outside any sentence. */
export interface Mention {
  type: string;
  text: string;
}

/** The origin of a row that Tenfold did not add. */
export const USER = 'user';

export interface Example {
  /** Unique within its file. */
  id: string;
  text: string;
  /** `user`, or the name of the augmenter that added the row. */
  origin: string;
  label?: string;
  /** In order, and without overlap. */
  spans?: Span[];
  /** The file's own tokens, where it has them. Spans start and end on token boundaries. */
  tokens?: Range[];
  /** How much the row counts in training; 1 if absent. */
  weight?: number;
  /** A probability for each label, where a teacher gave one. */
  soft?: [label: string, probability: number][];
  /** For each token, the probabilities of its likely BIO tags, where a teacher gave them. */
  softTags?: [tag: string, probability: number][][];
  /** For an added row: the id of the row it was made from. */
  source?: string;
  /** For an added row: the judge's confidence in its label, from 0 to 1. */
  score?: number;
}

export type Labelled = Example & { label: string };
export type Tagged = Example & { spans: Span[] };

/** Two texts are the same row if these are equal: case, spacing and Unicode form are ignored. */
export function textKey(text: string): string {
  return text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();
}

/** A row's label, or else the types of its mentions. */
export const namesIn = ({ label, spans = [] }: Example): string[] =>
  label === undefined ? spans.map(({ type }) => type) : [label];
