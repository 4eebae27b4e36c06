// The answer that is being made for one text. It knows nothing of the page.
import type { Annotations, Mention, Question, Range, Turn } from './label-turn.js';

/** One for each number key. */
const MOST_CHOICES = 9;

export const overlap = (a: Range, b: Range) => a.start < b.end && b.start < a.end;
const labelsIn = ({ label, labels }: Annotations = {}) => labels ?? (label === undefined ? [] : [label]);

/** So that `card arr` finds `card_arrival`. */
const folded = (name: string) =>
  name
    .toLowerCase()
    .replace(/[\s_-]+/g, ' ')
    .trim();

export interface Choice {
  name: string;
  isNew?: boolean;
}

export class Draft {
  labels: string[];
  spans: Mention[];
  /** The words or the mention that a type would go to. */
  selected?: Range;
  private readonly offered: string[];

  /** `recent` are the labels that were typed lately, which the model may not know yet. */
  constructor(
    readonly turn: Turn,
    readonly question: Question,
    recent: readonly string[],
  ) {
    const { guess, inFile } = question;
    this.labels = labelsIn(guess);
    this.spans = guess.spans ?? [];
    const likely = [...this.labels, ...labelsIn(inFile), ...(guess.choices ?? []), ...recent];
    const all = turn.labels.length <= MOST_CHOICES ? turn.labels : [];
    this.offered = [...new Set([...likely, ...all])];
  }

  get annotations(): Annotations {
    const labels = { one: { label: this.labels[0] }, many: { labels: this.labels }, none: {} };
    return { ...labels[this.turn.labelsPerRow], ...(this.turn.hasSpans && { spans: this.spans }) };
  }

  /** Whether a choice is now a type for the selection, and not a label for the text. */
  get choosesType(): boolean {
    return this.selected !== undefined || this.turn.labelsPerRow === 'none';
  }

  /** The likeliest, or those that match what is typed. With `wantsNew`, the typed name comes before its matches. */
  choices(typed: string, wantsNew: boolean): Choice[] {
    const all = this.choosesType ? this.turn.types : this.turn.labels;
    const query = folded(typed);
    if (!query) return (this.choosesType ? all.slice(0, MOST_CHOICES) : this.offered).map((name) => ({ name }));
    const words = query.split(' ');
    const rank = (name: string) => Number(folded(name) !== query) + Number(!folded(name).startsWith(query));
    const matches = all
      .filter((name) => words.every((word) => folded(name).includes(word)))
      .sort((a, b) => rank(a) - rank(b))
      .slice(0, MOST_CHOICES - 1)
      .map((name) => ({ name }));
    if (matches.some(({ name }) => folded(name) === query)) return matches;
    const fresh = { name: typed.trim(), isNew: true };
    return wantsNew ? [fresh, ...matches] : [...matches, fresh];
  }

  isChosen(name: string): boolean {
    const { selected } = this;
    if (!this.choosesType) return this.labels.includes(name);
    return this.spans.some((span) => span.type === name && span.start === selected?.start && span.end === selected.end);
  }

  /** Says whether that completes the answer. */
  choose(name: string): boolean {
    if (this.choosesType) {
      this.mark(name);
      return false;
    }
    const isOne = this.turn.labelsPerRow === 'one';
    const others = isOne ? [] : this.labels.filter((label) => label !== name);
    this.labels = !isOne && this.labels.includes(name) ? others : [...others, name];
    if (!this.offered.includes(name)) this.offered.push(name);
    return isOne && !this.turn.hasSpans;
  }

  /** Takes out the selected mentions. */
  remove(): void {
    const { selected } = this;
    if (selected) this.spans = this.spans.filter((span) => !overlap(span, selected));
    this.selected = undefined;
  }

  /** A word inside a mention stands for the whole of it. With `extend`, the selection grows to reach it. */
  select(word: Range, extend = false): void {
    const { selected } = this;
    const { start, end } = extend ? word : (this.spans.find((span) => overlap(span, word)) ?? word);
    const from = extend && selected ? selected : { start, end };
    this.selected = { start: Math.min(start, from.start), end: Math.max(end, from.end) };
  }

  /** To the next word or mention on one side. */
  move(step: 1 | -1, extend: boolean): void {
    const { selected } = this;
    const { tokens } = this.question;
    const word =
      step > 0
        ? tokens.find(({ start }) => start >= (selected?.end ?? 0))
        : tokens.findLast(({ end }) => end <= (selected?.start ?? Infinity));
    if (word) this.select(word, extend);
  }

  private mark(type: string): void {
    const { selected } = this;
    if (!selected) return;
    this.remove();
    this.spans = [...this.spans, { ...selected, type }].sort((a, b) => a.start - b.start);
    if (!this.turn.types.includes(type)) this.turn.types.push(type);
  }
}
