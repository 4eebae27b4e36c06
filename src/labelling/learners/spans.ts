// Mentions, by a light tagger.
import { argmax, sum } from '../../base/collections.js';
import type { Range } from '../../data/example.js';
import { tokensRead, type Taught } from '../encoded.js';
import { chanceOfSlip, type Audit, type Fitted, type Learner } from './learner.js';
import { crossValidated } from './linear.js';
import { fitTagger, typeOf } from './tagger.js';

/** How often each fault is expected of a word. People leave out far more mentions than they invent. */
const SLIPS = { lacking: 0.003, type: 0.003, extra: 0.0001 };
/** Fewer words of a type than this cannot show that another is not of it. */
const LEAST_WORDS = 8;

/** Beside a label, a row may say nothing of mentions. */
const isTagged = ({ spans }: Taught) => spans !== undefined;
const overlap = (a: Range, b: Range) => a.start < b.end && b.start < a.end;

/**
 * A row may lack a mention, give one the wrong type, or have one too many. Bounds are not judged, as a light tagger
 * gets those wrong far more often than a person does.
 */
async function auditHeld(others: Taught[], held: Taught[]): Promise<Audit[]> {
  if (!others.some(isTagged)) return held.map(({ spans }) => ({ predicted: { spans }, score: 0 }));
  const { tags, sizes, read, spansIn } = await fitTagger(others.filter(isTagged));
  const shareOf = (shares: Float32Array, type: string) => sum(shares.filter((_, k) => typeOf(tags[k]) === type));
  return read(held, (shares, i) => {
    const row = held[i];
    const tokens = tokensRead(row);
    const own = row.spans ?? [];
    const found = spansIn(row, shares);
    const sharesIn = (span: Range, type: string) =>
      tokens.flatMap((token, at) => (overlap(token, span) ? shareOf(shares[at], type) : []));

    const lacking = found
      .filter((span) => isTagged(row) && !own.some((other) => overlap(span, other)))
      .map((span) => ({ score: chanceOfSlip(Math.min(...sharesIn(span, '')), SLIPS.lacking), spans: [...own, span] }));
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
