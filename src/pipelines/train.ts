// The pipeline of `train`: add rows, train, score and calibrate on rows that the model never saw, and package it.
import pMap from 'p-map';
import { augmenterFor } from '../augmenters/index.js';
import type { BlobId } from '../base/hash.js';
import type { ModelSpec } from '../models/spec.js';
import { augment } from './augment.js';
import { calibrate, type Fit } from './calibrate.js';
import { isMethod, methodsOf, titleAt, type Cell, type Measures, type MethodIndex } from './cells.js';
import type { Packages, PipelineInput, Runner } from './runner.js';
import { SampleSteps } from './sample-steps.js';
import type { Outcome, Packaged, Sample } from './spec.js';
import * as core from './steps/core.js';
import type { HeldOut } from './steps/trust-steps.js';

const REFEREE: ModelSpec = { name: 'svm' };

async function fit(steps: SampleSteps, at: MethodIndex) {
  const { augmentation, rule } = await augment(steps, at);
  const subject = titleAt(steps.spec, at);
  const trained = await steps.train(steps.spec.models[at.model], { added: augmentation?.added, rule }, subject);
  return { steps, augmentation, rule, trained, subject };
}

async function measureRows(steps: SampleSteps, added: BlobId, subject: string): Promise<Measures> {
  const { referee } = steps.spec;
  const trained = referee && (await steps.train(REFEREE, {}, 'the referee', referee));
  const refereed = trained && (await steps.predict(trained, added, 'with the referee'));
  return steps.step(core.measure, { train: steps.sample.train, added, refereed }, subject);
}

/** Trains one method on one sample, and predicts the rows that the sample holds out. */
export async function scoreMethod(steps: SampleSteps, at: MethodIndex): Promise<Cell> {
  const { spec, sample } = steps;
  const { augmentation, rule, trained, subject } = await fit(steps, at);
  const { isControl } = augmenterFor(spec.augmenters[at.augmenter].name, spec.task);
  const cell: Cell = {
    augmentation,
    rule: rule && { p: rule.p, copies: rule.copies },
    dev: sample.dev && (await steps.predict(trained, sample.dev, subject)),
    test: sample.test && (await steps.predict(trained, sample.test, subject)),
    losses: trained.losses,
    measures: augmentation && !isControl ? await measureRows(steps, augmentation.added, subject) : undefined,
  };
  // A control may be the teacher of a cell that is added later, and any model of the final sample may be packaged.
  if (!isControl && !steps.isFinal) steps.discardLater(trained);
  return cell;
}

/**
 * Each fold's own model. Scoring has trained them already, so the steps are stored. A writer
 * that saw every row has no folds, and those of the same model without its rows stand in.
 */
async function fitFolds(steps: SampleSteps, peers: Sample[], at: MethodIndex): Promise<Fit[]> {
  const folds = peers.filter(({ fold }) => fold).map((fold) => ({ fold, methods: methodsOf(steps.spec, fold) }));
  const tried = folds.at(0)?.methods.filter(({ model }) => model === at.model) ?? [];
  const method = tried.find((each) => isMethod(each, at)) ?? tried.at(-1);
  const fits: Fit[] = [];
  for (const { fold } of folds.filter(({ methods }) => methods.some((each) => isMethod(each, method))))
    fits.push(await fit(steps.on(fold), method!));
  return fits;
}

/** The final model of a method. Without dev rows, its folds calibrate it. */
export async function packageMethod(
  steps: SampleSteps,
  peers: Sample[],
  at: MethodIndex,
): Promise<Packaged & { held: HeldOut }> {
  const { spec, sample } = steps;
  const { task, synonyms, textColumns } = spec;
  const { train, dev } = sample;
  const final = await fit(steps, at);
  const { augmentation, trained, subject } = final;
  const folds = dev ? [] : await fitFolds(steps, peers, at);
  const { members, fitted, trust, strays, held } = await calibrate(final, folds, peers.find(({ fold }) => !fold)?.test);

  const { name: augmenter } = spec.augmenters[at.augmenter];
  const parts = { model: trained.model, members, strays, added: augmentation?.added };
  const facts = { task, augmenter, train, synonyms, textColumns, fitted };
  const { model } = await steps.step(core.packageModel, { ...parts, ...facts });
  const size = spec.student && (await steps.step(core.measureSize, { model, rows: train }, subject)).size;
  return { model, trust, size, account: augmentation?.account, held };
}

/** Completes the `draft` of a run's report with its models, and gives each to its name if it has one. */
export async function publish({ records }: Runner, run: string, draft: BlobId, packages: Packages[]): Promise<Outcome> {
  const report = await records.completeReport(draft, packages);
  for (const [data, { best, register }] of packages.entries())
    if (best && register) await records.register({ ...register, run, data, model: best.model, report });
  const models = packages.map(({ best }) => best?.model ?? null);
  const students = packages.map(({ student }) => student?.model ?? null);
  return { state: 'finished', report, draft, models, students: students.some(Boolean) ? students : undefined };
}

export async function trainPipeline(runner: Runner, { run, concurrency }: PipelineInput): Promise<Outcome> {
  const { records } = runner;
  const { peers, ...final } = (await records.loadFinal(run, 0))!;
  const { recipe, register } = final.spec;
  const steps = new SampleSteps(runner, final, concurrency);

  async function score(sample: Sample, position: number): Promise<void> {
    for (const at of methodsOf(final.spec, sample))
      await records.recordCell(run, { data: 0, sample: position, ...at }, await scoreMethod(steps.on(sample), at));
  }
  await steps.restarting(() => pMap(peers, score, { concurrency }));
  const summary = await records.summarise(run);
  if ('failure' in summary) return { state: 'failed', ...summary.failure };

  const best = await steps.restarting(() => packageMethod(steps, peers, recipe!));
  await steps.discard();
  return publish(runner, run, summary.report, [{ best, register }]);
}
