import type { Account } from '../augmenters/account.js';
import { groupBy, sum } from '../base/collections.js';
import { namesIn } from '../data/example.js';
import { compare, judge, meanAndSd, type Trial } from '../evaluation/compare.js';
import { majorityAccuracy, score, type LabelScores, type Scores } from '../evaluation/scores.js';
import { AUGMENTERS } from '../spec/augmenters.js';
import type { Measures, Pairing } from '../spec/cells.js';
import type { Task } from '../spec/models.js';
import type { RunSpec } from '../spec/run-spec.js';
import type { Store } from '../store/store.js';
import { keyOf, loadAnswers, trialsOf, type Answers, type FinishedCell } from './answers.js';
import { choiceOf, type Findings, type Result } from './report.js';

interface Row extends Pairing {
  answers: Answers[];
  result: Result;
}

const mean = (values: number[]) => meanAndSd(values).mean;
const headline = (task: Task, scores: Scores) => (task === 'ner' ? scores.f1 : scores.accuracy);

function meanByLabel(scores: Scores[]): LabelScores[] {
  return Array.from(
    groupBy(
      scores.flatMap(({ byLabel }) => byLabel),
      ({ label }) => label,
    ),
    ([label, seeds]) => {
      const of = (key: Exclude<keyof LabelScores, 'label'>) => mean(seeds.map((seed) => seed[key]));
      return { label, precision: of('precision'), recall: of('recall'), f1: of('f1'), support: of('support') };
    },
  );
}

async function resultOf(store: Store, spec: RunSpec, answers: Answers[], choosing?: Answers[]): Promise<Result> {
  const { task } = spec;
  const scored = (trials: Trial[]) =>
    trials.map(({ seed, gold, predicted }) => ({ seed, ...score(task, gold, predicted) }));
  const spread = (all: Scores[], key: 'accuracy' | 'f1' | 'precision' | 'recall') =>
    meanAndSd(all.map((each) => each[key]));
  const measure = (key: keyof Measures) => {
    const values = answers.flatMap(({ cell }) => cell.measures?.[key] ?? []);
    return values.length > 0 ? mean(values) : undefined;
  };
  const scores = scored(trialsOf(answers));
  const whole = answers.some(({ seen }) => seen.includes(true)) ? scored(trialsOf(answers, true)) : undefined;
  const [{ sample, cell }] = answers;
  const planned = new Set(spec.samples.map(({ seed }) => seed)).size;
  const added: number[] = [];
  for (const { cell } of answers)
    if (cell.augmentation) added.push((await store.getJson<Account>(cell.augmentation.account)).added);
  return {
    data: spec.data,
    ...choiceOf(spec, answers[0]),
    shots: sample.shots,
    seeds: scores.length,
    plannedSeeds: scores.length < planned ? planned : undefined,
    accuracy: spread(scores, 'accuracy'),
    f1: spread(scores, 'f1'),
    precision: spread(scores, 'precision'),
    recall: spread(scores, 'recall'),
    byLabel: meanByLabel(scores),
    bySeed: scores.map(({ seed, accuracy, f1 }) => ({ seed, accuracy, f1 })),
    wholeFile: whole && { accuracy: spread(whole, 'accuracy'), f1: spread(whole, 'f1') },
    selectionScore: choosing && mean(scored(trialsOf(choosing)).map((each) => headline(task, each))),
    added: cell.augmentation && mean(added),
    fidelity: measure('fidelity'),
    novelty: measure('novelty'),
    diversity: measure('diversity'),
    settings: cell.rule && answers.map(({ cell }) => cell.rule!),
  };
}

/** Of equal scores the first wins, and the simplest come first. */
function topOf(rows: Row[]): Row | undefined {
  return rows.toSorted((a, b) => (b.result.selectionScore ?? 0) - (a.result.selectionScore ?? 0)).at(0);
}

/** Compares each augmenter with `none`, which is a spec's first, on the seeds that both have finished. */
function addComparisons(task: Task, rows: Row[], tests: Map<string, Answers[]>): void {
  const pairs = rows.flatMap(({ model, augmenter, answers, result }) => {
    const baseline = augmenter > 0 ? (tests.get(keyOf(result.shots, { model, augmenter: 0 })) ?? []) : [];
    const seeds = new Set(baseline.map(({ sample }) => sample.seed));
    return answers.some(({ sample }) => seeds.has(sample.seed)) ? [{ result, baseline, answers }] : [];
  });
  const comparisons = pairs.map(({ baseline, answers }) => compare(task, trialsOf(baseline), trialsOf(answers)));
  judge(comparisons).forEach((comparison, i) => (pairs[i].result.comparison = comparison));
}

/** What the finished cells of a data set show. Undefined until a seed of some cell has been scored. */
export async function findingsOf(
  store: Store,
  spec: RunSpec,
  cells: FinishedCell[],
): Promise<{ findings: Findings; best: Pairing } | undefined> {
  const { task, samples } = spec;
  const tests = await loadAnswers(store, samples, cells, 'test');
  // Plain cross-validation has no other rows to choose on, and the report says so.
  const choosing =
    spec.chosenOn && !samples.some(({ dev }) => dev) ? tests : await loadAnswers(store, samples, cells, 'dev');
  const table: Row[] = [];
  for (const [key, answers] of tests) {
    const [{ model, augmenter }] = answers;
    table.push({ model, augmenter, answers, result: await resultOf(store, spec, answers, choosing.get(key)) });
  }
  if (table.length === 0) return undefined;
  const size = ({ result }: Row) => result.shots ?? Number.MAX_SAFE_INTEGER;
  table.sort((a, b) => size(a) - size(b) || a.model - b.model || a.augmenter - b.augmenter);
  addComparisons(task, table, tests);

  const largest = table.filter((row) => size(row) === size(table[table.length - 1]));
  const best = topOf(largest)!;
  const rivals = largest.filter(({ model, result }) => model === best.model && result.comparison);
  const subject =
    topOf(rivals.filter(({ result }) => AUGMENTERS[result.augmenter].kind !== 'control')) ?? topOf(rivals);

  const { answers, result } = best;
  const unseen = answers.flatMap(({ gold, seen }) => gold.filter((_, i) => !seen[i]));
  const evaluated = new Set(unseen.flatMap(namesIn));
  const findings: Findings = {
    data: spec.data,
    task,
    verdict: subject?.result.comparison?.outcome ?? 'no clear difference',
    verdictOn: subject && choiceOf(spec, subject),
    best: choiceOf(spec, best),
    results: table.map((row) => row.result),
    scoredOn: spec.scoredOn!,
    chosenOn: spec.chosenOn,
    rows: unseen.length / result.seeds,
    overlap: (sum(answers.map(({ gold }) => gold.length)) - unseen.length) / result.seeds,
    majority: task === 'ner' ? undefined : majorityAccuracy(unseen),
    notEvaluated: [...new Set(answers.flatMap(({ taught }) => taught))].filter((name) => !evaluated.has(name)).sort(),
  };
  return { findings, best: { model: best.model, augmenter: best.augmenter } };
}
