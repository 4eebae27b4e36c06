// Mentions, by logistic regression from each word's state to its BIO tag.
import { argmax, groupBy, sum } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import type { Range } from '../../data/example.js';
import { bioTags, spansFromBio } from '../../data/tokens.js';
import { fitLogistic } from '../../models/embedding/embedding.js';
import { softmaxRows } from '../../models/heads/label.js';
import { rowOf, zeros } from '../../nn/values.js';
import { matrixOf, tokensRead, type Encoded, type Taught } from '../encoded.js';
import { chanceOfSlip, type Audit, type Fitted, type Learner } from './learner.js';
import { crossValidated, mapLogits } from './linear.js';

/** Of the words outside mentions, and of the others, at most so many train. The rest would only cost time. */
const MOST_WORDS = { outside: 3_000, inside: 5_000 };
/** A word's state says less than a text's, so it needs larger weights. Counting each row for more allows them. */
const ROW_WEIGHT = 3;
/** How often each fault is expected of a word. People leave out far more mentions than they invent. */
const SLIPS = { lacking: 0.003, type: 0.003, extra: 0.0001 };
/** Fewer words of a type than this cannot show that another is not of it. */
const LEAST_WORDS = 8;

/** The type in a tag, which is empty for `O`. */
const typeOf = (tag: string) => tag.slice(2);
const tagsOf = (row: Taught) => bioTags(tokensRead(row), row.spans ?? []);
/** Beside a label, a row may say nothing of mentions. */
const isTagged = ({ spans }: Taught) => spans !== undefined;
const overlap = (a: Range, b: Range) => a.start < b.end && b.start < a.end;

async function fitTagger(rows: readonly Taught[]) {
  const all = rows.filter(isTagged).flatMap((row) => tagsOf(row).map((tag, i) => ({ tag, state: row.words![i] })));
  const shuffled = new Random('words').shuffled(all);
  const kinds = groupBy(shuffled, ({ tag }) => (tag === 'O' ? 'outside' : 'inside'));
  const words = [...kinds].flatMap(([kind, members]) => {
    const kept = members.slice(0, MOST_WORDS[kind]);
    // Mentions are rare, and a tagger that is weighed down by all the other words misses them.
    const weight = ROW_WEIGHT * Math.sqrt(members.length / kept.length);
    return kept.map((word) => ({ ...word, weight }));
  });
  const tags = [...new Set(words.map(({ tag }) => tag))].sort();
  const targets = zeros([words.length, tags.length]);
  words.forEach(({ tag, weight }, i) => (rowOf(targets, i)[tags.indexOf(tag)] = weight));
  const linear = await fitLogistic(matrixOf(words.map(({ state }) => state)), targets);

  /** For each text, what `use` makes of the probabilities of each word's tags. */
  async function read<T>(texts: readonly Encoded[], use: (shares: Float32Array) => T): Promise<T[][]> {
    const states = texts.flatMap((text) => text.words!);
    const found = await mapLogits(states, linear, (data) => use(softmaxRows({ data, shape: [1, tags.length] }).data));
    let next = 0;
    return texts.map((text) => text.words!.map(() => found[next++]));
  }

  /** A type's probability is split between its two tags, so `O` must beat their sum. */
  function tagOf(shares: Float32Array): string {
    const best = argmax(shares);
    if (tags[best] !== 'O' || shares[best] >= 0.5) return tags[best];
    const other = argmax(shares.map((share, k) => (k === best ? 0 : share)));
    return shareOf(shares, typeOf(tags[other])) > shares[best] ? tags[other] : 'O';
  }

  const shareOf = (shares: Float32Array, type: string) => sum(shares.filter((_, k) => typeOf(tags[k]) === type));
  return { read, tagOf, shareOf, wordsByType: groupBy(words, ({ tag }) => typeOf(tag)) };
}

/**
 * A row may lack a mention, give one the wrong type, or have one too many. Bounds are not judged, as a light tagger
 * gets those wrong far more often than a person does.
 */
async function auditHeld(others: Taught[], held: Taught[]): Promise<Audit[]> {
  if (!others.some(isTagged)) return held.map(({ spans }) => ({ predicted: { spans }, score: 0 }));
  const { read, tagOf, shareOf, wordsByType } = await fitTagger(others);
  const shares = await read(held, (each) => each);
  return held.map((row, i) => {
    const tokens = tokensRead(row);
    const own = row.spans ?? [];
    const found = spansFromBio(tokens, shares[i].map(tagOf));
    const sharesIn = (span: Range, type: string) =>
      tokens.flatMap((token, at) => (overlap(token, span) ? shareOf(shares[i][at], type) : []));

    const lacking = found
      .filter((span) => isTagged(row) && !own.some((other) => overlap(span, other)))
      .map((span) => ({ score: chanceOfSlip(Math.min(...sharesIn(span, '')), SLIPS.lacking), spans: [...own, span] }));
    const mistaken = own.flatMap((span, at) => {
      const types = found.filter((other) => overlap(span, other)).map(({ type }) => type);
      if (types.includes(span.type) || (wordsByType.get(span.type)?.length ?? 0) < LEAST_WORDS) return [];
      const share = Math.max(0, ...sharesIn(span, span.type));
      if (types.length === 0) return { score: chanceOfSlip(share, SLIPS.extra), spans: own.toSpliced(at, 1) };
      const { start, end } = span;
      const score = chanceOfSlip(share, SLIPS.type / (wordsByType.size - 1));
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
    const { read, tagOf } = await fitTagger(rows);
    return {
      // The errors that it expects, over the root of the length: a long text teaches more, but takes longer to label.
      doubt: async (texts) =>
        (await read(texts, (shares) => 1 - shares[argmax(shares)])).map((errors) =>
          Math.tanh(sum(errors) / Math.sqrt(errors.length + 1)),
        ),
      guess: async (texts) =>
        (await read(texts, tagOf)).map((tags, i) => ({ spans: spansFromBio(tokensRead(texts[i]), tags) })),
    };
  },
  audit: (rows) => crossValidated(rows, auditHeld),
};
