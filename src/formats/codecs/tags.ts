import { errorAt, quoted } from '../../base/messages.js';
import type { Range, Span } from '../../data/example.js';
import type { ProblemList } from '../../data/problems.js';
import type { Content } from '../../data/row.js';
import { bioTags, tokensOf } from '../../data/tokens.js';
import { refuseOverlap } from './format.js';

export type Scheme = 'IOB1' | 'BIO' | 'IOBES' | 'BILOU' | 'BMES';

/** The prefixes of a mention's inner, last and only token. */
const PREFIXES: Record<Scheme, string> = { IOB1: 'IIB', BIO: 'IIB', IOBES: 'IES', BILOU: 'ILU', BMES: 'MES' };

export const isTag = (tag: string): boolean => /^(O|[BIESLUM]([-_].+)?)$/.test(tag);

/** As `nameKey` spells them, the surest first. */
export const TOKEN_NAMES = ['token', 'tokens', 'word', 'words', 'text', 'form'];
/** Of a column whose tags are about syntax. */
export const SYNTAX_NAME = /^(u?pos|xpos|chunk|dep|lemma)/;

/** The tag that each number stands for. */
export type TagNames = ReadonlyMap<string, string>;

const isNumber = (tag: string): boolean => /^-?\d+$/.test(tag);

/** How these values are tags, if they are. `plain` tags are a bare type, such as `PER`, among many an `O`. */
export function tagStyle(tags: readonly string[]): 'prefixed' | 'plain' | 'numbers' | undefined {
  if (tags.length === 0) return undefined;
  if (tags.every(isNumber)) return 'numbers';
  const others = tags.filter((tag) => tag !== 'O');
  const isPlain = others.some((tag) => !isTag(tag)) && !others.some((tag) => /^[A-Z]-./.test(tag));
  if (isPlain) return others.length <= tags.length * 0.75 ? 'plain' : undefined;
  return tags.filter(isTag).length > tags.length / 2 ? 'prefixed' : undefined;
}

/** Of a script that is written without spaces, or a mark of full width. */
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Tibt}\u3001-\u303f\u30fb\u30fc\uff01-\uff65]/u;

/**
 * Whether a space follows each token. In a sentence that is mostly in an unspaced script, one stands only between two
 * words of another, and letters or digits that are a token each are one word.
 */
function spacing(words: readonly string[]): boolean[] {
  const unspaced = words.map((word) => UNSPACED.test(word));
  if (!unspaced.includes(true)) return [];
  const isWord = (i: number) => !unspaced[i] && /[\p{L}\p{N}]/u.test(words[i] ?? '');
  const isLong = (i: number) => isWord(i) && words[i].length > 1;
  const isMostly = unspaced.filter(Boolean).length > words.filter((_, i) => isLong(i)).length;
  return words.map((_, i) =>
    isMostly ? isWord(i) && isWord(i + 1) && (isLong(i) || isLong(i + 1)) : !(unspaced[i] && unspaced[i + 1]),
  );
}

/** Tokens joined into a text, by default with spaces where their script has them. */
export function joinTokens(
  words: readonly string[],
  spaceAfter: readonly boolean[] = spacing(words),
): { text: string; tokens: Range[] } {
  let text = '';
  const tokens = words.map((word, i) => {
    if (i > 0 && (spaceAfter[i - 1] ?? true)) text += ' ';
    text += word;
    return { start: text.length - word.length, end: text.length };
  });
  return { text, tokens };
}

/** The tokens of a row as strings, with their places. */
export function wordsOf(row: Content): { words: string[]; tokens: Range[] } {
  const tokens = tokensOf(row);
  return { tokens, words: tokens.map(({ start, end }) => row.text.slice(start, end)) };
}

/** Reads one column of tags in any scheme, learns which scheme the file uses, and writes more in it. */
export class TagColumn {
  private readonly prefixes = new Set<string>();
  private readonly types = new Set<string>();
  private joiner = '-';
  private typed = false;
  private opensWithB = 0;
  /** The lines of mentions that start with an inner tag. */
  private readonly strayLines: number[] = [];

  private readonly untyped: string;
  private readonly plain: boolean;
  /** Only if the file's tags are numbers. */
  private readonly names?: TagNames;
  readonly numbered: boolean;

  /** `untyped` is the type of mentions whose tags are a bare `B` and `I`. `tags` are some or all of the column's. */
  constructor({
    untyped = 'ENTITY',
    tags = [],
    names,
  }: { untyped?: string; tags?: readonly string[]; names?: TagNames } = {}) {
    this.untyped = untyped;
    this.numbered = tagStyle(tags) === 'numbers';
    this.names = this.numbered ? names : undefined;
    this.plain = this.names
      ? ![...this.names.values()].some((tag) => tag !== 'O' && isTag(tag))
      : tagStyle(tags) === 'plain';
  }

  /** A tag as the file writes it, with its prefix. */
  private spelt(written: string, path: string, line: number): string {
    const tag = this.numbered ? this.names?.get(written) : written;
    if (tag === undefined) {
      const fault = this.names
        ? `--label-names has no name for the tag ${quoted(written)}`
        : 'the tags are numbers, whose names the file lacks';
      throw errorAt(
        path,
        line,
        `${fault}; list the names from 0 on, such as O and B-PER, one a line in a file for --label-names`,
      );
    }
    if (this.plain && tag && tag !== 'O') return `I-${tag}`;
    if (isTag(tag)) return tag;
    const advice = 'use O, or a prefix and a type as in B-PER (IOB1, BIO, IOBES or BILOU)';
    throw errorAt(path, line, `${quoted(tag)} is a tag of no known scheme; ${advice}`);
  }

  refuse(row: Content): string | undefined {
    const reason = refuseOverlap(row);
    if (reason || !(this.plain || this.names)) return reason;
    const tokens = tokensOf(row);
    const tags = bioTags(tokens, row.spans ?? []);
    if (this.plain && tags.some((tag, i) => tag[0] === 'B' && tags[i - 1]?.slice(2) === tag.slice(2)))
      return 'tags without B- cannot set two mentions apart';
    return this.write(tokens, row.spans ?? []).includes('') ? 'a label or tag has no number in the file' : undefined;
  }

  get scheme(): Scheme {
    const has = (prefixes: string): boolean => [...prefixes].some((prefix) => this.prefixes.has(prefix));
    if (has('LU')) return 'BILOU';
    if (has('M')) return 'BMES';
    if (has('ES')) return 'IOBES';
    return this.strayLines.length > this.opensWithB ? 'IOB1' : 'BIO';
  }

  has(type: string): boolean {
    return this.types.has(type) || type === this.untyped;
  }

  read(tokens: readonly Range[], tags: readonly string[], path: string, lineOf: (token: number) => number): Span[] {
    const spans: Span[] = [];
    let open: Span | undefined;
    tags.forEach((written, i) => {
      const tag = this.spelt(written, path, lineOf(i));
      if (tag === 'O') {
        open = undefined;
        return;
      }
      const prefix = tag[0];
      const type = tag.slice(2) || this.untyped;
      this.typed ||= tag.length > 1;
      this.joiner = tag[1] ?? this.joiner;
      this.prefixes.add(prefix);
      this.types.add(type);
      if (open?.type.toLowerCase() === type.toLowerCase() && 'IMEL'.includes(prefix)) open.end = tokens[i].end;
      else {
        if ('IMEL'.includes(prefix)) this.strayLines.push(lineOf(i));
        else if (open?.type !== type) this.opensWithB++;
        spans.push((open = { ...tokens[i], type }));
      }
      if ('ELSU'.includes(prefix)) open = undefined;
    });
    return spans;
  }

  write(tokens: readonly Range[], spans: readonly Span[]): string[] {
    const scheme = this.scheme;
    const [inner, last, only] = PREFIXES[scheme];
    const bare = this.types.size > 0 && !this.typed;
    const spelt = bioTags(tokens, spans).map((tag, i, tags) => {
      if (tag === 'O') return tag;
      const type = tag.slice(2);
      if (this.plain) return type;
      const ends = tags[i + 1] !== `I-${type}`;
      let prefix = tag[0] === 'B' ? (ends ? only : 'B') : ends ? last : inner;
      if (scheme === 'IOB1' && tags[i - 1]?.slice(2) !== type) prefix = 'I';
      return bare && type === this.untyped ? prefix : prefix + this.joiner + type;
    });
    const numbers = this.names && new Map(Array.from(this.names, ([number, tag]) => [tag, number]));
    return numbers ? spelt.map((tag) => numbers.get(tag) ?? '') : spelt;
  }

  /** Says what the scheme is, and warns of tags that break it. */
  describe(problems: ProblemList): string {
    if (this.plain) return 'Tags have no B- or I-, so neighbours of one type are one mention.';
    const scheme = this.scheme;
    for (const line of scheme === 'IOB1' ? [] : this.strayLines) {
      problems.add('warning', 'stray-tag', { line }, () => 'this tag continues no mention, so it starts one');
    }
    return `Tags are in ${scheme}.`;
  }
}
