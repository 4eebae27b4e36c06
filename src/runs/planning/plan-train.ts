// `train` has one recipe. Beside its final model it trains only what an honest score needs: nothing if there are dev
// rows, and else the fewest folds that hold out enough rows.
import { augmenterFor } from '../../augmenters/index.js';
import type { AugmenterName } from '../../augmenters/spec.js';
import { InputError } from '../../base/errors.js';
import { withoutSeen } from '../../data/splits.js';
import { titleAt } from '../../pipelines/cells.js';
import type { Options } from '../options/index.js';
import { checkedChoices, expanded } from './choices.js';
import { refuseSeveral, whereScored, type CommandPlanner } from './command.js';
import { defaultsFor } from './efforts.js';
import { isGeneratorFile, refuseUnscoredFile } from './generator-file.js';
import {
  calibrationFolds,
  devRowsFrom,
  drawAll,
  enoughOf,
  FOLDS,
  foldsOf,
  hasUnseen,
  NO_UNLABELLED,
  requireUnseen,
  withUnlabelled,
  type DrawnSample,
} from './samples.js';

/** A fold of a large file holds about this many rows, so that its model is nearly the final one. */
const FOLD_ROWS = 1_000;
/** The most that are trained if they neither score nor set a threshold. */
const CALIBRATION_FOLDS = 2;

function augmenterOf({ generator, unlabelled }: Options, usual: AugmenterName): AugmenterName {
  if (generator !== undefined) return 'lambada';
  return unlabelled === undefined ? usual : 'self-training';
}

export const trainPlanner: CommandPlanner = {
  /** An augmenter that brings rows of its own comes after the usual one, against which its gain is measured. */
  choose(options, facts) {
    const { task, rowless, named } = facts;
    const { models, teacher, baseline } = defaultsFor(task, options.effort);
    const lacksNames = (rowless || !named) && augmenterFor(baseline, task).names === 'needed';
    const usual = lacksNames ? 'none' : baseline;
    const [augmenter] = expanded(options.augmenter ?? [augmenterOf(options, usual)]);
    const { options: takes } = augmenterFor(augmenter.name, task);
    const hasGain = 'generator' in takes || 'unlabelled' in takes;
    const chosen = {
      models: expanded(options.model ?? [rowless ? teacher : models.at(-1)!]),
      augmenters: hasGain ? [{ name: usual }, augmenter] : [augmenter],
    };
    return checkedChoices(chosen, options, facts, [
      refuseSeveral('train', options),
      options.register !== undefined && refuseUnscoredFile(options),
    ]);
  },
  trains: () => true,

  draw(task, files, options, { classRows, unlabelled }) {
    const [{ rest, ...drawn }] = drawAll(task, files, options);
    const hidesLabels = unlabelled && !files.unlabelled;
    // Whoever wrote a file of new rows may have seen all of the user's file.
    const hasRest = hasUnseen(drawn.train, rest) && !isGeneratorFile(options.generator);
    if (hidesLabels && !(hasRest && files.test)) throw new InputError(NO_UNLABELLED);
    const given = files.dev ?? (hasRest ? devRowsFrom(task, rest, drawn.seed, hidesLabels) : undefined);
    const dev = given && withoutSeen(files.test ?? [], given);
    const sample = { ...drawn, train: [...drawn.train, ...classRows], dev, test: files.test ?? dev };
    const whole = withUnlabelled(sample, files, hidesLabels ? rest : undefined);
    requireUnseen(whole);
    const final = { ...whole, test: undefined };

    if (dev)
      return {
        samples: [whole],
        final,
        scoredOn: files.test ? 'test file' : files.dev ? 'dev file' : 'left-over rows',
      };
    if (files.train.length === 0) return { samples: [whole], final, scoredOn: files.test && 'test file' };
    const count = Math.max(FOLDS, Math.round(drawn.train.length / FOLD_ROWS));
    const folds = files.test
      ? calibrationFolds(task, final, classRows, count)
      : foldsOf(task, final, classRows, 'test', count);
    const onlyCalibrates = files.test && options.targetAccuracy === undefined;
    const needed = enoughOf(folds, options).slice(0, onlyCalibrates ? CALIBRATION_FOLDS : undefined);
    return {
      samples: [whole, ...needed.map((fold) => ({ ...fold, brief: true as const }))],
      final,
      scoredOn: files.test ? 'test file' : 'cross-validation',
    };
  },

  /** A writer has seen every row, so its rows would give away those that a fold holds out. */
  arrange({ task, augmenters, samples }) {
    const first = { model: 0, augmenter: 0 };
    const recipe = { model: 0, augmenter: augmenters.length - 1 };
    const isWritten = 'generator' in augmenterFor(augmenters[recipe.augmenter].name, task).options;
    const methodsOn = ({ fold, test }: DrawnSample) => {
      if (fold) return [isWritten ? first : recipe];
      return test ? undefined : [recipe];
    };
    return { recipe, samples: samples.map((sample) => ({ ...sample, methods: methodsOn(sample) })) };
  },

  describe(spec) {
    const scoring = spec.scoredOn ? `, and score it ${whereScored(spec.scoredOn)}` : '';
    return `train ${titleAt(spec, spec.recipe!)}${scoring}`;
  },
};
