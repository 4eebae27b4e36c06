/** A stretch of an example's text in UTF-16 units, so that `text.slice(start, end)` gives it. */
export interface Range {
  start: number;
  end: number;
}

export interface Span extends Range {
  type: string;
  /** What the mention stands for, where that is not its text: `NYC` for "the big apple". */
  value?: string;
  /** Its part in the sentence, such as `origin`. */
  role?: string;
  /** Shared by mentions that belong together. */
  group?: string;
}

/** A name of some type, outside any sentence. */
export interface Mention {
  type: string;
  text: string;
}

/** The origin of a row that Tenfold did not add. */
export const USER = 'user';

/** The origin of a text from the user's pool, with a teacher's label. */
export const POOL = 'self-training';

/** Whether a row's text is one of the user's, whoever labelled it. */
export const isReal = ({ origin }: Example) => origin === USER || origin === POOL;

export interface Example {
  /** Unique within its file. */
  id: string;
  text: string;
  /** `user`, or the name of the augmenter that added the row. */
  origin: string;
  label?: string;
  /** In place of `label`, where a row may have any number of them. */
  labels?: string[];
  /** In order, and without overlap. */
  spans?: Span[];
  /** The file's own tokens, where it has them. Spans start and end on token boundaries. */
  tokens?: Range[];
  /** For a sentence: the document that it is from. */
  document?: string;
  /** Personal values in the text that only other texts give away. */
  personal?: PersonalData[];
  /** How much the row counts in training; 1 if absent. */
  weight?: number;
  /** A probability for each label, where a teacher gave one. */
  soft?: [label: string, probability: number][];
  /** For each token, the probabilities of its likely BIO tags, where a teacher gave them. */
  softTags?: [tag: string, probability: number][][];
  /** A large model wrote and labelled it, so it trains as the user's own rows do. */
  trusted?: true;
  /** For an added row: the id of the row it was made from. */
  source?: string;
  /** For an added row: the judge's confidence in its label, from 0 to 1. */
  score?: number;
}

/** What a model reads. */
export type Text = Pick<Example, 'text' | 'tokens'>;

/** What a model says of a text. Like a row, it may have a label and spans. */
export interface Prediction {
  /** Null if it gives no answer. */
  label?: string | null;
  /** In place of `label`, where a text may have any number of them. The likeliest is first. */
  labels?: string[];
  /** Of the likeliest label. */
  probability?: number;
  probabilities?: Record<string, number>;
  spans?: (Span & { probability?: number })[];
}

export type Labelled = Example & { label: string };
export type Tagged = Example & { spans: Span[] };

/** A text apart from its case, spacing and Unicode form. Stores hold hashes of this, so it must never change. */
export function foldedText(text: string): string {
  return text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();
}

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}`;
/** The words of a text, and those of its marks that change what it says. */
const TELLING = new RegExp(
  [
    String.raw`[${UNSPACED}]`,
    String.raw`(?:[^\P{L}${UNSPACED}]|[\p{M}\p{N}]|(?<=\p{N})[.,](?=\p{N}))+`, // 1.5
    String.raw`(?<=\p{N} ?)[:/-](?= ?\p{N})`, // 1/2
    String.raw`(?<![^ (])[.-](?=\p{N})`, // -5
    String.raw`(?<=(?<!\p{L})\p{L} ?)#(?! ?\p{N})`, // C#
    String.raw`[:;]-?[()]`,
    String.raw`[\p{Sm}\p{Sc}\p{So}%]`, // C++, $5 and emoji
  ].join('|'),
  'gu',
);

/** Two texts are the same if these are equal: case, spacing, Unicode form and the punctuation of prose are ignored. */
export function textKey(text: string): string {
  const folded = foldedText(text);
  if (!/[\p{L}\p{N}]/u.test(folded)) return folded;
  // Plain English gets the same key several times faster.
  if (/^[a-z ,.?!'"]*$/.test(folded))
    return folded
      .replace(/\b'\b/g, '')
      .replace(/[^a-z]+/g, ' ')
      .trim();
  return (folded.replace(/(?<=\p{L})['’](?=\p{L})|\ufe0f/gu, '').match(TELLING) ?? []).join(' ');
}

/** A row's labels, or else the types of its mentions. */
export const namesIn = ({ label, labels, spans = [] }: Example): string[] =>
  labels ?? (label === undefined ? spans.map(({ type }) => type) : [label]);

/** A row's labels and the types of its mentions. */
export const allNamesIn = ({ label, labels, spans = [] }: Example): string[] =>
  [labels ?? label ?? [], spans.map(({ type }) => type)].flat();

/** Each row once under each of its labels. */
export const underEachLabel = (rows: readonly Example[]): Labelled[] =>
  rows.flatMap((row) => row.labels?.map((label) => ({ ...row, label })) ?? (row as Labelled));

/** The labels of some rows, sorted. */
export const labelsIn = (rows: readonly Example[]): string[] =>
  [...new Set(rows.flatMap(({ label, labels }) => labels ?? label ?? []))].sort();

export interface PersonalData extends Range {
  kind: 'email' | 'phone' | 'card' | 'account' | 'password' | 'pin' | 'cvv' | 'passport' | 'birth-date';
}
