import { HEADS } from './base.mjs';

/** A label is given where its logit is over 0. */
HEADS.labels = ({ isFar }, { logits }, { slope }, threshold, { labels }) => {
  const ranked = [...labels.keys()].sort((a, b) => logits[b] - logits[a]);
  const shareOf = (k) => 1 / (1 + Math.exp(-slope * logits[k]));
  return {
    labels: ranked.filter((k) => logits[k] > 0 && shareOf(k) >= threshold && !isFar).map((k) => labels[k]),
    probabilities: Object.fromEntries(ranked.map((k) => [labels[k], shareOf(k)])),
  };
};
