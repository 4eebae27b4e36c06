import type { Example, PersonalData } from '../data/example.js';
import { findPersonalData } from './personal-patterns.js';

/** A run of letters or of digits. A value is the same whatever marks stand between its parts. */
const PART = /[\p{L}\p{M}]+|\p{N}+/gu;
const MOST_PARTS = 24;
const WIDEST_GAP = 3;
/** A shorter value must also break into the same parts, or the PIN 1230 would be found in "12:30". */
const LONG = 6;
/** The end of a number identifies someone if it is this long: a phone number without its prefix, say. */
const TELLING_END = 7;
const START = 3;

const partsOf = (text: string) =>
  Array.from(text.matchAll(PART), ({ 0: part, index }) => ({
    start: index,
    end: index + part.length,
    key: part.normalize('NFKC').toLowerCase(),
  }));

function keyOf(parts: string[]): string {
  const joined = parts.join('');
  return joined.length >= LONG ? joined : parts.join(' ');
}

function spellingsOf(value: string, kind: PersonalData['kind']): string[] {
  const parts = partsOf(value).map(({ key }) => key);
  if (kind === 'pin') return [keyOf(parts), parts.join('')];
  if (kind !== 'phone' && kind !== 'account' && kind !== 'card') return [keyOf(parts)];
  const ends = parts.map((_, i) => parts.slice(i).join('')).filter(({ length }) => length >= TELLING_END);
  const national = kind === 'phone' ? ends.flatMap((end) => [`0${end}`, end.replace(/^0+(?=\d{7})/, '')]) : [];
  return [keyOf(parts), ...ends, ...national];
}

/** Of items that overlap, the one that starts first, made to reach the end of the others. */
function merged(items: PersonalData[]): PersonalData[] {
  const kept: PersonalData[] = [];
  for (const item of items.toSorted((a, b) => a.start - b.start)) {
    const last = kept.at(-1);
    if (last && item.start < last.end) last.end = Math.max(last.end, item.end);
    else kept.push({ ...item });
  }
  return kept;
}

type Sourced = Pick<Example, 'text' | 'personal'>;

/** The personal values of some rows, which it finds again in any text, with or without their cue words. */
export class PersonalValues {
  private readonly kinds = new Map<string, PersonalData['kind']>();
  private readonly starts = new Set<string>();

  constructor(rows: Iterable<Sourced>) {
    for (const { text, personal = [] } of rows) {
      for (const { kind, start, end } of [...findPersonalData(text), ...personal]) {
        for (const key of spellingsOf(text.slice(start, end), kind)) {
          if (!this.kinds.has(key)) this.kinds.set(key, kind);
          for (let length = 1; length <= START; length++) this.starts.add(key.slice(0, length));
        }
      }
    }
  }

  /** Where these values occur, in order and without overlap. */
  occurrences(text: string): PersonalData[] {
    if (this.kinds.size === 0) return [];
    const parts = partsOf(text);
    const found: PersonalData[] = [];
    parts.forEach(({ start, key: opening }, first) => {
      if (!this.starts.has(opening.slice(0, START))) return;
      const keys: string[] = [];
      let end = start;
      for (const part of parts.slice(first, first + MOST_PARTS)) {
        if (part.start - end > WIDEST_GAP) break;
        end = part.end;
        keys.push(part.key);
        const kind = this.kinds.get(keyOf(keys));
        if (kind) found.push({ kind, start, end });
      }
    });
    return merged(found);
  }

  /** Those, and whatever else is personal in the text. */
  find(text: string): PersonalData[] {
    return merged([...findPersonalData(text), ...this.occurrences(text)]);
  }

  /** The row with a note of the values that only other texts give away, so that it can be treated without them. */
  marked<Marked extends Sourced>(row: Marked): Marked {
    const occurrences = this.occurrences(row.text);
    const own = occurrences.length > 0 ? findPersonalData(row.text) : [];
    const personal = occurrences.filter(
      (item) => !own.some(({ start, end }) => start <= item.start && item.end <= end),
    );
    return personal.length > 0 ? { ...row, personal } : row;
  }

  /** The text with a space, or another `blank`, for each personal value. */
  blanked(text: string, blank: (kind: PersonalData['kind']) => string = () => ' '): string {
    const items = this.find(text);
    const parts = items.map(({ start, kind }, i) => text.slice(items[i - 1]?.end, start) + blank(kind));
    return parts.join('') + text.slice(items.at(-1)?.end);
  }
}
