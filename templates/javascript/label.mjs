import { HEADS } from './base.mjs';

HEADS.label = ({ isFar }, { logits }, { slope }, threshold, { labels }) => {
  const ranked = [...labels.keys()].sort((a, b) => logits[b] - logits[a]);
  const odds = ranked.map((k) => Math.exp(slope * (logits[k] - logits[ranked[0]])));
  const probability = 1 / odds.reduce((a, b) => a + b);
  return {
    label: probability >= threshold && !isFar ? labels[ranked[0]] : null,
    probability,
    probabilities: Object.fromEntries(ranked.map((k, rank) => [labels[k], odds[rank] * probability])),
  };
};
