import { sum } from '../../base/collections.js';
import { addTo, zeros } from '../../nn/values.js';
import { softmaxRows, type Classifier } from './classifier.js';
import type { EncoderClassifier } from './encoder-classifier.js';

/** Each member counts in proportion to its encoder's width. */
export function memberWeights(members: readonly EncoderClassifier[]): number[] {
  const widths = members.map(({ encoder }) => encoder.bert.width);
  return widths.map((width) => width / sum(widths));
}

/** The weighted mean of the members' log probabilities. */
export function ensemble(members: readonly EncoderClassifier[]): Classifier {
  const [{ labels }, weights] = [members[0], memberWeights(members)];
  return {
    labels,
    async probabilities(texts, progress) {
      const scores = zeros([texts.length, labels.length]);
      for (const [i, member] of members.entries()) {
        const earlier = sum(weights.slice(0, i));
        const { data } = await member.probabilities(texts, (done, all) =>
          progress?.(earlier + (weights[i] * done) / all, 1),
        );
        addTo(
          scores.data,
          data.map((share) => weights[i] * Math.log(share)),
        );
      }
      return softmaxRows(scores);
    },
    async release() {
      for (const member of members) await member.release();
    },
  };
}
