import type { Account } from '../../augmenters/account.js';
import { augmenterFor, controlOf } from '../../augmenters/index.js';
import type { AugmenterName } from '../../augmenters/spec.js';
import { isLarge } from '../../augmenters/large-model/recipe.js';
import { groupBy, sum } from '../../base/collections.js';
import { namesIn, USER, type Example } from '../../data/example.js';
import { rowsByClass } from '../../data/splits.js';
import { TASKS } from '../../data/tasks/index.js';
import type { LabelScores, Scores } from '../../data/tasks/tally.js';
import { compare, meanAndSd, withVerdicts, type Trial } from '../../evaluation/compare.js';
import { allowingForGain, estimateOf } from '../../evaluation/estimate.js';
import { confusionsIn, headlineScore, score } from '../../evaluation/scores.js';
import { totalUse } from '../../llm/use.js';
import { isMethod, methodAt, methodsOf, type Measures, type MethodIndex } from '../../pipelines/cells.js';
import type { RunSpec } from '../../pipelines/spec.js';
import type { Store } from '../../store/store.js';
import { byRank, chooseBest, type Rival } from './best.js';
import { keyOf, loadAnswers, trialsOf, type Answers, type FinishedCell } from './predictions.js';
import { verdictOn, weakestOf, type FinalModel, type Findings, type Result } from './report.js';

interface Entry extends Rival {
  answers: Answers[];
  result: Result;
}

/** With more rows than this for each class or type, a large model's rows add little. */
const FEW_ROWS = 50;

const mean = (values: number[]) => meanAndSd(values).mean;

function meanByLabel(bySeed: LabelScores[][]): LabelScores[] {
  return Array.from(
    groupBy(bySeed.flat(), ({ label }) => label),
    ([label, seeds]) => {
      const of = (key: Exclude<keyof LabelScores, 'label'>) => mean(seeds.map((seed) => seed[key]));
      return { label, precision: of('precision'), recall: of('recall'), f1: of('f1'), support: of('support') };
    },
  );
}

async function resultOf(store: Store, spec: RunSpec, answers: Answers[]): Promise<Result> {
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
  const optional = (key: 'macroF1' | 'spanF1' | 'exactMatch') => {
    const values = scores.flatMap((each) => each[key] ?? []);
    return values.length > 0 ? meanAndSd(values) : undefined;
  };
  const whole = answers.some(({ seen }) => seen.includes(true)) ? scored(trialsOf(answers, true)) : undefined;
  const [{ sample, cell }] = answers;
  const planned = new Set(spec.samples.map(({ seed }) => seed)).size;
  const added: number[] = [];
  for (const { cell } of answers)
    if (cell.augmentation) added.push((await store.getJson<Account>(cell.augmentation.account)).added);
  return {
    data: spec.data,
    ...methodAt(spec, answers[0]),
    shots: sample.shots,
    available: sample.available,
    seeds: scores.length,
    plannedSeeds: scores.length < planned ? planned : undefined,
    accuracy: spread(scores, 'accuracy'),
    f1: spread(scores, 'f1'),
    precision: spread(scores, 'precision'),
    recall: spread(scores, 'recall'),
    macroF1: optional('macroF1'),
    spanF1: optional('spanF1'),
    exactMatch: optional('exactMatch'),
    byLabel: meanByLabel(scores.map(({ byLabel }) => byLabel)),
    byType: scores[0].byType && meanByLabel(scores.map(({ byType = [] }) => byType)),
    bySeed: scores.map(({ seed, accuracy, f1 }) => ({ seed, accuracy, f1 })),
    wholeFile: whole && { accuracy: spread(whole, 'accuracy'), f1: spread(whole, 'f1') },
    added: cell.augmentation && mean(added),
    fidelity: measure('fidelity'),
    novelty: measure('novelty'),
    diversity: measure('diversity'),
    settings: cell.rule && answers.map(({ cell }) => cell.rule!),
  };
}

/** Compares each row with its model's row of another augmenter, on the seeds that both have finished. */
function addComparisons(
  spec: RunSpec,
  rows: Entry[],
  field: 'comparison' | 'overControl',
  against: (augmenter: AugmenterName) => AugmenterName | undefined,
): void {
  const byKey = new Map(rows.map((row) => [keyOf(row.result.shots, row), row.answers]));
  const pairs = rows.flatMap(({ model, answers, result }) => {
    const augmenter = spec.augmenters.findIndex(({ name }) => name === against(result.augmenter));
    const baseline = byKey.get(keyOf(result.shots, { model, augmenter })) ?? [];
    const seeds = new Set(baseline.map(({ sample }) => sample.seed));
    return answers.some(({ sample }) => seeds.has(sample.seed)) ? [{ result, baseline, answers }] : [];
  });
  const comparisons = pairs.map(({ baseline, answers }) => compare(spec.task, trialsOf(baseline), trialsOf(answers)));
  withVerdicts(comparisons).forEach((comparison, i) => (pairs[i].result[field] = comparison));
}

/** The table of results, smallest size first. */
async function tableOf(store: Store, spec: RunSpec, cells: FinishedCell[]): Promise<Entry[]> {
  const { task, samples } = spec;
  const tests = await loadAnswers(store, samples, cells, 'test');
  // Plain cross-validation has no other rows to choose on, and the report says so.
  const devs =
    spec.chosenOn && !samples.some(({ dev }) => dev) ? tests : await loadAnswers(store, samples, cells, 'dev');
  const table: Entry[] = [];
  for (const [key, answers] of tests) {
    const [{ model, augmenter }] = answers;
    const trials = trialsOf(devs.get(key) ?? []);
    const scores = trials.map(({ gold, predicted }) => headlineScore(task, gold, predicted)!);
    const choosing = trials.length > 0 ? { trials, score: mean(scores) } : undefined;
    const result = { ...(await resultOf(store, spec, answers)), selectionScore: choosing?.score };
    table.push({ model, augmenter, answers, choosing, result });
  }
  const size = ({ result }: Entry) => result.shots ?? Number.MAX_SAFE_INTEGER;
  table.sort((a, b) => size(a) - size(b) || a.model - b.model || a.augmenter - b.augmenter);
  const [{ name: first }] = spec.augmenters;
  addComparisons(spec, table, 'comparison', (name) => (name === first ? undefined : first));
  addComparisons(spec, table, 'overControl', (name) =>
    controlOf(
      name,
      task,
      table.map(({ result }) => result.augmenter),
    ),
  );
  return table;
}

/** With names alone there is a model, and no row to score it on. */
function unscored(spec: RunSpec, fewRows?: true): { findings: Findings; best: MethodIndex } {
  const best = spec.recipe ?? methodsOf(spec).sort(byRank(spec))[0];
  const nothing = { results: [], rows: 0, overlap: 0, notEvaluated: [] };
  const student = spec.student && methodAt(spec, spec.student);
  return {
    best,
    findings: {
      data: spec.data,
      task: spec.task,
      verdict: 'no clear difference',
      best: methodAt(spec, best),
      student,
      fewRows,
      ranked: true,
      ...nothing,
    },
  };
}

function hasFewRows({ augmenters }: RunSpec, rows: Example[]): true | undefined {
  const hasLargeWriter = augmenters.some((each) => 'generator' in each && isLarge(each.generator as object));
  return (!hasLargeWriter && rows.length <= FEW_ROWS * new Set(rows.flatMap(namesIn)).size) || undefined;
}

function classesUnderShots({ task, final }: RunSpec, rows: Example[]): string[] | undefined {
  if (!final?.shots) return undefined;
  const short = [...rowsByClass(rows, task)].filter(([name, { length }]) => name && length < final.shots!);
  return short.length > 0 ? short.map(([name]) => name) : undefined;
}

/** What the finished cells of a data set show. Undefined until a seed of some cell has been scored. */
export async function findingsOf(
  store: Store,
  spec: RunSpec,
  cells: FinishedCell[],
): Promise<{ findings: Findings; best: MethodIndex } | undefined> {
  const { task } = spec;
  const { train, seed } = spec.final ?? spec.samples[0];
  const own = (await store.getJson<Example[]>(train)).filter(({ origin }) => origin === USER);
  const fewRows = hasFewRows(spec, own);
  if (!spec.samples.some(({ test }) => test)) return unscored(spec, fewRows);
  const table = await tableOf(store, spec, cells);
  if (table.length === 0) return undefined;
  const largest = table.filter(({ result }) => result.shots === table.at(-1)!.result.shots);
  const { best, overruled } = chooseBest(spec, largest);
  const method = spec.recipe ?? { model: best.model, augmenter: best.augmenter };
  const rivals = largest
    .filter(({ model, result }) => model === best.model && result.comparison)
    .sort((a, b) => (b.choosing?.score ?? 0) - (a.choosing?.score ?? 0) || byRank(spec)(a, b));
  const subject = rivals.find(({ result }) => !augmenterFor(result.augmenter, task).isControl) ?? rivals.at(0);

  /** Until the final seed has finished, another stands in. */
  const ofFinalSeed = (row: Entry) => {
    const bySeed = groupBy(row.answers, ({ sample }) => sample.seed);
    return bySeed.get(seed) ?? [...bySeed.values()][0];
  };
  const answers = ofFinalSeed(best);
  const { result } = best;
  const firstSeed =
    result.seeds > 1 ? { ...(await resultOf(store, spec, answers)), plannedSeeds: undefined } : undefined;
  const unseen = answers.flatMap(({ gold, seen }) => gold.filter((_, i) => !seen[i]));
  const evaluated = new Set(unseen.flatMap(namesIn));
  const withScore = (row: Entry, at: MethodIndex = row): FinalModel => {
    const estimate = estimateOf(task, trialsOf(ofFinalSeed(row))[0], spec.scoredOn === 'cross-validation');
    return { ...methodAt(spec, at), score: isMethod(row, at) ? estimate : allowingForGain(estimate) };
  };
  const student = largest.find((row) => row !== best && isMethod(row, spec.student));
  const [first] = trialsOf(answers);
  const confusions = confusionsIn(task, first.gold, first.predicted);
  const weakest = new Set<string | undefined>(weakestOf((firstSeed ?? result).byLabel).map(({ label }) => label));
  const findings: Findings = {
    data: spec.data,
    task,
    verdict: subject ? verdictOn(subject.result) : 'no clear difference',
    verdictOn: subject && methodAt(spec, subject),
    best: withScore(best, method),
    student: student && withScore(student),
    ...(spec.recipe && {
      score: withScore(best, method).score,
      newRows: spec.recipe.augmenter > 0 ? { written: 0, kept: 0, gain: result.comparison?.difference } : undefined,
    }),
    firstSeed,
    fewRows,
    confused: confusions.find(({ gold, predicted }) => weakest.has(gold) || weakest.has(predicted)) ?? confusions.at(0),
    use: totalUse(cells.flatMap(({ cell }) => cell.augmentation?.use ?? [])),
    fewerThanShots: classesUnderShots(spec, own),
    overruled: overruled && methodAt(spec, overruled),
    ranked: true,
    results: table.map((row) => row.result),
    scoredOn: spec.scoredOn,
    chosenOn: spec.chosenOn,
    rows: unseen.length,
    overlap: sum(answers.map(({ gold }) => gold.length)) - unseen.length,
    majority: TASKS[task].majority?.(unseen),
    notEvaluated: [...new Set(answers.flatMap(({ taught }) => taught))].filter((name) => !evaluated.has(name)).sort(),
  };
  return { findings, best: method };
}
