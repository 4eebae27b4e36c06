// Regular expressions as deterministic automata. They read each character once, so no pattern can hang.
import type { Range } from '../data/example.js';

/** No match is longer than this many characters, and no assertion looks further. */
const REACH = 500;

/** It starts in state 0. */
export interface Automaton {
  /** Sets of code points, each as the ascending bounds at which its runs start and end. */
  sets: number[][];
  /** For each state. */
  moves: [set: number, target: number][][];
  finals: number[];
}

/** A lookahead or lookbehind at one end of a match. The automaton of a lookbehind reads backwards. */
export interface Assertion extends Automaton {
  at: keyof Range;
  step: 1 | -1;
  negate: boolean;
}

export interface Pattern extends Automaton {
  assertions: Assertion[];
}

/** The code point after or before a position. */
function codeBeside(text: string, position: number, step: number): number | undefined {
  if (step > 0) return text.codePointAt(position);
  const pair = text.codePointAt(position - 2) ?? 0;
  return pair > 0xffff ? pair : text.codePointAt(position - 1);
}

/** The positions at which the automaton accepts, the nearest first. */
function stopsOf({ sets, moves, finals }: Automaton, text: string, position: number, step = 1): number[] {
  const stops: number[] = [];
  for (let state: number | undefined = 0, read = 0; state !== undefined && read <= REACH; read++) {
    if (finals.includes(state)) stops.push(position);
    const code = codeBeside(text, position, step);
    if (code === undefined) break;
    position += code > 0xffff ? 2 * step : step;
    state = moves[state].find(([set]) => sets[set].findIndex((bound) => bound > code) % 2 === 1)?.[1];
  }
  return stops;
}

/** The longest match of any alternative from each token on, as a run of whole tokens. Matches do not overlap. */
export function matchesOf(alternatives: readonly Pattern[], text: string, tokens: readonly Range[]): Range[] {
  const tokenAfter = new Map(tokens.map(({ end }, i) => [end, i + 1]));
  const holds = ({ assertions }: Pattern, side: keyof Range, position: number) =>
    assertions.every((each) => each.at !== side || stopsOf(each, text, position, each.step).length > 0 !== each.negate);
  const endOf = (pattern: Pattern, start: number) => {
    const stops = stopsOf(pattern, text, start).filter((stop) => stop > start && tokenAfter.has(stop));
    if (stops.length === 0 || !holds(pattern, 'start', start)) return 0;
    return tokenAfter.get(stops.findLast((stop) => holds(pattern, 'end', stop)) ?? -1) ?? 0;
  };
  const matches: Range[] = [];
  for (let start = 0; start < tokens.length;) {
    const end = Math.max(...alternatives.map((pattern) => endOf(pattern, tokens[start].start)));
    if (end > start) matches.push({ start, end });
    start = Math.max(end, start + 1);
  }
  return matches;
}
