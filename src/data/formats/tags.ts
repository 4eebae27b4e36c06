import type { Range, Span } from '../example.js';
import { quoted } from '../printable.js';
import { errorAt, type ProblemList } from '../problems.js';
import { bioTags, tokensOf } from '../tokens.js';
import type { Content } from './format.js';

export type Scheme = 'IOB1' | 'BIO' | 'IOBES' | 'BILOU' | 'BMES';

/** The prefixes of a mention's inner, last and only token. */
const PREFIXES: Record<Scheme, string> = { IOB1: 'IIB', BIO: 'IIB', IOBES: 'IES', BILOU: 'ILU', BMES: 'MES' };

export const isTag = (tag: string): boolean => /^(O|[BIESLUM]([-_].+)?)$/.test(tag);

/** Tokens joined into a text, by default with a space after each. */
export function joinTokens(
  words: readonly string[],
  spaceAfter?: readonly boolean[],
): { text: string; tokens: Range[] } {
  let text = '';
  const tokens = words.map((word, i) => {
    if (i > 0 && (spaceAfter?.[i - 1] ?? true)) text += ' ';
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

  /** `untyped` is the type of mentions whose tags are a bare `B` and `I`. */
  constructor(private readonly untyped = 'ENTITY') {}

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
    tags.forEach((tag, i) => {
      if (!isTag(tag)) {
        const advice = 'use O, or a prefix and a type as in B-PER (IOB1, BIO, IOBES or BILOU)';
        throw errorAt(path, lineOf(i), `${quoted(tag)} is a tag of no known scheme; ${advice}`);
      }
      if (tag === 'O') {
        open = undefined;
        return;
      }
      const prefix = tag[0];
      const type = tag.slice(2) || this.untyped;
      if (tag.length > 1) [this.typed, this.joiner] = [true, tag[1]];
      this.prefixes.add(prefix);
      this.types.add(type);
      if (open?.type === type && 'IMEL'.includes(prefix)) open.end = tokens[i].end;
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
    return bioTags(tokens, spans).map((tag, i, tags) => {
      if (tag === 'O') return tag;
      const type = tag.slice(2);
      const ends = tags[i + 1] !== `I-${type}`;
      let prefix = tag[0] === 'B' ? (ends ? only : 'B') : ends ? last : inner;
      if (scheme === 'IOB1' && tags[i - 1]?.slice(2) !== type) prefix = 'I';
      return bare && type === this.untyped ? prefix : prefix + this.joiner + type;
    });
  }

  /** Says what the scheme is, and warns of tags that break it. */
  describe(problems: ProblemList): string {
    const scheme = this.scheme;
    for (const line of scheme === 'IOB1' ? [] : this.strayLines) {
      problems.add('warning', 'stray-tag', { line }, () => 'this tag continues no mention, so it starts one');
    }
    return `Tags are in ${scheme}.`;
  }
}
