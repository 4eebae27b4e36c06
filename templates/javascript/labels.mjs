import { HEADS } from './base.mjs';

/** A label is given where its logit is over 0, unless the user's threshold decides. */
HEADS.labels = (
  { isFar, hasThreshold },
  { logits },
  { slope, slopeBelow = slope, intercept = 0 },
  threshold,
  { labels },
) => {
  const ranked = [...labels.keys()].sort((a, b) => logits[b] - logits[a]);
  const shareOf = (k) => 1 / (1 + Math.exp(-(logits[k] > 0 ? slope : slopeBelow) * logits[k] - intercept));
  return {
    labels: ranked
      .filter((k) => (logits[k] > 0 || hasThreshold) && shareOf(k) >= threshold && !isFar)
      .map((k) => labels[k]),
    probabilities: Object.fromEntries(ranked.map((k) => [labels[k], shareOf(k)])),
  };
};
