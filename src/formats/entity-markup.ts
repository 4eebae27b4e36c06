import { groupBy } from '../base/collections.js';
import type { Range, Span } from '../data/example.js';
import { labelsOf, type Row } from '../data/row.js';
import { tokensOf } from '../data/tokens.js';
import { detailsOf } from './codecs/offsets.js';

/** One place where a value stands in the user's rows, annotated or not. */
interface Use {
  label: string;
  /** The word before it, which tells "from Bonn" from "to Bonn". */
  before: string;
  written: string;
  mention?: Span;
}

interface Word extends Range {
  key: string;
}

const MAX_VALUE_WORDS = 12;

function wordsIn(text: string): Word[] {
  return tokensOf({ text }).flatMap(({ start, end }) => {
    // "Anna's" holds the value "Anna".
    const cut = /.['’]s$/i.test(text.slice(start, end)) ? [start, end - 2, end] : [start, end];
    return cut.slice(1).map((to, i) => ({ start: cut[i], end: to, key: text.slice(cut[i], to).toLowerCase() }));
  });
}

const keyOf = (words: readonly Word[]): string => words.map(({ key }) => key).join(' ');
const roleOf = ({ mention }: Use): string => JSON.stringify([mention?.role, mention?.group]);

function commonest(uses: readonly Use[]): Use {
  const groups = groupBy(uses, ({ mention }) => JSON.stringify([mention?.type, mention?.value]));
  return [...groups.values()].reduce((best, group) => (group.length > best.length ? group : best))[0];
}

/** Marks entities in a new text as the user marks them in rows of the same intent. */
export class EntityMarkup {
  private readonly uses = new Map<string, Use[]>();
  /** The annotated uses of each intent and type. */
  private readonly ofType = new Map<string, Use[]>();
  private longest = 0;

  constructor(rows: readonly Row[]) {
    const add = (map: Map<string, Use[]>, key: string, use: Use): unknown =>
      map.get(key)?.push(use) ?? map.set(key, [use]);
    const parsed = rows.map((row) => ({ ...row, label: labelsOf(row)[0], words: wordsIn(row.text) }));
    for (const { text, spans = [], label, words } of parsed) {
      for (const mention of spans) {
        const written = text.slice(mention.start, mention.end);
        const use = { label, written, mention, before: words.findLast(({ end }) => end <= mention.start)?.key ?? '' };
        const value = wordsIn(written);
        this.longest = Math.min(MAX_VALUE_WORDS, Math.max(this.longest, value.length));
        add(this.uses, keyOf(value), use);
        add(this.ofType, `${label}\n${mention.type}`, use);
      }
    }
    for (const { text, spans = [], label, words } of parsed) {
      words.forEach((_, i) => {
        for (const { uses, start, end } of this.valuesAt(words, i)) {
          if (spans.some((span) => span.start < end && start < span.end)) continue;
          uses.push({ label, written: text.slice(start, end), before: words[i - 1]?.key ?? '' });
        }
      });
    }
  }

  /** The mentions in a new text, or undefined if the user's rows do not settle the role of one. */
  mark(text: string, label: string): Span[] | undefined {
    const words = wordsIn(text);
    const mentions: Span[] = [];
    for (let i = 0; i < words.length; i++) {
      const before = words[i - 1]?.key ?? '';
      for (const { uses, start, end, length } of this.valuesAt(words, i)) {
        const model = this.modelFor(uses, { label, before, written: text.slice(start, end) });
        if (!model) continue;
        const mention = this.withRole({ ...model, start, end }, label, before);
        if (!mention) return undefined;
        mentions.push(mention);
        i += length - 1;
        break;
      }
    }
    return mentions;
  }

  /** A given span with its role, or else the one that the user's rows suggest. Undefined if they settle none. */
  detail(text: string, label: string, span: Span): Span | undefined {
    if (span.role !== undefined) return span;
    return this.withRole(span, label, wordsIn(text.slice(0, span.start)).at(-1)?.key ?? '');
  }

  /** The known values that start at a word, longest first. */
  private *valuesAt(words: readonly Word[], i: number): Generator<Range & { uses: Use[]; length: number }> {
    for (let length = Math.min(this.longest, words.length - i); length > 0; length--) {
      const uses = this.uses.get(keyOf(words.slice(i, i + length)));
      if (uses) yield { uses, length, start: words[i].start, end: words[i + length - 1].end };
    }
  }

  private modelFor(uses: readonly Use[], { label, before, written }: Use): Span | undefined {
    const own = uses.filter((use) => use.label === label);
    if (own.length > 0) {
      const alike = own.filter((use) => use.before === before);
      const evidence = alike.length > 0 ? alike : own;
      const marked = evidence.filter(({ mention }) => mention);
      return marked.length * 2 >= evidence.length ? commonest(marked).mention : undefined;
    }
    // A value from another intent counts if it is a name that is never left bare, of a type that this intent uses.
    const isName = before !== '' && /\p{Lu}/u.test(written) && uses.some((use) => use.written === written);
    const model = isName && uses.every(({ mention }) => mention) ? commonest(uses).mention : undefined;
    return model && this.ofType.has(`${label}\n${model.type}`) ? model : undefined;
  }

  private withRole(mention: Span, label: string, before: string): Span | undefined {
    const all = this.ofType.get(`${label}\n${mention.type}`) ?? [];
    const settled = [all, all.filter((use) => use.before === before)].find(
      (uses) => new Set(uses.map(roleOf)).size === 1,
    );
    if (all.length > 0 && !settled) return undefined;
    const { start, end, type, value } = mention;
    return { start, end, type, ...detailsOf({ ...settled?.[0].mention, value }) };
  }
}
