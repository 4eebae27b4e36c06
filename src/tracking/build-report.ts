import type { Account } from '../augmenters/account.js';
import { groupBy, sum } from '../base/collections.js';
import type { Example } from '../data/example.js';
import { seenInTrain } from '../data/splits.js';
import { compare, judge, meanAndSd, type Trial } from '../evaluation/compare.js';
import { majorityAccuracy, score, type LabelScores, type Prediction, type Scores } from '../evaluation/scores.js';
import { AUGMENTERS } from '../spec/augmenters.js';
import type { Task } from '../spec/models.js';
import type { Cell, RunSpec, Sample } from '../spec/run-spec.js';
import type { Store } from '../store/store.js';
import type { Report, Result, RunReport } from './report.js';

/** A sample's dev or test rows, and which of them its training rows hold. */
interface HeldOut {
  train: Example[];
  gold: Example[];
  seen: boolean[];
}

/** A cell's predictions for them. */
interface Answers extends HeldOut {
  sample: Sample;
  cell: Cell;
  predicted: Prediction[];
}

const mean = (values: number[]) => meanAndSd(values).mean;
const headline = (task: Task, scores: Scores) => (task === 'ner' ? scores.f1 : scores.accuracy);
const keyOf = (shots: number | null, model?: string, augmenter?: string) => `${shots} ${model} ${augmenter}`;

/** The answers to one part of every sample that has it, grouped by size, model and augmenter. */
async function loadAnswers(store: Store, samples: Sample[], cells: Cell[][], part: 'dev' | 'test') {
  const answers: Answers[] = [];
  for (const [i, sample] of samples.entries()) {
    const rows = sample[part];
    if (!rows) continue;
    const [train, gold] = [await store.getJson<Example[]>(sample.train), await store.getJson<Example[]>(rows)];
    const seen = seenInTrain(train, gold);
    for (const cell of cells[i])
      answers.push({ sample, cell, train, gold, seen, predicted: await store.getJson(cell[part]!) });
  }
  return groupBy(answers, ({ sample, cell }) => keyOf(sample.shots, cell.model, cell.augmenter));
}

/** One trial for each seed, with its folds joined. */
function trialsOf(answers: Answers[], withSeen = false): Trial[] {
  return Array.from(
    groupBy(answers, ({ sample }) => sample.seed),
    ([seed, folds]) => {
      const joined = <T>(column: (fold: Answers) => T[]) =>
        folds.flatMap((fold) => column(fold).filter((_, i) => withSeen || !fold.seen[i]));
      return {
        seed,
        gold: joined(({ gold }) => gold),
        predicted: joined(({ predicted }) => predicted),
        folds: joined(({ gold, sample }) => gold.map(() => sample.fold ?? 0)),
      };
    },
  );
}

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

async function resultOf(store: Store, task: Task, answers: Answers[], choosing?: Answers[]): Promise<Result> {
  const scored = (trials: Trial[]) =>
    trials.map(({ seed, gold, predicted }) => ({ seed, ...score(task, gold, predicted) }));
  const spread = (all: Scores[], key: 'accuracy' | 'f1' | 'precision' | 'recall') =>
    meanAndSd(all.map((each) => each[key]));
  const scores = scored(trialsOf(answers));
  const whole = answers.some(({ seen }) => seen.includes(true)) ? scored(trialsOf(answers, true)) : undefined;
  const [{ sample, cell }] = answers;
  const accounts = answers.flatMap(({ cell }) =>
    cell.augmentation ? store.getJson<Account>(cell.augmentation.account) : [],
  );
  return {
    model: cell.model!,
    augmenter: cell.augmenter,
    shots: sample.shots,
    seeds: scores.length,
    accuracy: spread(scores, 'accuracy'),
    f1: spread(scores, 'f1'),
    precision: spread(scores, 'precision'),
    recall: spread(scores, 'recall'),
    byLabel: meanByLabel(scores),
    bySeed: scores.map(({ seed, accuracy, f1 }) => ({ seed, accuracy, f1 })),
    wholeFile: whole && { accuracy: spread(whole, 'accuracy'), f1: spread(whole, 'f1') },
    selectionScore: choosing && mean(scored(trialsOf(choosing)).map((each) => headline(task, each))),
    added: cell.augmentation && mean((await Promise.all(accounts)).map(({ added }) => added)),
    settings: cell.rule && answers.map(({ cell }) => cell.rule!),
  };
}

/** Of equal scores the first wins, and the simplest come first. */
function topOf(results: Result[]): Result | undefined {
  return results.toSorted((a, b) => (b.selectionScore ?? 0) - (a.selectionScore ?? 0)).at(0);
}

async function buildRunReport(store: Store, spec: RunSpec, cells: Cell[][]): Promise<RunReport> {
  const { task, samples } = spec;
  const tests = await loadAnswers(store, samples, cells, 'test');
  const devs = await loadAnswers(store, samples, cells, 'dev');
  // Plain cross-validation has no other rows to choose on, and the report says so.
  const choosing = devs.size > 0 || !spec.chosenOn ? devs : tests;
  const results: Result[] = [];
  for (const [key, answers] of tests) results.push(await resultOf(store, task, answers, choosing.get(key)));
  const order = ({ model }: Result) => spec.models.findIndex(({ name }) => name === model);
  results.sort((a, b) => (a.shots ?? 0) - (b.shots ?? 0) || order(a) - order(b));

  const answersOf = ({ shots, model, augmenter }: Result, other = augmenter) => tests.get(keyOf(shots, model, other))!;
  const treated = results.filter(({ augmenter }) => augmenter !== 'none');
  const comparisons = treated.map((result) =>
    compare(task, trialsOf(answersOf(result, 'none')), trialsOf(answersOf(result))),
  );
  judge(comparisons).forEach((comparison, i) => (treated[i].comparison = comparison));

  const largest = results.filter(({ shots }) => shots === results[results.length - 1].shots);
  const best = topOf(largest)!;
  const rivals = largest.filter(({ model, comparison }) => model === best.model && comparison);
  const subject = topOf(rivals.filter(({ augmenter }) => AUGMENTERS[augmenter].kind !== 'control')) ?? topOf(rivals);

  const answers = answersOf(best);
  const unseen = answers.map(({ train, gold, seen }) => ({ train, gold: gold.filter((_, i) => !seen[i]) }));
  const rows = sum(unseen.map(({ gold }) => gold.length));
  const namesIn = (examples: Example[]) =>
    examples.flatMap(({ label, spans = [] }) => label ?? spans.map(({ type }) => type));
  const evaluated = new Set(unseen.flatMap(({ gold }) => namesIn(gold)));
  return {
    command: 'run',
    task,
    verdict: subject?.comparison?.outcome ?? 'no clear difference',
    verdictOn: subject && { model: subject.model, augmenter: subject.augmenter },
    best: { model: best.model, augmenter: best.augmenter },
    results,
    scoredOn: spec.scoredOn!,
    chosenOn: spec.chosenOn,
    rows: rows / best.seeds,
    overlap: (sum(answers.map(({ gold }) => gold.length)) - rows) / best.seeds,
    majority: task === 'ner' ? undefined : majorityAccuracy(unseen.flatMap(({ gold }) => gold)),
    notEvaluated: [...new Set(unseen.flatMap(({ train }) => namesIn(train)))]
      .filter((name) => !evaluated.has(name))
      .sort(),
  };
}

/** `cells` has a list for each sample of the spec. */
export async function buildReport(store: Store, spec: RunSpec, cells: Cell[][]): Promise<Report> {
  if (spec.command === 'run') return buildRunReport(store, spec, cells);
  const { augmenter, augmentation } = cells[0][0];
  const account = await store.getJson<Account>(augmentation!.account);
  return { command: 'augment', task: spec.task, augmenter, rows: augmentation!.added, account };
}
