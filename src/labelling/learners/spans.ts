// Mentions, by a light tagger.
import { argmax, groupBy, remembering, sum } from '../../base/collections.js';
import type { Range } from '../../data/example.js';
import { bioTags, wordsOf } from '../../data/tokens.js';
import { tokensRead, type Taught } from '../encoded.js';
import { chanceOfSlip, type Audit, type Fitted, type Learner } from './learner.js';
import { crossValidated } from './linear.js';
import { fitTagger, typeOf } from './tagger.js';

/** How often each fault is expected of a word. People leave out far more mentions than they invent. */
const SLIPS = { lacking: 0.05, type: 0.003, extra: 0.0001 };
/** Fewer words of a type than this cannot show that another is not of it. */
const LEAST_WORDS = 8;

/** A light tagger is often sure and wrong about a new word, so each word counts as unmarked this many more times. */
const DOUBT = 0.5;

/** Beside a label, a row may say nothing of mentions. */
const isTagged = ({ spans }: Taught) => spans !== undefined;
const wordsIn = (row: Taught) => wordsOf(row.text, tokensRead(row)).map((word) => word.toLowerCase());
const overlap = (a: Range, b: Range) => a.start < b.end && b.start < a.end;

/** For each word of a row, the shares of its types, in which the tagger counts as one more use of the word in `others`. */
function withUsage(others: readonly Taught[], tags: readonly string[]) {
  const uses = groupBy(
    others.flatMap((row) => {
      const own = bioTags(tokensRead(row), row.spans!);
      return wordsIn(row).map((word, at) => ({ word, type: typeOf(own[at]) }));
    }),
    ({ word }) => word,
  );
  const typesOf = remembering((word) => groupBy(uses.get(word) ?? [], ({ type }) => type));
  return (row: Taught, shares: Float32Array[]) =>
    wordsIn(row).map((word, at) => {
      const counts = new Map(Array.from(typesOf(word), ([type, { length }]) => [type, length]));
      tags.map(typeOf).forEach((type, k) => counts.set(type, (counts.get(type) ?? 0) + shares[at][k]));
      counts.set('', (counts.get('') ?? 0) + DOUBT);
      const total = sum([...counts.values()]);
      const [type] = [...counts]
        .filter(([name]) => name)
        .sort((a, b) => b[1] - a[1])
        .at(0) ?? [''];
      return { type, inside: 1 - (counts.get('') ?? 0) / total };
    });
}

/** The run of unmarked words that is likeliest to be a mention. One that touches a mention is a matter of bounds. */
function likeliestLacking(row: Taught, words: { type: string; inside: number }[]) {
  const tokens = tokensRead(row);
  const isMarked = (at: number) => tokens[at] && row.spans!.some((span) => overlap(span, tokens[at]));
  const shares = words.map(({ inside }, at) => ([at - 1, at, at + 1].some(isMarked) ? 0 : inside));
  const peak = argmax(shares);
  if (!(shares[peak] > 0)) return [];
  const goesOn = (at: number) => shares[at] > shares[peak] / 2 && words[at].type === words[peak].type;
  let first = peak;
  let last = peak;
  while (goesOn(first - 1)) first--;
  while (goesOn(last + 1)) last++;
  const span = { start: tokens[first].start, end: tokens[last].end, type: words[peak].type };
  return [{ score: chanceOfSlip(1 - shares[peak], SLIPS.lacking), spans: [...row.spans!, span] }];
}

/**
 * A row may lack a mention, give one the wrong type, or have one too many. Bounds are not judged, as a light tagger
 * gets those wrong far more often than a person does.
 */
async function auditHeld(others: Taught[], held: Taught[]): Promise<Audit[]> {
  if (!others.some(isTagged)) return held.map(({ spans }) => ({ predicted: { spans }, score: 0 }));
  const { tags, sizes, read, spansIn } = await fitTagger(others.filter(isTagged));
  const usageOf = withUsage(others.filter(isTagged), tags);
  const shareOf = (shares: Float32Array, type: string) => sum(shares.filter((_, k) => typeOf(tags[k]) === type));
  return read(held, (shares, i) => {
    const row = held[i];
    const tokens = tokensRead(row);
    const own = row.spans ?? [];
    const found = spansIn(row, shares);
    const sharesIn = (span: Range, type: string) =>
      tokens.flatMap((token, at) => (overlap(token, span) ? shareOf(shares[at], type) : []));

    const lacking = isTagged(row) ? likeliestLacking(row, usageOf(row, shares)) : [];
    const mistaken = own.flatMap((span, at) => {
      const types = found.filter((other) => overlap(span, other)).map(({ type }) => type);
      if (types.includes(span.type) || (sizes.get(span.type) ?? 0) < LEAST_WORDS) return [];
      const share = Math.max(0, ...sharesIn(span, span.type));
      if (types.length === 0) return { score: chanceOfSlip(share, SLIPS.extra), spans: own.toSpliced(at, 1) };
      const { start, end } = span;
      const score = chanceOfSlip(share, SLIPS.type / (sizes.size - 1));
      return { score, spans: own.with(at, { start, end, type: types[0] }) };
    });
    const worst = [...lacking, ...mistaken].sort((a, b) => b.score - a.score).at(0);
    const suggested = worst && { spans: worst.spans.sort((a, b) => a.start - b.start) };
    return { predicted: { spans: found }, score: worst?.score ?? 0, suggested };
  });
}

const UNTAUGHT: Fitted = {
  doubt: (texts) => Promise.resolve(texts.map(() => 0)),
  guess: (texts) => Promise.resolve(texts.map(() => ({ spans: [] }))),
};

export const spansLearner: Learner = {
  readsWords: true,
  async fit(rows) {
    if (!rows.some(isTagged)) return UNTAUGHT;
    const { read, spansIn } = await fitTagger(rows.filter(isTagged));
    return {
      // The errors that it expects, over the root of the length: a long text teaches more, but takes longer to label.
      doubt: (texts) =>
        read(texts, (shares) =>
          Math.tanh(sum(shares.map((word) => 1 - word[argmax(word)])) / Math.sqrt(shares.length + 1)),
        ),
      guess: (texts) => read(texts, (shares, i) => ({ spans: spansIn(texts[i], shares) })),
    };
  },
  audit: (rows) => crossValidated(rows, auditHeld),
};
