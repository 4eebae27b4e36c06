import type { PersonalData } from '../data/example.js';
import { findCued } from './personal-cues.js';

// Every pattern allows a space around its marks, because a tokeniser puts one there. Repeats are bounded, so that
// matching takes linear time.
const WORD = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}\d]{1,64}`;
const MAILBOX = new RegExp(String.raw`(?:${WORD}(?:[._%+'-]{1,2}| [._+-] )){0,8}${WORD}[_-]? ?$`, 'u');
const DOMAIN = new RegExp(
  String.raw`^ ?${WORD}(?:(?:-{1,2}| - )${WORD}){0,4}(?:(?:\.${WORD}(?:-${WORD}){0,4}){1,5}|(?: \. ${WORD}){0,3} \. (?:com|org|net|edu|gov|mil|int|info|biz|test|example|invalid|[a-z]{2}|COM|ORG|NET|EDU)\b)`,
  'u',
);
const IBAN = /\b(?:[A-Z]{2} ?|[a-z]{2})\d{2}(?:[ -]?[A-Za-z\d]{4}){2,7}(?:[ -]?[A-Za-z\d]{1,3})?\b/g;
/** Groups of digits, and the marks that people put between them. */
const NUMBER = /(?:\+ ?)?(?:\( ?)?\d+(?:(?:[ \u00a0]?[-–./()][ \u00a0]?\(?|[ \u00a0])\d+){0,11}/g;

const ORDINARY = [
  /(?<![\d.])(?:(?:25[0-5]|2[0-4]\d|1?\d?\d) ?\. ?){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)(?! ?\.? ?\d)/,
  /(?<!\d ?[-./] ?|\d)(?:(?:19|20)\d\d ?([-./]) ?[01]?\d ?\1 ?[0-3]?\d|[0-3]?\d ?([-./]) ?[0-3]?\d ?\2 ?(?:19|20)\d\d)(?!\d|\.\d)/,
  /\b\d\d?:\d\d(?::\d\d)?/,
  /\b10\.\d{4,5} ?\/ ?\S{1,80}/,
].map((pattern) => new RegExp(pattern, 'g'));

const cue = (words: string): RegExp => new RegExp(String.raw`(?:^|\P{L})(?:${words})(?!\p{L})\D{0,20}$`, 'iu');
const ACCOUNT_CUE = cue(
  'account|acct?|a ?/ ?c|routing|sort code|iban|ssn|social security|konto(?:nummer)?|compte|cuenta',
);
const CARD_CUE = cue('card|visa|mastercard|amex');
const PHONE_CUE = cue(
  '(?:tele)?phone|tel|mobile|cell ?phone|my cell|fax|call|dial|ring|text me|reach me|whatsapp|telefon|teléfono|téléphone|my number',
);
const OTHER_CUE =
  /\b(?:order|invoice|tracking|flight|ticket|isbn|timestamp|version|population)(?: (?:number|no\.?|id|code))?(?: is)?[ :#]{0,4}$/i;
const AMOUNT_BEFORE = /(?:\p{Sc}|\b(?:usd|eur|gbp|inr|rs\.?|balance(?: is| of)?)) ?$/iu;
const AMOUNT_AFTER =
  /^ ?(?:\p{Sc}|%|,\d|(?:usd|eur|gbp|dollars?|euros?|pounds?|yen|rupees?|won|people|bytes|km|kg|times)\b)/iu;

export function passesLuhn(digits: string): boolean {
  const doubled = [...digits].reverse().map((digit, i) => Number(digit) * (i % 2 ? 2 : 1));
  return doubled.reduce((total, value) => total + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

function kindOfNumber(number: string, before: string, after: string): PersonalData['kind'] | undefined {
  const groups = number.match(/\d+/g) ?? [];
  const digits = groups.join('');
  const shape = groups.map((group) => group.length).join(' ');
  if (digits.length < 6) return undefined;
  const years = groups.every((group) => /^(19|20)\d\d$/.test(group));
  if (/(^| )(4 4 4 4|4 6 [45])( |$)/.test(shape) && !years) return 'card';
  if (years || /^\d+\.\d+$/.test(number) || AMOUNT_BEFORE.test(before)) return undefined;
  if (/^[1-9]\d{0,2}([ .\u00a0]\d{3})*[ .\u00a0]?000$|^[1-9]\d?\d?0{4,}$/.test(number)) return undefined;
  if (number[0] === '+' && digits.length >= 8) return 'phone';
  if (/^(1 )?3 3 4( |$)/.test(shape) && !OTHER_CUE.test(before)) return 'phone';
  if (AMOUNT_AFTER.test(after) && digits.length < 10) return undefined;
  if (OTHER_CUE.test(before)) return undefined;
  const cardLike = digits.length >= 13 && digits.length <= 19 && groups.every((group) => group.length >= 3);
  if (cardLike && (CARD_CUE.test(before) || (/^[2-6]/.test(digits) && passesLuhn(digits)))) return 'card';
  if (ACCOUNT_CUE.test(before) || shape === '3 2 4') return 'account';
  if (digits.length >= 7 && PHONE_CUE.test(before)) return 'phone';
  if (AMOUNT_AFTER.test(after) || /\d\.\d+ |^[\d ]+ \d+\.\d+$/.test(number)) return undefined;
  if (digits.length >= 9 && /^\(? ?0\d|^\( ?\d{2,4} ?\)/.test(number)) return 'phone';
  if (/^[2-9]\d\d-\d{4}$/.test(number.replaceAll(' - ', '-')) && !/0-\d+0$|00$/.test(number.replaceAll(' ', '')))
    return 'phone';
  if (
    /^(?:[6-9]\d{4} \d{5}|1\d\d([ -])\d{4}\1\d{4}|1[38]00([ -])\d{3}\2\d{4})$/.test(number) ||
    groups.some((group) => /^\d{10,11}$/.test(group))
  )
    return 'phone';
  return groups.some((group) => group.length >= 12) ? 'account' : undefined;
}

function findEmails(text: string): PersonalData[] {
  return Array.from(text.matchAll(/[@＠]/g)).flatMap(({ index }) => {
    const domain = DOMAIN.exec(text.slice(index + 1, index + 200))?.[0];
    const mailbox =
      domain && /\p{L}{2}$/u.test(domain) && MAILBOX.exec(text.slice(Math.max(0, index - 100), index))?.[0];
    // "thanks @john.doe" mentions someone.
    if (!domain || !mailbox || (mailbox.endsWith(' ') && !domain.startsWith(' '))) return [];
    return { kind: 'email' as const, start: index - mailbox.length, end: index + 1 + domain.length };
  });
}

function findIbans(text: string): PersonalData[] {
  return Array.from(text.matchAll(IBAN)).flatMap(({ 0: match, index }) => {
    // The pattern also takes the short words that follow.
    const iban = match.replace(/(?:[ -][a-z]{1,4}){1,8}$/i, '');
    const isIban = iban.replace(/\D/g, '').length >= 12;
    return isIban ? { kind: 'account' as const, start: index, end: index + iban.length } : [];
  });
}

/** E-mail addresses, phone, card and account numbers, and what cue words give away, in order and without overlap. */
export function findPersonalData(text: string): PersonalData[] {
  if (!/[@＠]|\p{Nd}(?:\P{Nd}{0,3}\p{Nd}){5}/u.test(text) && findCued(text).length === 0) return [];
  const found: PersonalData[] = [];
  // What is found, or is known to be ordinary, is blanked so that no later pattern sees it.
  let rest = text.replace(/[０-９＋－（）]/g, (wide) => wide.normalize('NFKC'));
  for (const find of [findEmails, findIbans, findCued]) {
    const parts: string[] = [];
    let end = 0;
    for (const item of find(rest)) {
      if (item.end <= end) continue;
      if (item.start < end) item.start = end;
      parts.push(rest.slice(end, item.start), '~'.repeat(item.end - item.start));
      end = item.end;
      found.push(item);
    }
    rest = parts.join('') + rest.slice(end);
  }
  for (const pattern of ORDINARY) rest = rest.replace(pattern, (match) => '~'.repeat(match.length));
  for (const { 0: number, index: start } of rest.matchAll(NUMBER)) {
    const end = start + number.length;
    const kind = kindOfNumber(number, rest.slice(Math.max(0, start - 40), start), rest.slice(end, end + 12));
    if (kind) found.push({ kind, start, end });
  }
  return found.sort((a, b) => a.start - b.start);
}
