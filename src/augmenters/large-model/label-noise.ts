// How far a writer's labels can be trusted. A filter that keeps only what the teacher agrees with throws away the rows
// that teach, and none at all lets a careless writer do harm. So the share of wrong labels is estimated from the rows
// themselves, as the rate of uniform label noise that explains them best, and a row goes only if its label is more likely
// wrong than right at that rate. For a good writer the bar is then near zero.
import { groupBy, range, sum } from '../../base/collections.js';
import { emissionsByText, mentionsIn, sigmoid, softmaxRows } from '../../inference/decoders.js';
import type { Outputs } from '../../inference/outputs.js';
import { typeAndRole, typesOf } from '../../inference/tags.js';
import { tagShares } from '../../inference/viterbi.js';
import { centroidOf, cosineWith } from '../../models/centroids.js';
import { dot, floats, rowOf, zeros, type Floats } from '../../nn/values.js';
import type { Candidate } from '../writers/generate.js';

const RATES = range(95).map((i) => (i + 0.2) / 100);
/** The weights that are tried for the teacher's logits, and for the cosines with the other new rows of each class. */
const WEIGHTS = { teacher: [0.25, 0.5, 0.75, 1, 1.5], peers: [0, 3, 6, 10, 15, 22] };
const ROUNDS = 2;
/** Past this rate, the new rows may agree with each other on the wrong class, so they get no say. */
const MOST_RATE_FOR_PEERS = 0.5;
/** A good writer marks nearly every mention that the teacher is this sure of. */
const SURE = { probability: 0.9, mostUnmarked: 0.2, fewest: 10 };

/** A tagger of few sentences is sure and wrong about the type of this share of new names, which is not the writer's fault. */
const TAGGER_ERROR_RATE = 0.1;

/** That a row, or a mention, is of a class. */
interface Claim {
  row: number;
  given: number;
}

/**
 * `variants` has each claim's probability under some models. The likeliest of them gives each claim's chance to be right.
 * `teacherRate` is the part of the rate that is put down to the teacher.
 */
function fitNoise(variants: number[][], classes: number, teacherRate = 0): { rate: number; right: number[] } {
  let best = { likelihood: -Infinity, rate: 0, shares: variants[0] };
  const chanceOf = (share: number, rate: number) => (1 - rate) * share + (rate * (1 - share)) / (classes - 1);
  for (const shares of variants) {
    for (const rate of RATES) {
      const likelihood = sum(shares.map((share) => Math.log(chanceOf(share, rate))));
      if (likelihood > best.likelihood) best = { likelihood, rate, shares };
    }
  }
  const rate = Math.max(0, best.rate - teacherRate);
  return { rate, right: best.shares.map((share) => ((1 - rate) * share) / chanceOf(share, rate)) };
}

function sharesOf(claims: readonly Claim[], logits: Floats, weight: number, peers?: Floats, peerWeight = 0): number[] {
  const data = logits.data.map((logit, i) => weight * logit + peerWeight * (peers?.data[i] ?? 0));
  const shares = softmaxRows({ data, shape: logits.shape });
  return claims.map(({ row, given }) => rowOf(shares, row)[given]);
}

/** `[rows, classes]`: each row's cosine with the other rows that are believed to be of a class. */
function peerCosines(vectors: Floats, believed: readonly Claim[], classes: number): Floats {
  const cosines = zeros([vectors.shape[0], classes]);
  for (const [given, claims] of groupBy(believed, (claim) => claim.given)) {
    const members = new Set(claims.map(({ row }) => row));
    if (members.size < 2) continue;
    const centroid = centroidOf(vectors, [...members]);
    for (const row of range(vectors.shape[0]))
      rowOf(cosines, row)[given] = cosineWith(centroid, dot(rowOf(vectors, row), centroid.total), members.has(row));
  }
  return cosines;
}

export interface LabelTrust {
  /** The estimated share of wrong labels. */
  rate: number;
  /** For each row, the chance that its least likely label is right. */
  right: number[];
}

function judgeClaims(
  claims: readonly Claim[],
  logits: Floats,
  { vectors, teacherRate }: { vectors?: Floats; teacherRate?: number },
) {
  const classes = logits.shape[1];
  if (classes < 2 || claims.length === 0) return { rate: 0, right: claims.map(() => 1) };
  let fit = fitNoise(
    WEIGHTS.teacher.map((weight) => sharesOf(claims, logits, weight)),
    classes,
    teacherRate,
  );
  for (let round = 0; vectors && round < ROUNDS && fit.rate < MOST_RATE_FOR_PEERS; round++) {
    const peers = peerCosines(
      vectors,
      claims.filter((_, i) => fit.right[i] >= 0.5),
      classes,
    );
    const variants = WEIGHTS.teacher.flatMap((weight) =>
      WEIGHTS.peers.map((other) => sharesOf(claims, logits, weight, peers, other)),
    );
    fit = fitNoise(variants, classes);
  }
  return fit;
}

function byRow(rows: number, owners: readonly number[], { rate, right }: LabelTrust): LabelTrust {
  const least = range(rows).map(() => 1);
  owners.forEach((row, i) => (least[row] = Math.min(least[row], right[i])));
  return { rate, right: least };
}

/** `vectors` are the rows' unit vectors, if the teacher has an encoder. */
export function trustInLabels(rows: readonly Candidate[], { labels, scores }: Outputs, vectors?: Floats): LabelTrust {
  const claims = rows.flatMap((each, row) =>
    (each.labels ?? [each.label]).map((label) => ({ row, given: labels.indexOf(label) })),
  );
  return byRow(
    rows.length,
    claims.map(({ row }) => row),
    judgeClaims(claims, scores.logits!, { vectors }),
  );
}

/** A teacher misses most new names, so it is asked only which type a mention is of, and which mentions were left unmarked. */
export function trustInMentions(rows: readonly Candidate[], outputs: Outputs): LabelTrust {
  const types = typesOf(outputs.tags);
  const typeOfTag = outputs.tags.map((tag) => types.indexOf(typeAndRole(tag.slice(2)).type));
  const mentions = emissionsByText(outputs, rows).flatMap(({ tokens, emissions }, row) => {
    const shares = tagShares(emissions, outputs.scores.transitions!);
    return (rows[row].spans ?? []).map(({ start, end, type }) => {
      const totals = types.map(() => 1e-9);
      for (const own of shares.filter((_, i) => tokens[i].start < end && start < tokens[i].end))
        own.forEach((share, tag) => typeOfTag[tag] >= 0 && (totals[typeOfTag[tag]] += share));
      return { row, given: types.indexOf(type), logits: totals.map(Math.log) };
    });
  });
  const logits = floats(
    mentions.flatMap((mention) => mention.logits),
    [mentions.length, types.length],
  );
  const claims = mentions.map(({ given }, row) => ({ row, given }));
  const trust = byRow(
    rows.length,
    mentions.map(({ row }) => row),
    judgeClaims(claims, logits, { teacherRate: TAGGER_ERROR_RATE }),
  );

  const sure = mentionsIn(outputs, rows, sigmoid).flatMap(({ spans }, row) =>
    spans
      .filter(({ probability }) => rows[row].spans && probability! >= SURE.probability)
      .map(({ start, end }) => ({
        row,
        isMarked: rows[row].spans!.some((span) => span.start < end && start < span.end),
      })),
  );
  const unmarked = sure.filter(({ isMarked }) => !isMarked);
  if (sure.length < SURE.fewest || unmarked.length <= SURE.mostUnmarked * sure.length) return trust;
  for (const { row } of unmarked) trust.right[row] = 0;
  return { ...trust, rate: Math.max(trust.rate, unmarked.length / sure.length) };
}
