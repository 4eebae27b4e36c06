import { argmax, clamp, range } from '../base/collections.js';
import type { Prediction, Range, Text } from '../data/example.js';
import { TASKS } from '../data/tasks/index.js';
import type { HeadName, TaskName } from '../data/tasks/task.js';
import { spansFromBio, tokensOf } from '../data/tokens.js';
import { rowOf, type Floats } from '../nn/values.js';
import type { Outputs } from './outputs.js';
import { withEvidence, withoutAffixes } from './ruler.js';
import { typeAndRole } from './tags.js';
import { bestPath, pathShares } from './viterbi.js';

// How each head's scores become an answer.

/** A head's scores are multiplied by `slope`. For mentions and several labels the score is the log-odds, and `intercept` is added. */
export interface Scaling {
  slope: number;
  intercept?: number;
  /** For several labels: the slope of the scores under 0, whose labels are not given. */
  slopeBelow?: number;
  /** An answer that is less likely than this is not given. */
  threshold?: number;
}

export type Calibration = Partial<Record<HeadName, Scaling>> & {
  /** The accuracy that the thresholds aim at. */
  target?: number;
  /** A text that is less close than this to every class gets no label. */
  closeness?: number;
};

const UNSCALED: Scaling = { slope: 1 };

export const sigmoid = (odds: number) => 1 / (1 + Math.exp(-odds));

/** Each row of logits as probabilities. */
export function softmaxRows({ data, shape }: Floats, slope = 1): Floats {
  const shares = { data: data.map((logit) => slope * logit), shape };
  for (let i = 0; i < shape[0]; i++) {
    const row = rowOf(shares, i);
    const top = row[argmax(row)];
    let total = 0;
    for (let k = 0; k < row.length; k++) total += row[k] = Math.exp(row[k] - top);
    for (let k = 0; k < row.length; k++) row[k] /= total;
  }
  return shares;
}

const labelDecoder: Decoder = {
  ofWholeText: true,

  decode({ labels, scores }, texts, scaling) {
    const all = softmaxRows(scores.logits!, scaling?.slope);
    return texts.map((_, i) => {
      const shares = rowOf(all, i);
      const best = argmax(rowOf(scores.logits!, i));
      if (!scaling) return { label: labels[best] };
      const ranked = labels.map((label, k) => [label, shares[k]] as const).sort((a, b) => b[1] - a[1]);
      return { label: labels[best], probability: shares[best], probabilities: Object.fromEntries(ranked) };
    });
  },

  abstain: (prediction, threshold) =>
    prediction.probability! >= threshold ? prediction : { ...prediction, label: null },
};

/** A text's labels with their logits, the likeliest first. */
export const ranked = (labels: readonly string[], logits: Floats, text: number) =>
  Array.from(rowOf(logits, text), (logit, k) => ({ label: labels[k], logit })).sort((a, b) => b.logit - a.logit);

export const givenOf = (all: ReturnType<typeof ranked>) =>
  all.filter(({ logit }) => logit > 0).map(({ label }) => label);

const probabilityOf = (logit: number, { slope, slopeBelow = slope, intercept = 0 }: Scaling) =>
  sigmoid((logit > 0 ? slope : slopeBelow) * logit + intercept);

const labelsDecoder: Decoder = {
  ofWholeText: true,

  decode: ({ labels, scores }, texts, scaling) =>
    texts.map((_, i) => {
      const all = ranked(labels, scores.logits!, i);
      if (!scaling) return { labels: givenOf(all) };
      const probabilities = all.map(({ label, logit }) => [label, probabilityOf(logit, scaling)] as const);
      return { labels: givenOf(all), probabilities: Object.fromEntries(probabilities) };
    }),

  widen(prediction) {
    const { labels, probabilities } = prediction;
    const all = Object.keys(probabilities!).sort((a, b) => probabilities![b] - probabilities![a]);
    return { ...prediction, labels: [...new Set([...labels!, ...all])] };
  },

  abstain: (prediction, threshold) => ({
    ...prediction,
    labels: prediction.labels!.filter((label) => prediction.probabilities![label] >= threshold),
  }),
};

/** Each text's tokens, with their emissions and the ruler's evidence. */
export function emissionsByText(
  { labels, tags, ruler, scores }: Outputs,
  texts: readonly Text[],
): { tokens: Range[]; emissions: Float32Array[] }[] {
  let next = 0;
  return texts.map(({ text, tokens: own }, i) => {
    const tokens = tokensOf({ text, tokens: own });
    const emissions = tokens.map(() => rowOf(scores.emissions!, next++));
    const label = scores.logits && labels[argmax(rowOf(scores.logits, i))];
    return { tokens, emissions: ruler ? withEvidence(ruler, tags, { text, tokens, label }, emissions) : emissions };
  });
}

/** No mention is taken to be surer than this, in log-odds. */
const MOST_ODDS = 12;

const oddsOf = (share: number) => clamp(Math.log(share / Math.max(0, 1 - share)), -MOST_ODDS, MOST_ODDS);

/** `scale` makes a mention's probability from its log-odds under the CRF. */
export function mentionsIn(
  outputs: Outputs,
  texts: readonly Text[],
  scale?: (odds: number) => number,
): Required<Pick<Prediction, 'spans'>>[] {
  const { tags, ruler, scores } = outputs;
  return emissionsByText(outputs, texts).map(({ tokens, emissions }, i) => {
    const path = bestPath(emissions, scores.transitions!);
    const positions = range(tokens.length).map((word) => ({ start: word, end: word + 1 }));
    const mentions = spansFromBio(
      positions,
      path.map((index) => tags[index]),
    );
    const shareOf = scale && mentions.length > 0 ? pathShares(emissions, scores.transitions!) : undefined;
    const spans = mentions.flatMap(({ start, end, type }) => {
      const edges = { start: tokens[start], end: tokens[end - 1] };
      const whole = { start: edges.start.start, end: edges.end.end, type };
      const share = shareOf?.(start, path.slice(start, end), tags.indexOf(`I-${type}`));
      // A file's own tokens are never cut.
      const parts = ruler && !texts[i].tokens ? withoutAffixes(ruler, texts[i].text, whole, edges) : [whole];
      return parts.map((part) => ({
        ...part,
        ...typeAndRole(part.type),
        ...(share !== undefined && { probability: scale!(oddsOf(share)) }),
      }));
    });
    return { spans };
  });
}

const spansDecoder: Decoder = {
  ofWholeText: false,

  decode: (outputs, texts, scaling) =>
    mentionsIn(outputs, texts, scaling && ((odds) => sigmoid(scaling.slope * odds + (scaling.intercept ?? 0)))),

  abstain: (prediction, threshold) => ({
    ...prediction,
    spans: prediction.spans!.filter(({ probability }) => probability! >= threshold),
  }),
};

export interface Decoder {
  /** It speaks of a text as a whole, so it says nothing of one that is off-topic. */
  ofWholeText: boolean;
  /** A `scaling` adds the probabilities, which only a reader needs. */
  decode(outputs: Outputs, texts: readonly Text[], scaling?: Scaling): Prediction[];
  /** The prediction with every answer that a low threshold could let through. */
  widen?(prediction: Prediction): Prediction;
  /** The prediction without its answers that are less likely than the threshold. */
  abstain(prediction: Prediction, threshold: number): Prediction;
}

export const DECODERS: Record<HeadName, Decoder> = { label: labelDecoder, labels: labelsDecoder, spans: spansDecoder };

/** What the task's heads make of a model's scores. A `calibration` adds the probabilities. */
export function decode(
  task: TaskName,
  outputs: Outputs,
  texts: readonly Text[],
  calibration?: Calibration,
): Prediction[] {
  const parts = TASKS[task].heads.map((name) =>
    DECODERS[name].decode(outputs, texts, calibration && (calibration[name] ?? UNSCALED)),
  );
  return texts.map((_, i) => Object.assign({}, ...parts.map((part) => part[i])) as Prediction);
}
