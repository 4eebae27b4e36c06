// The pipeline of `augment`: an augmenter makes rows, and then the reviewers' decisions apply to them.
import type { Augmented, AugmenterContext } from '../augmenters/entry.js';
import { augmenterFor } from '../augmenters/index.js';
import { applyRule } from '../augmenters/rules/entry.js';
import type { Additions, Augmentation, Rule } from '../augmenters/spec.js';
import { titleAt, type MethodIndex } from './cells.js';
import type { PipelineInput, Runner } from './runner.js';
import { SampleSteps } from './sample-steps.js';
import type { Outcome } from './spec.js';
import * as core from './steps/core.js';

/** Of these additions, those that give the model the best F1 on the dev rows. */
async function tune(steps: SampleSteps, at: MethodIndex, choices: Additions[]): Promise<Additions> {
  const { spec, sample } = steps;
  const rows = sample.dev!;
  const tried = [];
  for (const [i, additions] of choices.entries()) {
    const subject = `${titleAt(spec, at)}, setting ${i + 1} of ${choices.length}`;
    const trained = await steps.train(spec.models[at.model], additions, subject);
    const predictions = await steps.predict(trained, rows, subject);
    const { f1 } = await steps.step(core.scoreF1, { task: spec.task, train: sample.train, rows, predictions });
    tried.push({ additions, trained, f1 });
  }
  const best = tried.reduce((a, b) => (b.f1 > a.f1 ? b : a));
  for (const each of tried) if (each !== best) steps.discardLater(each.trained);
  return best.additions;
}

function runAugmenter(steps: SampleSteps, at: MethodIndex): Promise<Augmented> {
  const { spec, sample } = steps;
  const settings = spec.augmenters[at.augmenter];
  const teacher = `the teacher for ${settings.name}`;
  const context: AugmenterContext = {
    name: settings.name,
    spec,
    sample,
    model: spec.models[at.model],
    step: (step, inputs) => steps.step(step, inputs),
    each: (step, all) => steps.each(step, all),
    train: (model, additions = {}) => steps.train(model, additions, teacher),
    infer: (trained, texts, extras) => steps.infer(trained, texts, `with ${teacher}`, extras),
    tune: (choices) => tune(steps, at, choices),
  };
  return augmenterFor(settings.name, spec.task).run(context, settings);
}

async function reviewed(steps: SampleSteps, made: Augmentation): Promise<Augmentation> {
  const { rejected, corrected } = steps.spec;
  const rows = { added: made.added, account: made.account, dropped: made.dropped };
  const { added, account, dropped } =
    rejected || corrected ? await steps.step(core.applyReview, { ...rows, rejected, corrected }) : rows;
  return {
    added,
    account,
    dropped,
    nearMisses: made.nearMisses,
    losses: made.losses,
    unreviewed: added === made.added ? undefined : made.added,
    use: made.use?.length ? made.use : undefined,
  };
}

/** What a model learns from beside the sample's rows: new rows, a rule that draws fresh ones at every epoch, or both. */
export async function augment(
  steps: SampleSteps,
  at: MethodIndex,
): Promise<{ augmentation?: Augmentation; rule?: Rule }> {
  const made = await runAugmenter(steps, at);
  return { rule: made.rule, augmentation: made.added ? await reviewed(steps, made as Augmentation) : undefined };
}

/** The rows for a file. A rule gives those of its first epoch, and the review then counts what it takes out of them. */
async function rowsToWrite(steps: SampleSteps, at: MethodIndex): Promise<Augmentation> {
  const { augmentation, rule } = await augment(steps, at);
  if (augmentation) return augmentation;
  const { train, seed } = steps.sample;
  const drawing = { ...rule!, rejected: undefined, names: undefined };
  return reviewed(steps, await steps.step(applyRule, { train, rule: drawing, seed }));
}

export async function augmentPipeline(runner: Runner, { run, concurrency }: PipelineInput): Promise<Outcome> {
  const { records } = runner;
  const address = { data: 0, sample: 0, model: 0, augmenter: 0 };
  const steps = new SampleSteps(runner, await records.loadSample(run, address), concurrency);
  const augmentation = await steps.restarting(() => rowsToWrite(steps, address));
  await records.recordCell(run, address, { augmentation });
  await steps.discard();
  const summary = await records.summarise(run);
  return 'failure' in summary ? { state: 'failed', ...summary.failure } : { state: 'finished', report: summary.report };
}
