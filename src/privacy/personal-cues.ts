// Values that have no telling shape, and are known by the words before them.
import type { PersonalData } from '../data/example.js';

export const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);

const MONTH = String.raw`(?:${MONTHS.join('|')}|${MONTHS.map((name) => name.slice(0, 3)).join('|')}|sept)\b\.?`;
const DAY = String.raw`\d\d?(?:st|nd|rd|th|\.)?`;
const DATE = [
  String.raw`\d{1,4} ?[-./] ?\d\d? ?[-./] ?\d{1,4}`,
  String.raw`${DAY}(?: of |[ -]?)${MONTH}(?: ?,? ?-?\d{4})?`,
  String.raw`${MONTH} (?:the )?${DAY}(?: ?,? \d{4})?`,
  String.raw`\d\d? \d\d? \d{4}|\d{8}`,
].join('|');

const LINK_WORDS =
  'number|no|nr|code|is|was|s|to|be|as|of|on|the|my|now|still|from|changed|set|reset|should|ist|lautet|es|est';
/** What leads from a cue to its value: "PIN: 1234", "PIN number is 1234" or "PIN for my card is 1234". */
const LINK = String.raw`(?:(?: \p{L}{1,12}){1,4} (?:is|was))??(?:[ :=#.,'’(-]{1,4}(?:${LINK_WORDS})\b){0,4}[ :=#.,(-]{0,4}`;
const NO_AMOUNT = String.raw`(?![.,:/-]?\d| ?(?:%|\p{Sc}|(?:times|days|dollars|euros|pounds)\b))`;

/** Words that say how a password is, and not what it is. */
const STATE = new RegExp(
  '(?:ed|ing|ly|ble|less|ure|ive|ous|n.t)$|^(?:un|in)|^(?:' +
    'wrong|right|correct|valid|weak|strong|long|short|old|new|lost|gone|stolen|forgotten|broken|reset|set|bad|good|' +
    'fine|ok|okay|safe|secret|private|same|different|blank|empty|hidden|known|simple|easy|hard|difficult|complex|' +
    'not|no|now|still|too|also|again|here|there|what|that|this|it|for|due|out|off|down|up|please|help|anymore|' +
    'mandatory|necessary|temporary|optional|important|stuck|frozen|dead|void|false|null|none|something|today)$',
  'i',
);

function isPassword(value: string, cue: string, after: string): boolean {
  if (/["'“‘]$/.test(cue) && /^["'”’]/.test(after)) return true;
  if (/[.,]|[^ :=]$|\b(?:on|of|the|my) $/i.test(cue)) return false;
  if (/^\d{1,3}(?:st|nd|rd|th|x|fa)?$|^\d+[-.:/]\d+$/i.test(value)) return false;
  if (/[\d@#$%^&*_+]|\p{Ll}{2}\p{Lu}/u.test(value)) return /[\p{L}\p{N}]/u.test(value);
  const endsClause = /^ ?(?:$|[.,;!\n]|and\b|but\b)/.test(after);
  return endsClause && /^ ?(?:is|[:=]) ?$/i.test(cue) && /^\p{L}+$/u.test(value) && !STATE.test(value);
}

interface Cue {
  words: string;
  value: string;
  accepts?: (value: string, cue: string, after: string) => boolean;
}

const CUES = {
  password: {
    words: 'pass ?word|passphrase|passwd|pwd|passwort|kennwort|contraseña|mot de passe',
    value: String.raw`[^\s~"'“”‘’]{3,63}[^\s~"'“”‘’.,;:?)]`,
    accepts: isPassword,
  },
  pin: { words: 'pin|passcode|otp|geheimzahl', value: String.raw`(?:\d{4,8}|\d(?:[ -]\d){3,7})${NO_AMOUNT}` },
  cvv: { words: 'cvv2?|cvc2?|security code|card verification (?:value|code)', value: String.raw`\d{3,6}${NO_AMOUNT}` },
  passport: {
    words: 'passport|reisepass|passnummer|pasaporte|passeport',
    value: String.raw`(?:(?!in|on|at|by)[a-z]{1,2} (?=\d{6}))?(?=(?:[a-z]{0,4}\d){3})[a-z\d]{6,12}\b`,
  },
  'birth-date': {
    words: String.raw`born|birth ?date|date of birth|birthday|d\.?o\.?b|geboren(?: am)?|geburtsdatum|fecha de nacimiento|date de naissance`,
    value: String.raw`(?:${DATE})(?<!\.)(?![\p{L}\d])`,
  },
} satisfies Record<string, Cue>;

const cues = Object.entries(CUES) as [keyof typeof CUES, Cue][];
const ANY_CUE = new RegExp(cues.map(([, { words }]) => words).join('|'), 'i');
const PATTERNS = cues.map(([kind, { words, value, accepts }]) => ({
  kind,
  accepts,
  cue: new RegExp(String.raw`(?<!\p{L})(?:${words})(?!\p{L})`, 'giu'),
  // The second way reads past a short phrase, where the first found a word of that phrase.
  ways: [LINK, LINK.replace('??', '')].map(
    (link) => new RegExp(String.raw`^(${link}["'“‘]?)(?<![\p{L}\d])(${value})`, 'iu'),
  ),
}));

/** Passwords, PINs, security codes, passport numbers and dates of birth. They may overlap. */
export function findCued(text: string): PersonalData[] {
  if (!ANY_CUE.test(text)) return [];
  const found: PersonalData[] = [];
  for (const { kind, cue, ways, accepts } of PATTERNS) {
    for (const { 0: words, index } of text.matchAll(cue)) {
      const from = index + words.length;
      const following = text.slice(from, from + 160);
      const match = ways
        .map((way) => way.exec(following))
        .find((each) => each && (accepts?.(each[2], each[1], following.slice(each[0].length)) ?? true));
      if (match) found.push({ kind, start: from + match[1].length, end: from + match[0].length });
    }
  }
  return found.sort((a, b) => a.start - b.start);
}
