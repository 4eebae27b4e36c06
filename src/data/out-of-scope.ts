// Labels that mark a text as fitting no class.
import { foldedText, type Example } from './example.js';

/** Those of CLINC150, Rasa, HINT3, Dialogflow, Lex and Watson, by their letters alone. */
const USUAL = new Set(
  (
    'oos ood outofscope outofdomain offtopic nlufallback nonodesdetected defaultfallbackintent amazonfallbackintent ' +
    'fallbackintent'
  ).split(' '),
);

export const isUsualOutOfScope = (label: string) => USUAL.has(foldedText(label).replace(/[^\p{L}\p{N}]/gu, ''));

/** The row without those labels, or undefined if it had no other. */
export function withoutLabels(row: Example, labels: readonly string[]): Example | undefined {
  if (!row.labels?.length) return labels.includes(row.label!) ? undefined : row;
  const others = row.labels.filter((label) => !labels.includes(label));
  return others.length > 0 ? { ...row, labels: others } : undefined;
}
