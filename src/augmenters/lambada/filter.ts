// Step 4 of LAMBADA (Anaby-Tavor et al. 2020): keep the candidates that a classifier trusts.
// `lambada-paper` keeps those that the judge puts in their prompted class, the most confident first. The paper's two
// controls, `unlabelled-gpt` and `unlabelled-data`, take the judge's label instead.
// `lambada` departs from that. A small generator drifts between close classes, and the most confident rows teach the
// least. So its judge labels every candidate afresh, any that it is fairly sure of may be kept, and they keep
// its probabilities as soft labels and weigh less than real rows.
import { argmax, groupBy } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import type { Example, Labelled } from '../../data/example.js';
import { softLabel } from '../../models/heads/label.js';
import { rowOf, type Floats } from '../../nn/values.js';
import { Ledger, type ClassAccount, type Dropped } from '../account.js';
import type { Flawed, Sound } from './screen.js';

/** How far the judge's confidence must be on the way from chance to certainty. */
const LEAST_CONFIDENCE = 0.25;

interface Judged {
  text: string;
  /** Of a real text, the same as `label`. */
  prompted: string;
  label: string;
  score: number;
  shares: Float32Array;
  real: boolean;
}

interface Selection {
  /** Why a candidate may not be kept, if so. */
  objection(judged: Judged): string | undefined;
  /** A class's candidates, those to keep first. */
  rank(members: Judged[], random: Random): Judged[];
  details(judged: Judged, labels: string[]): Partial<Example>;
}

const agreed = ({ prompted, label }: Judged) => prompted === label;
const merit = (judged: Judged) => Number(agreed(judged)) + Number(judged.real);

const MOST_CONFIDENT: Selection = {
  objection: () => undefined,
  rank: (members) => members.toSorted((a, b) => b.score - a.score),
  details: () => ({}),
};

const SELECTIONS = {
  'double vote': { ...MOST_CONFIDENT, objection: (judged) => (agreed(judged) ? undefined : 'judge disagreed') },
  'most confident': MOST_CONFIDENT,
  'soft labels': {
    objection: ({ score, shares: { length } }) =>
      (score * length - 1) / (length - 1) < LEAST_CONFIDENCE ? 'judge unsure' : undefined,
    rank: (members, random) => random.shuffled(members).sort((a, b) => merit(b) - merit(a)),
    details: ({ shares }, labels) => softLabel(labels, shares),
  },
} satisfies Record<string, Selection>;

export type SelectionName = keyof typeof SELECTIONS;

export interface Filtering {
  /** The origin of the generated rows that are kept. */
  name: string;
  selection: SelectionName;
  sound: readonly Sound[];
  flawed: readonly Flawed[];
  /** `probabilities` is `[sound, labels]`. */
  judged: { labels: string[]; probabilities: Floats };
  wanted: Map<string, number>;
  seed: number;
}

export function filterCandidates(filtering: Filtering): {
  kept: Labelled[];
  classes: ClassAccount[];
  dropped: Dropped[];
} {
  const { name, flawed, wanted, seed } = filtering;
  const { labels, probabilities } = filtering.judged;
  const selection: Selection = SELECTIONS[filtering.selection];
  const judged = filtering.sound.map(({ text, label: prompted }, i): Judged => {
    const shares = rowOf(probabilities, i);
    const best = argmax(shares);
    const label = labels[best];
    return { text, prompted: prompted ?? label, label, score: shares[best], shares, real: prompted === undefined };
  });

  const ledger = new Ledger(wanted, [...flawed.map(({ label }) => label), ...judged.map(({ prompted }) => prompted)]);
  for (const candidate of flawed) ledger.stays(candidate, candidate.reason);
  const stays = ({ text, prompted, score }: Judged, reason?: string) =>
    ledger.stays({ text, label: prompted, score: Number(score.toFixed(4)) }, reason);
  const trusted = judged.filter((each) => stays(each, selection.objection(each)));
  const byLabel = groupBy(trusted, ({ label }) => label);
  // A row's own class may be short of rows although the class that the judge gave it is full.
  const surplus = ({ prompted, label }: Judged) => (prompted === label ? 'not needed' : 'better in a full class');
  const chosen = [...wanted].flatMap(([label, count]) =>
    selection
      .rank(byLabel.get(label) ?? [], new Random(seed, 'keep', label))
      .filter((each, rank) => stays(each, rank < count ? undefined : surplus(each))),
  );
  for (const { prompted, label } of chosen) ledger.keep(prompted, label);

  const kept = chosen.map((each, i) => ({
    id: `${name}-${i + 1}`,
    text: each.text,
    label: each.label,
    origin: each.real ? 'unlabelled-data' : name,
    score: Number(each.score.toFixed(4)),
    ...selection.details(each, labels),
  }));
  return { kept, classes: ledger.classes, dropped: ledger.dropped };
}
