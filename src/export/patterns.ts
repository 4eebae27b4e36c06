// The regular expressions that cut a text, in a form that Python and JavaScript read alike.
import { range, remembering } from '../base/collections.js';
import { TOKEN } from '../data/tokens.js';
import { SHAPE } from '../inference/bilstm-inputs.js';
import { SEAMS } from '../inference/ruler.js';
import { SYMBOL, VARIANT } from '../inference/spell-symbols.js';
import { TERM_WORD, TERM_WORD_OR_SYMBOL } from '../inference/tf-idf.js';

const SURROGATES = { start: 0xd800, end: 0xe000 };
const CODE_POINTS = 0x110000;
const RUN = 4096;

/** The code points from `start` up to `end`. */
function alphabet(start: number, end: number): string {
  let text = '';
  for (let first = start; first < end; first += RUN)
    text += String.fromCodePoint(...range(Math.min(RUN, end - first)).map((i) => first + i));
  return text;
}

const escaped = (character: string) => character.replace(/[\\\]^[-]/, '\\$&');

function asRange(run: string): string {
  const [first, ...others] = run;
  return others.length > 0 ? `${escaped(first)}-${escaped(others.at(-1)!)}` : escaped(first);
}

/** Python's `re` has no Unicode properties, and another `\s`. So those are spelt out as ranges. */
export function portablePatterns(): Record<string, string> {
  // No range may span the surrogates.
  const all = [alphabet(0, SURROGATES.start), alphabet(SURROGATES.end, CODE_POINTS)];
  const rangesOf = remembering((property) =>
    all.flatMap((part) => part.match(new RegExp(`${property}+`, 'gu'))?.map(asRange) ?? []).join(''),
  );
  const spelt = ({ source }: RegExp) =>
    source.replace(/\[(?:\\.|[^\]])*\]|\\p\{.*?\}|\\./g, (part) => {
      if (part.startsWith('[')) return part.replace(/\\p\{.*?\}|\\s/g, rangesOf);
      if (part === '\\S') return `[^${rangesOf('\\s')}]`;
      return /^\\[ps]/.test(part) ? `[${rangesOf(part)}]` : part;
    });
  const patterns = {
    space: /\s/,
    token: TOKEN,
    term: TERM_WORD,
    termOrSymbol: TERM_WORD_OR_SYMBOL,
    symbol: SYMBOL,
    variant: VARIANT,
    ...SHAPE,
    ...SEAMS,
  };
  return Object.fromEntries(Object.entries(patterns).map(([name, pattern]) => [name, spelt(pattern)]));
}
