// A tagger's ruler, from the user's rows and what their file lists beside them.
import { clamp, groupBy, sum } from '../../base/collections.js';
import { distinct } from '../../base/hash.js';
import type { Example, Mention, Range, Span, Tagged } from '../../data/example.js';
import { tokensOf, wordsOf } from '../../data/tokens.js';
import { matchesOf, type Pattern } from '../../inference/patterns.js';
import { cutOf, hashOfWords, matchesIn, SEAMS, type Affix, type Ruler } from '../../inference/ruler.js';
import { typeAndRole, typesIn } from '../../inference/tags.js';
import type { TrainingData } from '../model.js';
import { compileRegex } from './regex.js';
import { idShapeOf, SHAPES } from './shapes.js';

/** A rule outweighs the network. Evidence settles what it is unsure of. */
const WEIGHT = { rule: 60, phrase: 10, evidence: 5 };
/** A pattern is a rule only if the rows mark this share of its matches. */
const LEAST_PRECISION = 0.8;
/** A type has a shape if this many of its values have it, and this share of them. It takes `mentions` to show that it has no other. */
const LEAST_SHAPED = { values: 2, share: 0.25, mentions: 4 };
/** Longer names in a list are not looked for. */
const LONGEST_NAME = 12;
/** It follows the log-odds that a label's next row brings no new type, and never outweighs a rule. */
const PENALTY = { scale: 4, most: 20 };

type Matcher = Ruler['matchers'][number];

const tokensRead = ({ text, tokens }: Example) => tokensOf({ text, tokens });
const plainType = ({ type }: Span) => typeAndRole(type).type;

/**
 * The share of its matches that are a mention of one of `types`, counting one more that is. A match within a longer
 * mention of the `others` does not count, as their own pattern will outweigh it.
 */
function precisionOf(
  matcher: Partial<Matcher>,
  types: string[],
  rows: readonly Tagged[],
  others: string[] = [],
): number {
  const marks = rows.flatMap((row) => {
    const tokens = tokensRead(row);
    return matchesIn(matcher, row.text, tokens).flatMap((run) => {
      const { start } = tokens[run.start];
      const { end } = tokens[run.end - 1];
      const around = row.spans.find((span) => span.start <= start && end <= span.end);
      if (!around) return false;
      if (around.end - around.start === end - start) return types.includes(plainType(around));
      return others.includes(plainType(around)) ? [] : false;
    });
  });
  return (1 + marks.filter(Boolean).length) / (1 + marks.length);
}

/** Types that share a pattern are raised alike, so the network chooses among them. */
function patternMatchers<Found extends { type: string; patterns: Pattern[] }>(found: Found[], rows: readonly Tagged[]) {
  return [...groupBy(found, ({ patterns }) => JSON.stringify(patterns)).values()].flatMap((alike) => {
    const types = alike.map(({ type }) => type);
    const others = found.map(({ type }) => type).filter((type) => !types.includes(type));
    const isPrecise = precisionOf(alike[0], types, rows, others) >= LEAST_PRECISION;
    return alike.map((each) => ({ ...each, isPrecise }));
  });
}

function regexMatchers(regexes: readonly Mention[], rows: readonly Tagged[]): Matcher[] {
  const compiled = regexes.map(({ type, text }) => ({ type, patterns: compileRegex(text) }));
  return patternMatchers(compiled, rows).map(({ isPrecise, ...matcher }) => ({
    ...matcher,
    weight: isPrecise ? WEIGHT.rule : WEIGHT.evidence,
  }));
}

function shapeMatchers(mentions: readonly Mention[], rows: readonly Tagged[]): Matcher[] {
  const shapes = Object.values(SHAPES).map((shape) => ({ ...shape, patterns: compileRegex(shape.regex) }));
  const shapeOf = (value: string) =>
    shapes.find(({ patterns }) => matchesOf(patterns, value, [{ start: 0, end: value.length }]).length > 0);
  const found = [...groupBy(mentions, ({ type }) => type)].flatMap(([type, own]) => {
    const values = [...new Set(own.map(({ text }) => text))];
    const least = Math.max(LEAST_SHAPED.values, LEAST_SHAPED.share * values.length);
    const common = [...groupBy(values, shapeOf)].flatMap(([shape, { length }]) =>
      shape && length >= least ? shape : [],
    );
    // A bare run of digits may be a phone number, but its length says more.
    const isKnown = common.some(({ isDistinctive }) => isDistinctive) && values.some((value) => /\D/.test(value));
    const id = isKnown ? undefined : idShapeOf(values);
    const all = id ? [{ ...id, patterns: compileRegex(id.regex, { ignoreCase: false }) }] : common;
    return all.map(({ patterns, isDistinctive }) => ({
      type,
      patterns,
      weight: isDistinctive ? WEIGHT.rule : WEIGHT.evidence,
    }));
  });
  return patternMatchers(found, rows).flatMap(({ isPrecise, ...matcher }) => (isPrecise ? matcher : []));
}

/** A name of several words is seldom there by chance. */
function nameMatchers(listed: readonly Mention[], rows: readonly Tagged[]): Matcher[] {
  const names = listed
    .map(({ type, text }) => ({ type, words: wordsOf(text) }))
    .filter(({ words }) => words.length <= LONGEST_NAME);
  return Array.from(groupBy(names, ({ type, words }) => `${words.length > 1} ${type}`).values(), (alike) => {
    const [{ type }] = alike;
    const longest = alike.reduce((most, { words }) => Math.max(most, words.length), 1);
    const matcher = { type, longest, names: [...new Set(alike.map(({ words }) => hashOfWords(words)))].sort() };
    return { ...matcher, weight: (longest > 1 ? WEIGHT.phrase : WEIGHT.evidence) * precisionOf(matcher, [type], rows) };
  });
}

function shapedTypes(matchers: readonly Matcher[], rows: readonly Tagged[]): Ruler['shaped'] {
  return [...groupBy(matchers, ({ type }) => type)].flatMap(([type, own]): Ruler['shaped'] => {
    const areMatched = rows.flatMap((row) => {
      const tokens = tokensRead(row);
      const found = own.flatMap((matcher) => matchesIn(matcher, row.text, tokens));
      const isFound = (span: Span) =>
        found.some(({ start, end }) => tokens[start].start === span.start && tokens[end - 1].end === span.end);
      return row.spans.filter((span) => plainType(span) === type).map(isFound);
    });
    const isShaped = areMatched.length >= LEAST_SHAPED.mentions && areMatched.every(Boolean);
    return isShaped ? [[type, Math.min(WEIGHT.phrase, ...own.map(({ weight }) => weight))]] : [];
  });
}

/** By Good and Turing, a label's next row brings a new type about as often as its rows have a type just once. */
function usualTypes(rows: readonly Tagged[]): Ruler['usual'] {
  const byLabel = groupBy(
    rows.filter(({ label }) => label !== undefined),
    ({ label }) => label!,
  );
  return Array.from(byLabel, ([label, own]) => {
    const uses = groupBy(
      own.flatMap(({ spans }) => spans.map(plainType)),
      String,
    );
    const once = sum(Array.from(uses.values(), ({ length }) => Number(length === 1)));
    return {
      label,
      types: [...uses.keys()].sort(),
      penalty: clamp(PENALTY.scale * Math.log(own.length / (once + 0.5)), 0, PENALTY.most),
    };
  });
}

/** Each mention's first and last word. */
const edgesIn = (row: Tagged) => {
  const tokens = tokensRead(row);
  return row.spans.flatMap((span) =>
    (['start', 'end'] as const).flatMap((side) => {
      const letter = side === 'start' ? span.start : span.end - 1;
      const token = tokens.find(({ start, end }) => start <= letter && letter < end);
      return token ? { row, span, side, token, word: row.text.slice(token.start, token.end) } : [];
    }),
  );
};

/** A word is tagged as its first mention, so a later one in it is what an affix leaves. */
function affixAt({ row, span, side, token, word }: ReturnType<typeof edgesIn>[number]): Affix[] {
  const left: Range = side === 'end' ? { start: span.end, end: token.end } : { start: token.start, end: span.start };
  const isFirst = row.spans.find(({ end }) => end > token.start) === span;
  if (left.start === left.end || !isFirst) return [];
  const rest = row.spans.find(({ start }) => start === left.start)?.type;
  const affix: Affix = { type: span.type, side, rest };
  const seams = Object.keys(SEAMS) as Affix['seam'][];
  const seam = seams.find((each) => cutOf({ ...affix, seam: each }, word) === span[side] - token.start);
  if (seam) return [{ ...affix, seam }];
  const text = row.text.slice(left.start, left.end);
  return [{ ...affix, hash: hashOfWords([text]), length: [...text].length }];
}

/** An affix counts if the rows cut it off at least as often as they keep it. The longest is tried first. */
function affixesIn(rows: readonly Tagged[]): Pick<Ruler, 'affixes' | 'uncut'> {
  const edges = rows.flatMap(edgesIn);
  const whole = edges.filter(({ span, side, token }) => span[side] === token[side]);
  const keeping = (affix: Affix) =>
    whole.filter(({ span, side, word }) => span.type === affix.type && side === affix.side && cutOf(affix, word));
  const affixes = [...groupBy(edges.flatMap(affixAt), (affix) => JSON.stringify(affix)).values()]
    .filter((alike) => alike.length >= keeping(alike[0]).length)
    .sort((a, b) => (b[0].length ?? 0) - (a[0].length ?? 0) || b.length - a.length)
    .map(([affix]) => affix);
  return { affixes, uncut: distinct(affixes.flatMap(keeping).map(({ word }) => hashOfWords([word]))).sort() };
}

export function fitRuler({
  rows: all,
  regexes = [],
  names = [],
}: Pick<TrainingData, 'rows' | 'regexes' | 'names'>): Ruler {
  const rows = all.filter((row): row is Tagged => row.spans !== undefined);
  const types = typesIn(rows).map((name) => typeAndRole(name).type);
  const isLearnt = ({ type }: Mention) => types.includes(type);
  // A regex says better than the examples what shape its type has.
  const unshaped = rows
    .flatMap(({ text, spans }) =>
      spans.map((span) => ({ type: plainType(span), text: text.slice(span.start, span.end) })),
    )
    .filter(({ type }) => !regexes.some((regex) => regex.type === type));
  const patterns = [...regexMatchers(regexes.filter(isLearnt), rows), ...shapeMatchers(unshaped, rows)];
  return {
    matchers: [...patterns, ...nameMatchers(names.filter(isLearnt), rows)],
    shaped: shapedTypes(patterns, rows),
    usual: usualTypes(rows),
    ...affixesIn(rows),
  };
}
