import type { Prediction } from '../data/example.js';
import { CODE_POINTS, offsetsIn } from './codecs/offsets.js';

/** A prediction as a user gets it. */
export type Answer = Prediction & { text: string };

/** Outside JavaScript, and in the files that Tenfold reads, offsets count code points. */
export function inCodePoints(answer: Answer): Answer {
  if (!answer.spans) return answer;
  const reach = offsetsIn(CODE_POINTS, answer);
  return { ...answer, spans: answer.spans.map((span) => ({ ...span, ...reach(span) })) };
}
