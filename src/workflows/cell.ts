// One model with one augmenter on one sample.
import {
  AUGMENTERS,
  countingOf,
  DEFAULT_RULE_SETTINGS,
  isRival,
  isRule,
  tuningGrid,
  type RuleName,
  type RuleSettings,
} from '../spec/augmenters.js';
import { pairingTitle, type CellAddress, type Pairing } from '../spec/cells.js';
import type { Augmentation, BlobId, ModelSpec, RunSpec, Training } from '../spec/run-spec.js';
import { lambada, lambadaForEntities, nameRows } from './lambada.js';
import type { SampleSteps } from './sample-steps.js';

/** A rule, with the user's names if it replaces mentions. */
export function ruleOf(
  spec: Pick<RunSpec, 'mentions' | 'rejected'>,
  name: RuleName,
  settings: RuleSettings,
): NonNullable<Training['rule']> {
  const mentions = AUGMENTERS[name].takes?.includes('mentions') ? spec.mentions : undefined;
  return { name, ...settings, mentions, rejected: spec.rejected };
}

async function makeRows(steps: SampleSteps, at: Pairing): Promise<Augmentation | undefined> {
  const augmenter = steps.spec.augmenters[at.augmenter];
  const { name, rule, perClass, share, p, masked } = augmenter;
  const { train, seed } = steps.sample;
  if (name === 'none') return undefined;
  if (name === 'label-names') return nameRows(steps);
  if (isRule(name))
    return steps.take(
      'applyRule',
      { train, rule: ruleOf(steps.spec, name, rule as RuleSettings), seed },
      `applying ${name}`,
    );
  if (steps.spec.task === 'ner') return lambadaForEntities(steps, augmenter);
  if (!isRival(name)) return lambada(steps, augmenter, steps.spec.models[at.model]);
  return steps.take(
    'applyRival',
    { name, train, recipe: countingOf(name), perClass, share, p, masked, seed },
    `applying ${name}`,
  );
}

export async function augment(steps: SampleSteps, at: Pairing): Promise<Augmentation | undefined> {
  const [augmentation, { rejected }] = [await makeRows(steps, at), steps.spec];
  return augmentation && rejected
    ? steps.take('applyReview', { augmentation, rejected }, 'applying the review')
    : augmentation;
}

/** The training of Dai & Adel's grid with the best F1 on dev; of equals, the first. */
async function tune(steps: SampleSteps, model: ModelSpec, name: RuleName): Promise<Training> {
  const tried: { training: Training; f1: number }[] = [];
  for (const { p, copies } of tuningGrid(name)) {
    const training = steps.training(model, { rule: ruleOf(steps.spec, name, { p, copies }) });
    const title = `${model.name} with ${name}, p ${p}, copies ${copies}`;
    tried.push({ training, f1: (await steps.take('evaluate', { training, rows: steps.sample.dev! }, title)).f1 });
  }
  const best = tried.reduce((a, b) => (b.f1 > a.f1 ? b : a)).training;
  for (const { training } of tried) if (training !== best) steps.discardLater(training);
  return best;
}

/** The rules add their sentences afresh at each epoch, so they have no augmentation. */
async function prepare(steps: SampleSteps, at: Pairing): Promise<{ training: Training; augmentation?: Augmentation }> {
  const [{ name, rule }, model] = [steps.spec.augmenters[at.augmenter], steps.spec.models[at.model]];
  if (isRule(name)) {
    return {
      training:
        rule === 'tuned'
          ? await tune(steps, model, name)
          : steps.training(model, { rule: ruleOf(steps.spec, name, rule!) }),
    };
  }
  const augmentation = await augment(steps, at);
  // For entities, `lambada` trains on some of the rules' copies too.
  const besides =
    augmentation && steps.spec.task === 'ner' ? ruleOf(steps.spec, 'all', DEFAULT_RULE_SETTINGS) : undefined;
  return { training: steps.training(model, { added: augmentation?.added, rule: besides }), augmentation };
}

export async function runCell(steps: SampleSteps, address: CellAddress): Promise<void> {
  const { run, spec, sample } = steps.input;
  const { training, augmentation } = await prepare(steps, address);
  const measured = AUGMENTERS[spec.augmenters[address.augmenter].name].kind !== 'control';
  const work = {
    run,
    address,
    training,
    augmentation,
    dev: sample.dev,
    test: sample.test,
    measured,
    referee: spec.referee,
  };
  await steps.take('runCell', work, pairingTitle(spec, address));
  // A control may be the judge of a cell that is added later, and any model of the final sample may be handed over.
  if (measured && (sample.train !== spec.final?.train || sample.seed !== spec.final.seed)) steps.discardLater(training);
}

/** The blob of the model that is handed over. */
export async function handOver(steps: SampleSteps, at: Pairing): Promise<BlobId> {
  const { training } = await prepare(steps, at);
  const augmenter = steps.spec.augmenters[at.augmenter].name;
  return (await steps.take('handOver', { training, augmenter }, `training the best, ${pairingTitle(steps.spec, at)}`))
    .model;
}
