import { range, sum } from '../base/collections.js';
import type { Progress } from '../base/job.js';
import type { Text } from '../data/example.js';
import { tokensOf } from '../data/tokens.js';
import { addTo, floats, rowOf, rowsOf, toUnitRows, zeros, type Floats } from '../nn/values.js';
import type { Excerpt } from './excerpt.js';
import type { Ruler } from './ruler.js';

/** What a model can answer. One of the two may be empty. */
export interface Vocabulary {
  labels: string[];
  /** The BIO tags, and last the CRF's boundary. */
  tags: string[];
}

/** A model's scores for some texts, from which the task's heads make predictions. */
export interface Outputs extends Vocabulary {
  scores: {
    /** `[texts, labels]` */
    logits?: Floats;
    /** `[tokens, tags]`, for the tokens of all the texts in order. */
    emissions?: Floats;
    /** `[tags, tags]` */
    transitions?: Floats;
    /** `[texts]`: how near each text is to the nearest class. */
    closeness?: Floats;
  };
  /** What a tagger adds to its scores when they are decoded. Those of release 0.3.0 and earlier have none. */
  ruler?: Ruler;
  /** `[texts, width]`: the encoder's unit vectors. */
  vectors?: Floats;
  /** Of its encoder, if it has one. */
  width?: number;
}

/** The outputs for some of the texts. */
export function outputsFor(
  { labels, tags, ruler, scores }: Outputs,
  texts: readonly Text[],
  isKept: (text: number) => boolean,
): Outputs {
  const { logits, closeness, emissions, transitions } = scores;
  const kept = range(texts.length).filter(isKept);
  const ownerOfToken = emissions ? texts.flatMap(({ text, tokens }, i) => tokensOf({ text, tokens }).map(() => i)) : [];
  return {
    labels,
    tags,
    ruler,
    scores: {
      logits: logits && rowsOf(logits, kept),
      closeness: closeness && floats(kept.map((i) => closeness.data[i])),
      emissions:
        emissions &&
        rowsOf(
          emissions,
          range(ownerOfToken.length).filter((token) => isKept(ownerOfToken[token])),
        ),
      transitions,
    },
  };
}

/** A loaded model, or one member of a blend. */
export interface Scorer extends Vocabulary {
  /** What it reads of a text, if not all. The members of a blend have the same boilerplate. */
  excerpt?: Excerpt;
  infer(texts: readonly Text[], progress?: Progress): Promise<Outputs>;
  /** Frees the native memory. */
  release(): Promise<void>;
}

/** A member with no weight counts in proportion to its encoder's width. */
export interface Blend {
  members?: { weight?: number; closenessWeight?: number }[];
}

/** How much each member of a blend counts. The weights sum to 1. */
export function memberWeights({ members = [] }: Blend, widths: readonly (number | undefined)[]): number[] {
  const weights = widths.map((width, i) => members[i]?.weight ?? width ?? 1);
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

/** The weighted mean of each score over the members that have it, which multiplies their probabilities. */
export function blendOutputs(model: Blend, members: readonly Outputs[]): Outputs {
  if (members.length === 1) return members[0];
  const usual = memberWeights(
    model,
    members.map(({ width }) => width),
  );
  const ofCloseness = usual.map((weight, i) => model.members?.[i].closenessWeight ?? weight);
  const scores: Record<string, Floats> = {};
  members.forEach((member, i) => {
    for (const [name, { data, shape }] of Object.entries(member.scores)) {
      const weights = name === 'closeness' ? ofCloseness : usual;
      const total = sum(weights.filter((_, k) => name in members[k].scores));
      scores[name] ??= zeros(shape);
      addTo(scores[name].data, data, weights[i] / total);
    }
  });
  return { labels: members[0].labels, tags: members[0].tags, ruler: members[0].ruler, scores };
}

/** The unit vectors of the members that have them, side by side. */
function joinedVectors(members: readonly Outputs[]): Floats | undefined {
  const parts = members.flatMap(({ vectors }) => vectors ?? []);
  if (parts.length < 2) return parts.at(0);
  const [texts] = parts[0].shape;
  const joined = zeros([texts, sum(parts.map(({ shape }) => shape[1]))]);
  for (const text of range(texts)) rowOf(joined, text).set(parts.flatMap((part) => [...rowOf(part, text)]));
  return toUnitRows(joined);
}

/** The members as one model. */
export function blendOf(blend: Blend, members: readonly Scorer[]): Scorer {
  return {
    labels: members[0].labels,
    tags: members[0].tags,
    excerpt: members[0].excerpt,
    async infer(texts) {
      const outputs: Outputs[] = [];
      for (const member of members) outputs.push(await member.infer(texts));
      return { ...blendOutputs(blend, outputs), vectors: joinedVectors(outputs) };
    },
    async release() {
      for (const member of members) await member.release();
    },
  };
}
