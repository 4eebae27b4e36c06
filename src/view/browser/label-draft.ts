// The answer that is being made for one text. It knows nothing of the page.
import type { Annotations, Mention, Question, Range, Turn } from './label-turn.js';

/** One for each number key. */
const MOST_CHOICES = 9;

const NUMBERED = /^\d+(?![\d\p{L}])/u;

const isSame = (a: Range, b?: Range) => a.start === b?.start && a.end === b.end;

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
  /** The end of the selection that Shift moves. */
  private edge: keyof Range = 'end';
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
    // If all labels fit, each keeps its key from text to text.
    const all = turn.labels.length <= MOST_CHOICES ? turn.labels : [];
    this.offered = [...new Set([...all, ...likely])];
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

  /** The digit that takes a choice. Where names start with numbers, a digit takes only the one name that starts with it. */
  keyOf({ name }: Choice, position: number): string | undefined {
    const all = this.choosesType ? this.turn.types : this.turn.labels;
    if (!all.some((each) => NUMBERED.test(each))) return position < MOST_CHOICES ? String(position + 1) : undefined;
    return /^\d/.test(name) && all.filter((each) => each[0] === name[0]).length === 1 ? name[0] : undefined;
  }

  isChosen(name: string): boolean {
    const { selected } = this;
    if (!this.choosesType) return this.labels.includes(name);
    return this.spans.some((span) => span.type === name && isSame(span, selected));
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

  /** A word inside a mention stands for the whole of it, unless that is selected already. */
  select(word: Range): void {
    const mention = this.spans.find((span) => overlap(span, word));
    const { start, end } = mention && !isSame(mention, this.selected) ? mention : word;
    this.selected = { start, end };
    this.edge = 'end';
  }

  /** Makes the selection reach from its fixed end to a word. A selected mention grows or shrinks with it. */
  extendTo(word: Range): void {
    const { selected } = this;
    if (!selected) return this.select(word);
    const mention = this.spans.find((span) => isSame(span, selected));
    if (word.start < selected.start) this.edge = 'start';
    if (word.end > selected.end) this.edge = 'end';
    const resized = { ...selected, [this.edge]: word[this.edge] };
    if (mention) {
      this.spans = this.spans.filter((span) => span !== mention);
      this.selected = resized;
      this.mark(mention.type);
    }
    this.selected = resized;
  }

  /** To the next word or mention on one side. With `extend`, one end of the selection moves by a word. */
  move(step: 1 | -1, extend: boolean): void {
    const { selected } = this;
    const { tokens } = this.question;
    const inside = tokens.filter((token) => selected && overlap(token, selected));
    const isInwards = this.edge === (step > 0 ? 'start' : 'end');
    if (extend && isInwards && inside.length > 1) return this.extendTo(inside.at(step > 0 ? 1 : -2)!);
    const word =
      step > 0
        ? tokens.find(({ start }) => start >= (selected?.end ?? 0))
        : tokens.findLast(({ end }) => end <= (selected?.start ?? Infinity));
    if (!word) return;
    if (extend) return this.extendTo(word);
    this.select(word);
    this.edge = step > 0 ? 'end' : 'start';
  }

  private mark(type: string): void {
    const { selected } = this;
    if (!selected) return;
    this.remove();
    this.spans = [...this.spans, { ...selected, type }].sort((a, b) => a.start - b.start);
    if (!this.turn.types.includes(type)) this.turn.types.push(type);
  }
}
