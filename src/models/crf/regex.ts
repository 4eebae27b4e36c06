// Compiles a regular expression in Python's syntax, which is Rasa's, into automata.
import { DFA, JS, NFA, TooManyNodesError, type CharSet, type Concatenation, type Element, type NoParent } from 'refa';
import { InputError } from '../../base/errors.js';
import type { Assertion, Automaton, Pattern } from '../../inference/patterns.js';

const MOST_STATES = 5_000;
const MAX_CHARACTER = 0x10ffff;
const WORD = String.raw`\p{L}\p{N}_`;

/** A match is whole words, so `\b` says nothing more. */
const TRANSLATED: Record<string, string> = {
  ...{ '\\b': '(?:)', '\\A': '^', '\\Z': '$', '\\w': `[${WORD}]`, '\\W': `[^${WORD}]`, '.': '[^\\n]' },
  ...{ '\\d': '\\p{Nd}', '\\D': '\\P{Nd}', '{': '\\{', '}': '\\}', ']': '\\]', '(?u)': '', '(?i)': '', '(?i:': '(?:' },
};

const REFUSED: [RegExp, string][] = [
  [/^\\[1-9]|^\(\?P=/, 'a backreference'],
  [/^\(\?\(/, 'a conditional group'],
  [/^\(\?>/, 'an atomic group'],
  [/^(?:[*+?]|\{.*\})\+$/, 'a possessive quantifier'],
  [/^(?:[*+?]|\{.*\})\?$/, 'a lazy quantifier'],
  [/^\(\?[a-z-]+[:)]/, 'a flag'],
  [/^\\[BNpP]/, 'an escape'],
];

/** A class, an escape, the opening of a special group, a quantifier, or one character. */
const PART =
  /\[\^?\]?(?:\\.|[^\]\\])*\]|\\U[\da-fA-F]{8}|\\.|\(\?(?:P<\w+>|P=|#[^)]*\)|[a-z-]+[:)]|[(>:=!<])|(?:[*+?]|\{(?:\d+|\d*,\d*)\})[?+]?|./gsu;

/** JavaScript lets few marks be escaped. */
function escaped(part: string): string {
  if (part.startsWith('\\U')) return `\\u{${part.slice(2)}}`;
  return /^\\[^a-z\d]/i.test(part) ? `\\u{${part.codePointAt(1)!.toString(16)}}` : part;
}

function translatedClass(part: string): string {
  const [, opening, members] = /^(\[\^?)(.*)\]$/s.exec(part)!;
  const inClass: Record<string, string> = { '\\w': WORD, '\\d': '\\p{Nd}', '\\D': '\\P{Nd}', ']': '\\]' };
  return `${opening}${members.replace(/\\U.{8}|\\.|\]/gsu, (each) => inClass[each] ?? escaped(each))}]`;
}

function translated(part: string): string {
  if (Object.hasOwn(TRANSLATED, part)) return TRANSLATED[part];
  const refused = REFUSED.find(([syntax]) => syntax.test(part));
  if (refused) throw new InputError(`it has ${refused[1]}, ${part}`);
  if (/^\[./s.test(part)) return translatedClass(part);
  return escaped(part)
    .replace(/^\(\?P<.*/, '(?:')
    .replace(/^\(\?#.*/s, '')
    .replace(/^\{,/, '{0,');
}

type Part = NoParent<Element>;
type Alternatives = readonly NoParent<Concatenation>[];

function automatonOf(alternatives: Alternatives, backwards = false): Automaton {
  const nfa = NFA.fromRegex(alternatives, { maxCharacter: MAX_CHARACTER }, {}, new NFA.LimitedNodeFactory(MOST_STATES));
  if (backwards) nfa.reverse();
  const dfa = DFA.fromFA(nfa, new DFA.LimitedNodeFactory(MOST_STATES));
  dfa.minimize();
  const states = [...new Set([dfa.initial, ...dfa.nodes()])];
  const sets: CharSet[] = [];
  const indexOf = (set: CharSet) => {
    const index = sets.findIndex((each) => each.equals(set));
    return index < 0 ? sets.push(set) - 1 : index;
  };
  const moves = states.map(({ out }) =>
    Array.from(out.invert(MAX_CHARACTER), ([target, set]): [number, number] => [indexOf(set), states.indexOf(target)]),
  );
  return {
    sets: sets.map(({ ranges }) => ranges.flatMap(({ min, max }) => [min, max + 1])),
    moves,
    finals: Array.from(dfa.finals, (state) => states.indexOf(state)),
  };
}

const assertionsAt = (at: Assertion['at'], parts: Part[]): Assertion[] =>
  parts
    .filter((part) => part.type === 'Assertion')
    .map(({ alternatives, kind, negate }) => ({
      ...automatonOf(alternatives, kind === 'behind'),
      ...{ at, negate, step: kind === 'behind' ? -1 : 1 },
    }));

function patternsOf({ elements }: NoParent<Concatenation>): Pattern[] {
  if (elements.length === 1 && elements[0].type === 'Alternation') return elements[0].alternatives.flatMap(patternsOf);
  const start = elements.findIndex(({ type }) => type !== 'Assertion');
  const end = elements.findLastIndex(({ type }) => type !== 'Assertion') + 1;
  if (start < 0) return [];
  const assertions = [...assertionsAt('start', elements.slice(0, start)), ...assertionsAt('end', elements.slice(end))];
  return [{ ...automatonOf([{ type: 'Concatenation', elements: elements.slice(start, end) }]), assertions }];
}

/** The alternatives of a regex. Like Rasa's extractor, it ignores case by default. An `InputError` says why it cannot. */
export function compileRegex(regex: string, { ignoreCase = true } = {}): Pattern[] {
  const literal = { source: regex.replace(PART, translated), flags: ignoreCase ? 'iu' : 'u' };
  try {
    return JS.Parser.fromLiteral(literal).parse().expression.alternatives.flatMap(patternsOf);
  } catch (error) {
    const { message } = error as Error;
    if (error instanceof TooManyNodesError) throw new InputError(`it needs over ${MOST_STATES} states`);
    if (error instanceof SyntaxError) throw new InputError(`it is not valid: ${message.split(': ').at(-1)}`);
    if (/assertion/i.test(message))
      throw new InputError('it has an anchor or a lookaround that is not at its start or end');
    throw error;
  }
}
