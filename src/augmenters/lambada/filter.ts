// Step 4 of LAMBADA (Anaby-Tavor et al. 2020): keep the candidates that a classifier trusts.
// `lambada-paper` keeps those that the judge puts in their prompted class, the most confident first. The paper's two
// controls, `unlabelled-gpt` and `unlabelled-data`, take the judge's label instead.
// `distillation` takes any text that its judge is fairly sure of, with the judge's probabilities as a soft label.
// `lambada` makes rows for people to keep, so writer and judge must agree. The most confident rows teach the least, so
// it prefers those with new wordings. In both, the judge gives all that the task asks for, such as the entities too.
import { groupBy } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import type { Example } from '../../data/example.js';
import type { TaskName } from '../../data/tasks/task.js';
import { trigramsOf } from '../../evaluation/measures.js';
import { headsOf } from '../../models/heads/index.js';
import { Ledger, type ClassAccount, type Dropped } from '../account.js';
import { mostVaried, reasonsAgainst } from './fitness.js';
import type { RejectedCandidate, ValidCandidate } from './screen.js';
import { unmarkedNameTest } from '../../data/unmarked-names.js';

/** How likely the judge must find the label of a row that is fit to keep. */
const LEAST_SCORE = 0.5;

interface Scored {
  text: string;
  /** Of a real text, the same as `label`. */
  prompted: string;
  /** The class that it counts for. */
  label: string;
  score: number;
  softLabel: Partial<Example>;
  unsure: boolean;
  real: boolean;
  /** Why a reader would not keep it, if so. */
  reason?: string;
}

interface Selection {
  /** Why a candidate may not be kept, if so. */
  objection(judged: Scored): string | undefined;
  /** A class's candidates, those to keep first. */
  rank(members: Scored[], random: Random, own: ReadonlySet<string>): Scored[];
  annotations(judged: Scored): Partial<Example>;
}

const agreed = ({ prompted, label }: Scored) => prompted === label;
const merit = (judged: Scored) => Number(agreed(judged)) + Number(judged.real);

const MOST_CONFIDENT: Selection = {
  objection: () => undefined,
  rank: (members) => members.toSorted((a, b) => b.score - a.score),
  annotations: ({ label, score }) => ({ label, score }),
};

const SOFT_LABELS: Selection = {
  objection: ({ unsure }) => (unsure ? 'judge unsure' : undefined),
  rank: (members, random) => random.shuffled(members).sort((a, b) => merit(b) - merit(a)),
  // Of several labels, the one that it counts for comes first.
  annotations: ({ label, softLabel }) =>
    softLabel.labels ? { ...softLabel, labels: [...new Set([label, ...softLabel.labels])] } : softLabel,
};

const SELECTIONS = {
  'double vote': { ...MOST_CONFIDENT, objection: (judged) => (agreed(judged) ? undefined : 'judge disagreed') },
  'most confident': MOST_CONFIDENT,
  'soft labels': SOFT_LABELS,
  'fit to keep': {
    ...SOFT_LABELS,
    objection(judged) {
      if (!agreed(judged)) return 'judge disagreed';
      return judged.unsure || judged.score < LEAST_SCORE ? 'judge unsure' : judged.reason;
    },
    rank: (members, _, own) => [
      ...members.filter(({ real }) => real),
      ...mostVaried(
        members.filter(({ real }) => !real),
        own,
      ),
    ],
  },
} satisfies Record<string, Selection>;

export type SelectionName = keyof typeof SELECTIONS;

export interface Filtering {
  /** The origin of the generated rows that are kept. */
  name: string;
  task: TaskName;
  selection: SelectionName;
  valid: readonly ValidCandidate[];
  rejected: readonly RejectedCandidate[];
  /** The judge's labels, and what it teaches of each valid candidate. */
  judged: { labels: string[]; softLabels: Partial<Example>[]; closeness?: ArrayLike<number> };
  /** The user's rows. */
  own: readonly Example[];
  wanted: Map<string, number>;
  seed: number;
}

export function filterCandidates(filtering: Filtering): {
  kept: Example[];
  classes: ClassAccount[];
  dropped: Dropped[];
} {
  const { name, task, rejected, wanted, seed } = filtering;
  const { labels, softLabels } = filtering.judged;
  const selection: Selection = SELECTIONS[filtering.selection];
  const own = new Set(filtering.own.flatMap(({ text }) => trigramsOf(text)));
  const reasons = reasonsAgainst(filtering.valid, own, filtering.judged.closeness);
  const hasUnmarkedName = softLabels.some(({ spans }) => spans) ? unmarkedNameTest(filtering.own) : undefined;
  const judged = filtering.valid.map(({ text, label: prompted }, i): Scored => {
    const softLabel = softLabels[i];
    const likeliest = softLabel.soft!.at(0)?.[0] ?? labels[0];
    const label = softLabel.label ?? softLabel.labels!.find((each) => each === prompted) ?? likeliest;
    const unsure = headsOf(task).some((head) => head.doubts(softLabel, labels));
    return {
      text,
      prompted: prompted ?? label,
      label,
      score: softLabel.score!,
      softLabel,
      unsure,
      real: prompted === undefined,
      reason: hasUnmarkedName?.({ text, label, spans: softLabel.spans }) ? 'unmarked name' : reasons[i],
    };
  });

  const ledger = new Ledger(wanted, [...rejected.map(({ label }) => label), ...judged.map(({ prompted }) => prompted)]);
  for (const candidate of rejected) ledger.stays(candidate, candidate.reason);
  const stays = ({ text, prompted, score }: Scored, reason?: string) =>
    ledger.stays({ text, label: prompted, score }, reason);
  const trusted = judged.filter((each) => stays(each, selection.objection(each)));
  const byLabel = groupBy(trusted, ({ label }) => label);
  // A row's own class may be short of rows although the class that the judge gave it is full.
  const surplus = ({ prompted, label }: Scored) => (prompted === label ? 'not needed' : 'better in a full class');
  const chosen = [...wanted].flatMap(([label, count]) =>
    selection
      .rank(byLabel.get(label) ?? [], new Random(seed, 'keep', label), own)
      .filter((each, rank) => stays(each, rank < count ? undefined : surplus(each))),
  );
  for (const { prompted, label } of chosen) ledger.keep(prompted, label);

  const kept = chosen.map((each, i) => ({
    id: `${name}-${i + 1}`,
    text: each.text,
    origin: each.real ? 'unlabelled-data' : name,
    ...selection.annotations(each),
  }));
  return { kept, classes: ledger.classes, dropped: ledger.dropped };
}
