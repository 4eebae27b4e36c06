import { Random } from '../base/random.js';
import type { Example, PersonalData, Range } from '../data/example.js';
import { MONTHS } from './personal-cues.js';
import { passesLuhn } from './personal-patterns.js';
import { PersonalValues } from './personal-values.js';

const MAILBOX_WORDS = ['mail', 'post', 'inbox', 'contact', 'hello', 'home', 'office', 'user', 'reply', 'desk'];

interface Edit extends Range {
  text: string;
}

interface Maker {
  /** The parts of a value that are replaced. The marks between them stay, and so do token boundaries. */
  part: RegExp;
  make(parts: string[], random: Random): string[];
}

const DIGIT = /\p{Nd}/gu;
const digitsFor = (parts: string[], random: Random) =>
  parts.map((_, i) => String(i === 0 ? 1 + random.int(9) : random.int(10)));

const NUMBER: Maker = { part: DIGIT, make: digitsFor };

const CODE: Maker = {
  part: /[\p{L}\p{N}]/gu,
  make: (parts, random) =>
    parts.map((part) => random.pick([...(/\p{N}/u.test(part) ? '23456789' : 'bcdfghkmnprstvwz')])),
};

const MAKERS: Record<PersonalData['kind'], Maker> = {
  // example.com is reserved, and belongs to nobody.
  email: {
    part: /[\p{L}\p{M}\p{N}]+/gu,
    make(parts, random) {
      const words = Array.from({ length: Math.max(1, parts.length - 2) }, () => random.pick(MAILBOX_WORDS));
      return [`${words[0]}${random.int(1000)}`, ...words.slice(1), 'example', 'com'];
    },
  },
  // Numbers that end in 555-01xx are fictional.
  phone: {
    part: DIGIT,
    make(parts, random) {
      const digits = [parts[0], ...parts.slice(1).map(() => String(random.int(10)))];
      if (digits.length >= 7) digits.splice(-7, 5, ...'55501');
      return digits;
    },
  },
  card: {
    part: DIGIT,
    make(parts, random) {
      const digits = digitsFor(parts, random);
      if (passesLuhn(digits.join(''))) digits.push(String((Number(digits.pop()) + 1) % 10));
      return digits;
    },
  },
  account: NUMBER,
  pin: NUMBER,
  cvv: NUMBER,
  password: CODE,
  passport: CODE,
  'birth-date': {
    part: /\p{Nd}+|\p{L}{3,}|(?<=\p{Nd})\p{L}{2}/gu,
    make: (parts, random) =>
      parts.map((part) => {
        if (/\p{L}/u.test(part)) return part.length === 2 ? 'th' : random.pick(MONTHS);
        const year = String(1950 + random.int(50));
        // Any of 4 to 12 is a day or a month, and takes "th".
        const small = () => String(4 + random.int(9)).padStart(Math.min(2, part.length), '0');
        return part.length > 4 ? year + small() + small() : part.length > 2 ? year : small();
      }),
  },
};

/** In the case of the part that it replaces. */
function casedLike(part: string, standIn: string): string {
  if (!/^\p{Lu}/u.test(part)) return standIn;
  return standIn[0].toUpperCase() + standIn.slice(1);
}

type Annotated = Pick<Example, 'text' | 'spans' | 'tokens' | 'personal'>;

function applyEdits<Edited extends Annotated>(example: Edited, edits: readonly Edit[]): Edited {
  let text = '';
  const moved: number[] = [];
  const copyUpTo = (end: number): void => {
    while (moved.length < end) text += example.text[moved.push(text.length) - 1];
  };
  for (const edit of edits) {
    copyUpTo(edit.start);
    const length = edit.end - edit.start;
    for (let i = 0; i < length; i++) moved.push(text.length + Math.floor((i * edit.text.length) / length));
    text += edit.text;
  }
  copyUpTo(example.text.length);
  moved.push(text.length);
  const move = <T extends Range>(ranges: T[]): T[] =>
    ranges
      .map((range) => ({ ...range, start: moved[range.start], end: moved[range.end] }))
      .filter(({ start, end }) => start < end);
  return {
    ...example,
    personal: undefined,
    text,
    ...(example.spans && { spans: move(example.spans) }),
    ...(example.tokens && { tokens: move(example.tokens) }),
  };
}

/**
 * The examples with a made-up value for each real one. A stand-in depends on the order in which values first occur,
 * not on the value, which therefore cannot be worked out from it.
 */
export function withStandIns<Edited extends Annotated>(
  examples: Edited[],
  values = new PersonalValues(examples),
): Edited[] {
  const standIns = new Map<string, string[]>();
  const standInFor = (parts: string[], kind: PersonalData['kind']): string[] => {
    const key = parts.join(' ');
    const random = new Random('stand-in', standIns.size);
    let made = standIns.get(key);
    if (made) return made;
    for (let tries = 0; !made || (values.occurrences(made.join('')).length > 0 && tries < 1000); tries++) {
      // A file may hold every fictional phone number.
      made = MAKERS[kind === 'phone' && tries >= 100 ? 'account' : kind].make(parts, random);
    }
    standIns.set(key, made);
    return made;
  };

  return examples.map((example) => {
    const edits = values.find(example.text).flatMap(({ kind, start, end }) => {
      const matches = [...example.text.slice(start, end).matchAll(MAKERS[kind].part)];
      const made = standInFor(
        matches.map(([part]) => part.normalize('NFKC').toLowerCase()),
        kind,
      );
      return matches.map(({ 0: part, index }, n) => ({
        start: start + index,
        end: start + index + part.length,
        text: kind === 'email' ? made[n] : casedLike(part, made[n]),
      }));
    });
    return edits.length > 0 ? applyEdits(example, edits) : example;
  });
}
