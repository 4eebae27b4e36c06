import { Random } from '../base/random.js';
import type { Example, Range } from './example.js';
import { findPersonalData, passesLuhn, personalKey, type PersonalData } from './personal-patterns.js';

const MAILBOX_WORDS = ['mail', 'post', 'inbox', 'contact', 'hello', 'home', 'office', 'user', 'reply', 'desk'];
/** The parts of an address that are replaced. The marks between them stay, and so do token boundaries. */
const PART = /[\p{L}\p{M}\p{N}]+/gu;

interface Edit extends Range {
  text: string;
}

/** The words of an address at example.com, which is reserved and belongs to nobody. */
function emailParts(key: string, random: Random): string[] {
  const count = key.match(PART)?.length ?? 0;
  const parts = Array.from({ length: count - 2 }, () => random.pick(MAILBOX_WORDS));
  return [`${parts[0]}${random.int(1000)}`, ...parts.slice(1), 'example', 'com'];
}

/** Phone numbers end in the fictional 555-01xx, and card numbers fail their check digit. */
function numberParts(key: string, kind: PersonalData['kind'], random: Random): string[] {
  const digits = Array.from(key, (digit, i) =>
    i === 0 && kind === 'phone' ? digit : String(i === 0 ? 1 + random.int(9) : random.int(10)),
  );
  if (kind === 'phone' && digits.length >= 7) digits.splice(-7, 5, ...'55501');
  if (kind === 'card' && passesLuhn(digits.join(''))) digits.push(String((Number(digits.pop()) + 1) % 10));
  return digits;
}

function applyEdits(example: Example, edits: readonly Edit[]): Example {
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
    text,
    ...(example.spans && { spans: move(example.spans) }),
    ...(example.tokens && { tokens: move(example.tokens) }),
  };
}

/**
 * The examples with a made-up value for each real one. A stand-in depends on the order in which values first occur,
 * not on the value, which therefore cannot be worked out from it.
 */
export function withStandIns(examples: Example[]): Example[] {
  const found = examples.map(({ text }) => findPersonalData(text));
  const real = new Set(
    found.flatMap((items, i) =>
      items.map((item) => personalKey(examples[i].text, item).replace(/[^\p{L}\p{N}]/gu, '')),
    ),
  );
  const standIns = new Map<string, string[]>();
  const standInFor = (key: string, kind: PersonalData['kind']): string[] => {
    const random = new Random('stand-in', standIns.size);
    let parts = standIns.get(key);
    for (let tries = 0; !parts || (real.has(parts.join('')) && tries < 1000); tries++) {
      parts = kind === 'email' ? emailParts(key, random) : numberParts(key, tries < 100 ? kind : 'account', random);
    }
    standIns.set(key, parts);
    return parts;
  };

  return examples.map((example, i) => {
    const edits = found[i].flatMap((item) => {
      const parts = standInFor(personalKey(example.text, item), item.kind);
      const matches = example.text.slice(item.start, item.end).matchAll(item.kind === 'email' ? PART : /[\d０-９]/g);
      return Array.from(matches, ({ 0: part, index }, n) => ({
        start: item.start + index,
        end: item.start + index + part.length,
        text: parts[n],
      }));
    });
    return edits.length > 0 ? applyEdits(example, edits) : example;
  });
}
