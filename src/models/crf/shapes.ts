// The fixed shapes that a type's mentions may have. They are regexes, so that every export can match them.
import { groupBy, range } from '../../base/collections.js';

export interface Shape {
  regex: string;
  /** Text of this shape is hardly ever anything else. */
  isDistinctive: boolean;
}

/** Of the scripts that have spaces, so that an address ends where Chinese text goes on. */
const LETTERS = 'a-z\u00c0-\u052f';
const WORD = `${LETTERS}0-9_`;
const NAME = `[${WORD}-]+`;
const HOST = String.raw`(?:${NAME}\.)+`;
/** It does not end in the punctuation of the sentence. */
const REST = `[!#-;=?-~${LETTERS}]*[${WORD}/=]`;
const PATH = `(?::[0-9]+)?(?:/|[/?#]${REST})?`;
const COMMON_DOMAIN = '(?:com|org|net|edu|gov|io|co|info|dev|app|ai|eu|uk|de|fr)';
const URLS = [
  String.raw`(?:https?://|www\.)(?:${HOST})?${NAME}${PATH}`,
  HOST + COMMON_DOMAIN + PATH,
  `${HOST}[a-z]{2,}/${REST}`,
];
const NUMBER = String.raw`(?:\d+(?:[.,]\d+)*|\d{1,3}(?: \d{3})+(?:[.,]\d+)?)`;
const SIGN = '[$¢-¥\u20a0-\u20bf]';
const CODE = 'usd|eur|gbp|jpy|cny|inr|chf|cad|aud|nzd|sek|nok|dkk|pln|brl|mxn|zar';
const CURRENCY = '(?:dollar|buck|euro|pound|rupee|franc|peso|cent)s?|yen|yuan|quid';
const AMOUNT = `${NUMBER}(?:k|m|bn| (?:thousand|million|billion))?`;
const PHONE_DIGIT = String.raw`(?:(?:[ .-]|[ -]?\(|\)[ -]?)?\d)`;

/** A mention has the first that it matches. */
export const SHAPES = {
  email: { regex: `[${WORD}][${WORD}.%+'-]*@${HOST}[${LETTERS}]{2,}`, isDistinctive: true },
  url: { regex: `(?<![@.-])(?:${URLS.join('|')})(?!@)`, isDistinctive: true },
  money: { regex: `(?:${SIGN}|${CODE}) ?${AMOUNT}|${AMOUNT} ?(?:${SIGN}|${CODE}|${CURRENCY})`, isDistinctive: true },
  phone: {
    regex: String.raw`\+\d${PHONE_DIGIT}{6,14}|\(?\d${PHONE_DIGIT}{8,14}|\d{3,4}[ -]\d{4}`,
    isDistinctive: true,
  },
  number: { regex: NUMBER, isDistinctive: false },
} satisfies Record<string, Shape>;

const RUN = /[A-Za-z]+|\d+|./gsu;
const BLOCK = /[A-Za-z\d]+|./gsu;
/** Shorter codes are too like other text, and so are shorter numbers. */
const LEAST = { code: 4, number: 5 };

/** The regex of the parts that stand at one place in all the values. Lengths that vary may vary by one more. */
function regexOfParts(parts: string[], letters: string): string {
  const all = parts.join('');
  if (!/^[A-Za-z\d]+$/.test(all)) return `\\${parts[0]}`.replace(/^\\(?=\p{L})/u, '');
  const lengths = parts.map(({ length }) => length).sort((a, b) => a - b);
  const slack = Number(lengths[0] < lengths.at(-1)!);
  const members = (/\D/.test(all) ? letters : '') + (/\d/.test(all) ? '0-9' : '');
  return `[${members}]{${Math.max(1, lengths[0] - slack)},${lengths.at(-1)! + slack}}`;
}

/** The shape of ids such as `AB-48213`, if four fifths of the distinct `values` share one. */
export function idShapeOf(values: readonly string[]): Shape | undefined {
  const ids = values.filter((value) => /\d/.test(value) && value.length >= LEAST.code);
  const layouts = [
    { parts: RUN, of: (id: string) => id.replace(/[A-Za-z]+/g, 'a').replace(/\d+/g, '0') },
    { parts: BLOCK, of: (id: string) => id.replace(/[A-Za-z\d]+/g, 'a') },
  ];
  for (const { parts, of } of layouts) {
    const alike = [...groupBy(ids, of).values()].find(({ length }) => length >= Math.max(3, 0.8 * values.length));
    if (!alike) continue;
    const isNumber = alike.every((id) => /^[\d.,]+$/.test(id));
    if (isNumber && alike.some((id) => !/^\d+$/.test(id) || id.length < LEAST.number)) return undefined;
    // "BA 123" is a flight, and "at 123" is not. "3 May" is no id at all.
    const isSpaced = alike[0].includes(' ');
    if (isSpaced && alike.some((id) => /\p{Ll}/u.test(id))) return undefined;
    const cut = alike.map((id) => id.match(parts)!);
    const places = range(cut[0].length).map((place) => cut.map((each) => each[place]));
    const regex = places.map((place) => regexOfParts(place, isSpaced ? 'A-Z' : 'A-Za-z')).join('');
    const hasLetter = alike.every((id) => /[A-Za-z]/.test(id));
    const needs = parts === BLOCK ? String.raw`(?=\S*\d)${hasLetter ? String.raw`(?=\S*[A-Za-z])` : ''}` : '';
    return { regex: needs + regex, isDistinctive: true };
  }
  return undefined;
}
