// A language model gives one answer and no probabilities. Its answer stands, and the run's own teacher ranks the rest.
import type { Text } from '../../data/example.js';
import type { HeadName } from '../../data/tasks/task.js';
import { bioTags } from '../../data/tokens.js';
import { emissionsByText, sigmoid, softmaxRows } from '../../inference/decoders.js';
import type { Outputs } from '../../inference/outputs.js';
import { forbiddenMoves } from '../../inference/tags.js';
import { tagShares } from '../../inference/viterbi.js';
import { floats, rowOf } from '../../nn/values.js';
import type { LlmAnswer } from './questions.js';

/** The share of the probability that goes to the judge's answer. */
const TRUST = 0.7;

const mixed = (share: number, isAnswer: boolean) => TRUST * Number(isAnswer) + (1 - TRUST) * share + 1e-12;

type Overrule = (outputs: Outputs, texts: readonly Text[], rulings: readonly LlmAnswer[]) => Outputs['scores'];

/** The scores of each head, with the rulings in them. */
export const OVERRULE: Record<HeadName, Overrule> = {
  label({ labels, scores }, _, rulings) {
    const logits = softmaxRows(scores.logits!);
    rulings.forEach(({ label }, i) => {
      const row = rowOf(logits, i);
      row.set(row.map((share, k) => Math.log(mixed(share, labels[k] === label))));
    });
    return { logits };
  },

  labels({ labels, scores }, _, rulings) {
    const { data, shape } = scores.logits!;
    const overruled = data.map((logit, i) => {
      const share = mixed(
        sigmoid(logit),
        rulings[Math.floor(i / labels.length)].labels!.includes(labels[i % labels.length]),
      );
      return Math.log(share / Math.max(1 - share, 1e-12));
    });
    return { logits: { data: overruled, shape } };
  },

  spans(outputs, texts, rulings) {
    const { tags, scores } = outputs;
    const values = emissionsByText(outputs, texts).flatMap(({ tokens, emissions }, i) => {
      const answers = bioTags(tokens, rulings[i].spans!);
      return tagShares(emissions, scores.transitions!).flatMap((shares, token) =>
        tags.map((tag, k) => Math.log(mixed(shares[k] ?? 0, tag === answers[token]))),
      );
    });
    return { emissions: floats(values, scores.emissions!.shape), transitions: forbiddenMoves(tags) };
  },
};
