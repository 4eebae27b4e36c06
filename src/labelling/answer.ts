// What a person has said of a text, and the rows that follow from it.
import { hashOf } from '../base/hash.js';
import { USER, type Example, type Text } from '../data/example.js';
import { textHash } from '../data/text-hash.js';
import type { Offer } from './active-learner.js';
import type { Annotations } from './learners/learner.js';

export const ANSWER_KINDS = ['labelled', 'skipped', 'off-topic'] as const;

export interface Answer extends Text, Annotations {
  /** `textId` of a new text, or `rowId` of a row of the file. */
  id: string;
  kind: (typeof ANSWER_KINDS)[number];
  /** It is about a row of the file. */
  corrects?: true;
  /** The text was drawn at random, so it can measure the model. */
  random?: true;
  /** The suggestion that was shown, for when it is undone. */
  shown?: Offer['guess'];
  by: string;
  /** The browser that gave it, which alone can undo it. */
  seat?: string;
  at: string;
}

export const textId = (text: string) => textHash(text);

/** Tells an answer from others to the same text. */
export const stampOf = ({ id, at }: Answer) => `${id} ${at}`;

export const annotationsOf = ({ label, labels, spans }: Annotations): Annotations => ({
  ...(label !== undefined && { label }),
  ...(labels && { labels }),
  ...(spans && { spans }),
});

export const annotationKey = ({ label, labels, spans }: Annotations) =>
  JSON.stringify([label, labels?.toSorted(), spans?.map(({ start, end, type }) => [start, end, type])]);

/** It covers the row's labels, so a correction lapses once the file itself is edited. */
export const rowId = (row: Example) => hashOf([row.text, annotationKey(row)]).slice(0, 24);

export function exampleOf(answer: Answer): Example {
  const { id, text, tokens } = answer;
  return { id, text, ...(tokens && { tokens }), ...annotationsOf(answer), origin: USER };
}

/** The answers that change a row of the file, by the row's position. */
export function correctionsOf(rows: readonly Example[], answers: readonly Answer[]): Map<number, Answer> {
  const byId = new Map(answers.filter(({ corrects }) => corrects).map((answer) => [answer.id, answer]));
  const corrections = new Map<number, Answer>();
  if (byId.size === 0) return corrections;
  rows.forEach((row, i) => {
    const answer = byId.get(rowId(row));
    const isChanged = answer?.kind === 'labelled' && annotationKey(answer) !== annotationKey(row);
    if (isChanged || answer?.kind === 'off-topic') corrections.set(i, answer);
  });
  return corrections;
}

export const newAnswers = (answers: readonly Answer[], kind: Answer['kind']) =>
  answers.filter((answer) => !answer.corrects && answer.kind === kind);
