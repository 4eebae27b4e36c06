// The filter of `lambada` for entities. Keeping only what a tagger agrees with would teach it nothing. So a stronger
// judge tags every sentence afresh, and its probabilities stay as soft labels, flattened (Hinton et al. 2015).
import { sum } from '../../base/collections.js';
import type { Tagged } from '../../data/example.js';
import { bioTags, spansFromBio, tokensOf } from '../../data/tokens.js';
import { forbiddenMoves } from '../../inference/tags.js';
import { bestPath } from '../../inference/viterbi.js';
import { softTag } from '../../models/heads/crf.js';
import type { Dropped } from '../account.js';
import type { Sentence } from './candidates.js';

const TEMPERATURE = 2;
/** How much a swapped mention's own type counts against the judge, which may never have seen that name. */
const VOTE = 0.5;

/** A sentence goes if the judge gives its tags less than this, as a mean over the words of its mentions. */
const LEAST_CONFIDENCE = 0.5;

function normalised(values: number[]): number[] {
  const total = sum(values);
  return values.map((value) => value / total);
}

/** `shares` has the judge's probabilities of `tags` for each token of each sentence. */
export function labelSentences(sentences: readonly Sentence[], shares: Float32Array[][], tags: string[]) {
  const moves = forbiddenMoves(tags);
  const kept: Tagged[] = [];
  const dropped: Dropped[] = [];
  sentences.forEach((sentence, i) => {
    // They are cut as the judge cut them.
    const tokens = tokensOf({ text: sentence.text, tokens: sentence.tokens });
    const voted = sentence.spans && bioTags(tokens, sentence.spans);
    const withVote = (judged: number[], word: number) =>
      voted ? judged.map((share, tag) => (1 - VOTE) * share + VOTE * Number(tags[tag] === voted[word])) : judged;
    const soft = shares[i].map((judged, word) =>
      withVote(normalised(Array.from(judged, (share) => share ** (1 / TEMPERATURE))), word),
    );
    const path = bestPath(
      soft.map((each) => Float32Array.from(each, (share) => Math.log(share + 1e-9))),
      moves,
    );
    const spans = spansFromBio(
      tokens,
      path.map((tag) => tags[tag]),
    );
    const trust = path
      .map((tag, word) => shares[i][word][tag])
      .filter((_, word) => spans.length === 0 || tags[path[word]] !== 'O');
    const score = Number((sum(trust) / trust.length).toFixed(4));
    if (!voted && !(score >= LEAST_CONFIDENCE))
      return void dropped.push({ text: sentence.text, spans, score, reason: 'judge unsure' });
    const softTags = soft.map((each) => softTag(tags, each));
    kept.push({ ...sentence, id: `lambada-${kept.length + 1}`, spans, score, softTags });
  });
  return { kept, dropped };
}
