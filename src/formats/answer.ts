import type { Prediction, Range } from '../data/example.js';
import { CODE_POINTS, offsetsIn } from './codecs/offsets.js';

/** A prediction as a user gets it. */
export type Answer = Prediction & { text: string; because?: { words: Range[] } };

/** Outside JavaScript, and in the files that Tenfold reads, offsets count code points. */
export function inCodePoints<Own extends Answer>(answer: Own): Own {
  const { spans, because } = answer;
  if (!spans && !because) return answer;
  const reach = offsetsIn(CODE_POINTS, answer);
  const moved = (ranges: Range[]) => ranges.map((each) => ({ ...each, ...reach(each) }));
  return {
    ...answer,
    ...(spans && { spans: moved(spans) }),
    ...(because && { because: { ...because, words: moved(because.words) } }),
  };
}
