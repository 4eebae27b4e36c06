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

/** A score may move by 4 points, or by as much as one and a half of its few rows count for. */
function toleranceOf(figure: string, rows: number): number {
  if (/\.\d\d/.test(figure)) return 0.1;
  return figure.includes('.') ? Math.max(4, 150 / rows) : Math.max(2, 0.05 * valueOf(figure));
}

/** A line that ends in … stands for one that goes on. */
function agrees(shown: string, printed: string, rows: number): boolean {
  const start = shown.replace(/…$/, '');
  const hasWords = start === shown ? wordsOf(printed) === wordsOf(shown) : wordsOf(printed).startsWith(wordsOf(start));
  const found = figuresOf(printed).map(valueOf);
  return (
    hasWords && figuresOf(start).every((figure, i) => Math.abs(valueOf(figure) - found[i]) <= toleranceOf(figure, rows))
  );
}

/** The lines of a page that were not printed, each with all that was. */
export function disagreements(outputs: Output[]): { line: string; printed: string }[] {
  return outputs.flatMap(({ shown, printed }) => {
    const rows = Number(/ on (\d+) (rows|sentences)/.exec(shown.join())?.[1] ?? Infinity);
    const isPrinted = (line: string) => printed.split('\n').some((each) => agrees(line, each, rows));
    return shown.filter((line) => !isPrinted(line)).map((line) => ({ line, printed }));
  });
}
