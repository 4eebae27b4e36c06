// Step 4 of LAMBADA (Anaby-Tavor et al. 2020): keep the candidates that a classifier trusts.
// `lambada-paper` keeps those that the judge puts in their prompted class, the most confident first.
// `lambada` departs from that. A small generator drifts between close classes, and the most confident rows teach the
// least. So its judge labels every candidate afresh, any that it is fairly sure of may be kept, and they keep
// its probabilities as soft labels and weigh less than real rows.
import { argmax, groupBy, sum } from '../../base/collections.js';
import type { Progress } from '../../base/job.js';
import { Random } from '../../base/random.js';
import type { Example, Labelled } from '../../data/example.js';
import type { Classifier } from '../../models/classifiers/classifier.js';
import { rowOf } from '../../nn/values.js';
import type { Recipe } from '../../spec/augmenters.js';
import type { ClassAccount } from '../account.js';
import type { Candidate } from './generate.js';
import { screen } from './screen.js';

/** How far the judge's confidence must be on the way from chance to certainty. */
const LEAST_CONFIDENCE = 0.25;
const WEIGHT = 0.2;
/** A soft label leaves out the classes below this. */
const LEAST_SHARE = 0.005;

interface Judged {
  text: string;
  prompted: string;
  label: string;
  score: number;
  shares: Float32Array;
}

interface Selection {
  /** Why a candidate may not be kept, if so. */
  objection(judged: Judged): string | undefined;
  /** A class's candidates, those to keep first. */
  rank(members: Judged[], random: Random): Judged[];
  details(judged: Judged, labels: string[]): Partial<Example>;
}

const agreed = ({ prompted, label }: Judged) => prompted === label;
const rounded = (share: number) => Number(share.toFixed(4));

const SELECTIONS: Record<Recipe, Selection> = {
  'lambada-paper': {
    objection: (judged) => (agreed(judged) ? undefined : 'judge disagreed'),
    rank: (members) => members.toSorted((a, b) => b.score - a.score),
    details: () => ({}),
  },
  lambada: {
    objection: ({ score, shares: { length } }) =>
      (score * length - 1) / (length - 1) < LEAST_CONFIDENCE ? 'judge unsure' : undefined,
    rank: (members, random) => random.shuffled(members).sort((a, b) => Number(agreed(b)) - Number(agreed(a))),
    details: ({ shares }, labels) => ({
      weight: WEIGHT,
      soft: labels.flatMap((label, k): [string, number][] =>
        shares[k] < LEAST_SHARE ? [] : [[label, rounded(shares[k])]],
      ),
    }),
  },
};

export interface Filtering {
  recipe: Recipe;
  candidates: readonly Candidate[];
  /** The rows that a candidate may not copy. */
  rows: readonly Example[];
  judge: Classifier;
  wanted: Map<string, number>;
  seed: number;
}

export async function filterCandidates(
  { recipe, candidates, rows, judge, wanted, seed }: Filtering,
  progress?: Progress,
): Promise<{ kept: Labelled[]; classes: ClassAccount[] }> {
  const selection = SELECTIONS[recipe];
  const accounts = new Map(
    Array.from(wanted, ([label, count]): [string, ClassAccount] => [
      label,
      { label, wanted: count, generated: 0, dropped: {}, given: 0, taken: 0, kept: 0 },
    ]),
  );
  /** Counts the candidate as dropped if there is a reason, and says whether it stays. */
  const stays = (prompted: string, reason: string | undefined) => {
    const { dropped } = accounts.get(prompted)!;
    if (reason) dropped[reason] = (dropped[reason] ?? 0) + 1;
    return !reason;
  };

  const flaws = screen(candidates, rows);
  const sound = candidates.filter(({ label }, i) => stays(label, flaws[i]));
  const probabilities = await judge.probabilities(
    sound.map(({ text }) => text),
    progress,
  );
  const trusted = sound
    .map(({ text, label }, i): Judged => {
      const shares = rowOf(probabilities, i);
      const best = argmax(shares);
      return { text, prompted: label, label: judge.labels[best], score: shares[best], shares };
    })
    .filter((judged) => stays(judged.prompted, selection.objection(judged)));

  const byLabel = groupBy(trusted, ({ label }) => label);
  const chosen = [...wanted].flatMap(([label, count]) =>
    selection
      .rank(byLabel.get(label) ?? [], new Random(seed, 'keep', label))
      .filter(({ prompted }, rank) => stays(prompted, rank < count ? undefined : 'not needed')),
  );
  for (const judged of chosen) {
    accounts.get(judged.label)!.kept++;
    if (agreed(judged)) continue;
    accounts.get(judged.label)!.taken++;
    accounts.get(judged.prompted)!.given++;
  }
  for (const { label } of candidates) accounts.get(label)!.generated++;

  const kept = chosen.map((judged, i) => ({
    id: `${recipe}-${i + 1}`,
    text: judged.text,
    label: judged.label,
    origin: recipe,
    score: rounded(judged.score),
    ...selection.details(judged, judge.labels),
  }));
  return { kept, classes: [...accounts.values()] };
}

export function shortfallNote(classes: readonly ClassAccount[]): string[] {
  const short = classes.filter(({ wanted, kept }) => kept < wanted);
  if (short.length === 0) return [];
  const missing = sum(short.map(({ wanted, kept }) => wanted - kept));
  return [
    `${short.length} of ${classes.length} classes got fewer rows than wanted, ${missing} in all: too few candidates passed.`,
  ];
}
