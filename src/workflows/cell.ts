// One model with one augmenter on one sample.
import type { Augmented, Workflow } from '../augmenters/entry.js';
import { augmenterFor } from '../augmenters/index.js';
import { titleAt, type Cell, type Measures, type MethodIndex } from '../spec/cells.js';
import type { Additions, Augmentation, BlobId, ModelSpec } from '../spec/run-spec.js';
import * as core from '../steps/core.js';
import type { SampleSteps } from './sample-steps.js';

const REFEREE: ModelSpec = { name: 'svm' };

async function tune(steps: SampleSteps, at: MethodIndex, choices: Additions[]): Promise<Additions> {
  const { spec, sample } = steps;
  const tried = [];
  for (const [i, additions] of choices.entries()) {
    const subject = `${titleAt(spec, at)}, setting ${i + 1} of ${choices.length}`;
    const trained = await steps.train(spec.models[at.model], additions, subject);
    const predictions = await steps.predict(trained, sample.dev!, subject);
    const { f1 } = await steps.take(core.scoreF1, {
      task: spec.task,
      train: sample.train,
      rows: sample.dev!,
      predictions,
    });
    tried.push({ additions, trained, f1 });
  }
  const best = tried.reduce((a, b) => (b.f1 > a.f1 ? b : a));
  for (const each of tried) if (each !== best) steps.discardLater(each.trained);
  return best.additions;
}

function workflowOf(steps: SampleSteps, at: MethodIndex): Workflow {
  const { spec, sample } = steps;
  const { name } = spec.augmenters[at.augmenter];
  const judge = `the judge for ${name}`;
  return {
    ...{ name, spec, sample, model: spec.models[at.model] },
    step: (step, inputs) => steps.take(step, inputs),
    each: (step, all) => steps.takeEach(step, all),
    train: (model, additions = {}) => steps.train(model, additions, judge),
    read: (trained, texts, extras) => steps.read(trained, texts, `with ${judge}`, extras),
    tune: (choices) => tune(steps, at, choices),
  };
}

/** What the augmenter makes, as reviewers have left it. */
export async function augment(
  steps: SampleSteps,
  at: MethodIndex,
): Promise<{ augmentation?: Augmentation } & Additions> {
  const { task, rejected, corrected, augmenters } = steps.spec;
  const settings = augmenters[at.augmenter];
  const made: Augmented = await augmenterFor(settings.name, task).run(workflowOf(steps, at), settings);
  const { rule, losses } = made;
  if (!made.added) return { rule };
  const rows = { added: made.added, account: made.account!, dropped: made.dropped };
  const { added, account, dropped } =
    rejected || corrected ? await steps.take(core.applyReview, { ...rows, rejected, corrected }) : rows;
  const unreviewed = added === made.added ? undefined : made.added;
  return {
    augmentation: { added, account, dropped, losses, unreviewed, use: made.use?.length ? made.use : undefined },
    added,
    rule,
  };
}

async function measure(steps: SampleSteps, added: BlobId, subject: string): Promise<Measures> {
  const { referee } = steps.spec;
  const trained = referee && (await steps.train(REFEREE, {}, 'the referee', referee));
  const refereed = trained && (await steps.predict(trained, added, 'with the referee'));
  const inputs = { train: steps.sample.train, added, refereed };
  const { fidelity, novelty, diversity } = await steps.take(core.measure, inputs, subject);
  return { fidelity, novelty, diversity };
}

export async function runCell(steps: SampleSteps, at: MethodIndex): Promise<Cell> {
  const { spec, sample } = steps;
  const { augmentation, ...additions } = await augment(steps, at);
  if (spec.command === 'augment') return { augmentation };
  const subject = titleAt(spec, at);
  const { isControl } = augmenterFor(spec.augmenters[at.augmenter].name, spec.task);
  const trained = await steps.train(spec.models[at.model], additions, subject);
  const cell: Cell = {
    augmentation,
    rule: additions.rule && { p: additions.rule.p, copies: additions.rule.copies },
    dev: sample.dev && (await steps.predict(trained, sample.dev, subject)),
    test: sample.test && (await steps.predict(trained, sample.test, subject)),
    losses: trained.losses,
    measures: augmentation && !isControl ? await measure(steps, augmentation.added, subject) : undefined,
  };
  // A control may be the judge of a cell that is added later, and any model of the final sample may be handed over.
  if (!isControl && !steps.isFinal) steps.discardLater(trained);
  return cell;
}
