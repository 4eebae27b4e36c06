import {
  isRecipe,
  isRule,
  tuningGrid,
  type AugmenterName,
  type RuleName,
  type RuleSettings,
} from '../spec/augmenters.js';
import type { Augmentation, Cell, ModelSpec, Training } from '../spec/run-spec.js';
import { FAILURES } from '../spec/steps.js';
import { rootFailure } from './compute.js';
import { lambada } from './lambada.js';
import { SampleSteps, type SampleInput } from './sample-steps.js';

/** How often a sample starts over because an artifact went missing under it. Only the lost steps are computed again. */
const MOST_RESTARTS = 2;

async function augment(
  steps: SampleSteps,
  augmenter: AugmenterName,
  model: ModelSpec,
): Promise<Augmentation | undefined> {
  const { compute, spec } = steps;
  const { train, seed } = steps.sample;
  if (isRecipe(augmenter)) return lambada(steps, augmenter, model);
  if (augmenter === 'label-names')
    return compute.nameRows({ train, names: spec.names }, steps.place('naming the classes'));
  if (!isRule(augmenter)) return undefined;
  const rule = { name: augmenter, ...(spec.rules as RuleSettings) };
  return compute.applyRule({ train, rule, seed }, steps.place(`applying ${augmenter}`));
}

/** The settings of Dai & Adel's grid with the best F1 on dev; of equals, the first. */
async function tune(steps: SampleSteps, model: ModelSpec, name: RuleName): Promise<RuleSettings> {
  const tried: { settings: RuleSettings; f1: number }[] = [];
  for (const settings of tuningGrid(name)) {
    const title = `${model.name} with ${name}, p ${settings.p}, copies ${settings.copies}`;
    const { f1 } = await steps.evaluate(
      steps.training(model, { rule: { name, ...settings } }),
      steps.sample.dev!,
      title,
    );
    tried.push({ settings, f1 });
  }
  const best = tried.reduce((a, b) => (b.f1 > a.f1 ? b : a)).settings;
  await steps.discardModels(({ rule }) => rule?.name === name && (rule.p !== best.p || rule.copies !== best.copies));
  return best;
}

async function runCells(steps: SampleSteps): Promise<Cell[]> {
  const { spec, sample } = steps;
  const cells: Cell[] = [];
  for (const augmenter of spec.augmenters) {
    let augmentation: Augmentation | undefined;
    for (const model of spec.models) {
      const cell: Cell = { model: model.name, augmenter };
      let training: Training;
      if (isRule(augmenter)) {
        cell.rule = spec.rules === 'tuned' ? await tune(steps, model, augmenter) : spec.rules!;
        training = steps.training(model, { rule: { name: augmenter, ...cell.rule } });
      } else {
        // Only the paper's recipe depends on the model.
        if (!augmentation || augmenter === 'lambada-paper') augmentation = await augment(steps, augmenter, model);
        cell.augmentation = augmentation;
        training = steps.training(model, { added: augmentation?.added });
      }
      for (const part of ['dev', 'test'] as const) {
        const rows = sample[part];
        if (rows) cell[part] = (await steps.evaluate(training, rows, `${model.name} with ${augmenter}`)).predictions;
      }
      cells.push(cell);
    }
  }
  if (sample.fold !== undefined) await steps.discardModels();
  return cells;
}

/** Everything that is done with one set of training rows. */
export async function sampleWorkflow(input: SampleInput): Promise<Cell[]> {
  const { command, augmenters, models } = input.spec;
  for (let restarts = 0; ; restarts++) {
    try {
      const steps = new SampleSteps(input);
      if (command === 'run') return await runCells(steps);
      return [{ augmenter: augmenters[0], augmentation: await augment(steps, augmenters[0], models[0]) }];
    } catch (error) {
      if (rootFailure(error)?.type !== FAILURES.missingBlob || restarts === MOST_RESTARTS) throw error;
    }
  }
}
