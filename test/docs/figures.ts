// Whether what a page shows is what a command prints. Processors round differently, so a training's figures may move.
import type { Output } from './follow.js';

const NUMBER = /[+-]?\d+(?:[.,]\d+)*(?:e-\d+)?/g;
const VARYING = /\b[\da-f]{12}\b|127\.0\.0\.1:\d+/g;
/** Which classes are weakest, or are confused, hangs on a row or two. */
const NAMED_CLASS = /"\w+"(?= \(\d| and "|, which)/g;

const withoutNames = (line: string) => line.replace(VARYING, '').replace(NAMED_CLASS, '');
const wordsOf = (line: string) =>
  withoutNames(line).replace(NUMBER, 'N').replace(/s\b/g, '').replace(/\s+/g, ' ').trim();
const figuresOf = (line: string) => withoutNames(line).match(NUMBER) ?? [];
const valueOf = (figure: string) => Number(figure.replaceAll(',', ''));

function toleranceOf(figure: string): number {
  if (/\.\d\d/.test(figure)) return 0.1;
  return figure.includes('.') ? 5 : Math.max(2, 0.05 * valueOf(figure));
}

/** A line that ends in … stands for one that goes on. */
function agrees(shown: string, printed: string): boolean {
  const start = shown.replace(/…$/, '');
  const hasWords = start === shown ? wordsOf(printed) === wordsOf(shown) : wordsOf(printed).startsWith(wordsOf(start));
  const found = figuresOf(printed).map(valueOf);
  return hasWords && figuresOf(start).every((figure, i) => Math.abs(valueOf(figure) - found[i]) <= toleranceOf(figure));
}

/** The lines of a page that were not printed, each with all that was. */
export function disagreements(outputs: Output[]): { line: string; printed: string }[] {
  return outputs.flatMap(({ shown, printed }) =>
    shown.filter((line) => !printed.split('\n').some((each) => agrees(line, each))).map((line) => ({ line, printed })),
  );
}
