// `run` compares methods on samples. Test rows only score: without dev rows, the first seed's training rows are
// cross-validated to choose the best method and to calibrate it.
import { augmenterFor } from '../../augmenters/index.js';
import type { AugmenterName } from '../../augmenters/spec.js';
import type { GeneratorFile } from '../../augmenters/writers/index.js';
import { InputError } from '../../base/errors.js';
import { distinct } from '../../base/hash.js';
import { counted } from '../../base/messages.js';
import { drawShots, withoutSeen } from '../../data/splits.js';
import type { TaskName } from '../../data/tasks/task.js';
import { MODELS } from '../../models/index.js';
import type { Named } from '../../models/variants.js';
import { isMethod, methodsOf, type MethodIndex } from '../../pipelines/cells.js';
import type { Split } from '../../pipelines/spec.js';
import { MODEL_OPTIONS, type Options } from '../options/index.js';
import { byRank } from '../report/best.js';
import { checkedChoices, expanded, type Facts } from './choices.js';
import { namesOf, whereScored, type CommandPlanner, type Draft } from './command.js';
import { defaultsFor } from './efforts.js';
import { sampleSeconds } from './estimate.js';
import { refuseUnscoredFile } from './generator-file.js';
import {
  calibrationFolds,
  devRowsFrom,
  drawAll,
  enoughOf,
  foldsOf,
  hasUnseen,
  NO_UNLABELLED,
  requireUnseen,
  withUnlabelled,
  type DrawnSample,
} from './samples.js';

/** Beside a test set, a rival gets folds if it costs at most this share of the best method, or this many seconds. */
const CHEAP = { share: 0.25, seconds: 3 };
/** A fold that holds this many rows can tell the methods that a user has named apart. */
const DECIDING_ROWS = 300;
/** The most rows of a class that train the classifier which measures label fidelity. */
const REFEREE_ROWS = 100;

/** `none` comes first, and after the others come the controls that they are judged against. */
function withControls(augmenters: Named<AugmenterName>[], task: TaskName): Named<AugmenterName>[] {
  const controls = augmenters.flatMap(({ name }) => augmenterFor(name, task).control ?? []);
  const lacking = controls.filter((control) => !augmenters.some(({ name }) => name === control));
  return distinct([{ name: 'none' }, ...augmenters, ...lacking.map((name) => ({ name }))]);
}

/** The effort's augmenters, less those that add little to so many rows, unless an option asks for one. */
function suitedAugmenters(options: Options, { task, tokens = 0 }: Facts): AugmenterName[] {
  const isAskedFor = (key: string) =>
    key !== 'unlabelled' && !(key in MODEL_OPTIONS) && options[key as keyof Options] !== undefined;
  const written: AugmenterName[] = options.generator === undefined ? [] : ['lambada'];
  return [...new Set([...defaultsFor(task, options.effort).augmenters, ...written])].filter((name) => {
    const { mostTokens = Infinity, options: takes } = augmenterFor(name, task);
    return tokens <= mostTokens || options.effort === 'best' || Object.keys(takes).some(isAskedFor);
  });
}

/** The effort's student, with its own augmenter if the run has that, and else with the best one. */
function studentOf(draft: Draft, { effort, model }: Options): MethodIndex | undefined {
  const student = defaultsFor(draft.task, effort).student;
  const own = model ? [] : methodsOf(draft).filter((at) => draft.models[at.model].name === student?.model);
  return own.find((at) => draft.augmenters[at.augmenter].name === student?.augmenter) ?? own.sort(byRank(draft)).at(0);
}

/** A few rows seldom overrule the ranks, so a rival is cross-validated only where that costs little or can decide. */
function withFoldMethods(draft: Draft, sample: DrawnSample, options: Options, student?: MethodIndex): DrawnSample {
  if (!sample.fold || sample.test) return sample;
  // The writer of a file has seen the rows that a fold holds out.
  const isFair = ({ augmenter }: MethodIndex) =>
    !(draft.augmenters[augmenter].generator as Partial<GeneratorFile> | undefined)?.file;
  const all = methodsOf(draft).filter(isFair);
  const isDeciding = sample.dev!.length >= DECIDING_ROWS && (options.model ?? options.augmenter);
  const [usual] = all.toSorted(byRank(draft));
  const cost = (at: MethodIndex) => sampleSeconds(draft, { ...sample, methods: [at] }, options);
  const budget = Math.max(CHEAP.seconds, CHEAP.share * cost(usual));
  const needsFold = sample.fold === 1 || options.targetAccuracy !== undefined;
  const methods = all.filter(
    (at) => isDeciding || byRank(draft)(at, usual) === 0 || cost(at) <= budget || (isMethod(at, student) && needsFold),
  );
  return methods.length < methodsOf(draft).length ? { ...sample, methods } : sample;
}

export const runPlanner: CommandPlanner = {
  choose(options, facts) {
    const { task, rowless } = facts;
    const defaults = defaultsFor(task, options.effort);
    const models = rowless ? [defaults.student?.model ?? [], defaults.teacher].flat() : defaults.models;
    const suited = rowless ? [] : suitedAugmenters(options, facts);
    const real: AugmenterName[] = options.unlabelled === undefined ? [] : ['self-training'];
    const augmenters = withControls(expanded(options.augmenter ?? [...suited, ...real]), task);
    const choices = checkedChoices({ models: expanded(options.model ?? models), augmenters }, options, facts, [
      refuseUnscoredFile(options),
    ]);
    const skipped = rowless || options.augmenter ? [] : defaults.augmenters.filter((name) => !suited.includes(name));
    if (skipped.length > 0)
      choices.notes.unshift(
        `The file is large, so the run leaves out ${skipped.join(' and ')}. --augmenter chooses other methods.`,
      );
    return choices;
  },
  trains: () => true,

  draw(task, files, options, { classRows, choosing, unlabelled }) {
    const drawn = drawAll(task, files, options);
    const leftOver = drawn.every(({ train, rest }) => hasUnseen(train, rest));
    const hidesLabels = unlabelled && !files.unlabelled;
    if (hidesLabels && !(leftOver && files.test)) throw new InputError(NO_UNLABELLED);
    const scoredOn: Split = files.test ? 'test file' : leftOver ? 'left-over rows' : 'cross-validation';
    const heldOut: Split = files.dev ? 'dev file' : files.test && leftOver ? 'left-over rows' : 'cross-validation';

    const ownDev = files.dev && withoutSeen(files.test ?? [], files.dev);
    const finalAt = drawn.length - (options.seeds ?? 1);
    const wholes = drawn.map(({ rest, ...sample }, i) => {
      const test = scoredOn === 'left-over rows' ? rest : files.test;
      const isHeld = heldOut === 'left-over rows' && (choosing || i === finalAt);
      const given = isHeld ? devRowsFrom(task, rest, sample.seed, hidesLabels) : ownDev;
      // A text that is also a test row does not choose.
      const dev = given && (isHeld || test === rest) ? withoutSeen(test!, given) : given;
      const whole = { ...sample, train: [...sample.train, ...classRows], test, dev };
      return withUnlabelled(whole, files, hidesLabels ? rest : undefined);
    });

    const final = { ...wholes[finalAt], test: undefined };
    if (files.train.length === 0 && !files.test) return { samples: [], final };
    const needsFolds = heldOut === 'cross-validation' && scoredOn !== heldOut;
    const folds = needsFolds ? enoughOf(calibrationFolds(task, final, classRows), options) : [];
    const scored =
      scoredOn === 'cross-validation' ? wholes.flatMap((whole) => foldsOf(task, whole, classRows, 'test')) : wholes;
    const samples = [...scored, ...folds];
    samples.forEach(requireUnseen);
    const canChoose = (choosing || files.dev) && !(needsFolds && folds.length === 0);
    return { samples, final, scoredOn, chosenOn: canChoose ? heldOut : undefined };
  },

  arrange(draft, options, { train, test }) {
    const { task } = draft;
    const student = studentOf(draft, options);
    // The referee learns from real rows that no sample has in full, and that are not test rows.
    const hasReferee = test && options.shots && MODELS.svm.tasks.includes(task);
    return {
      student,
      samples: draft.samples.map((sample) => withFoldMethods(draft, sample, options, student)),
      referee: hasReferee ? drawShots(withoutSeen(test, train), task, REFEREE_ROWS, 0).train : undefined,
    };
  },

  describe({ models, augmenters, samples, scoredOn }) {
    const scoring = scoredOn ? `, on ${counted(samples.length, 'sample')}, and score ${whereScored(scoredOn)}` : '';
    return `train ${namesOf(models)} with ${namesOf(augmenters)}${scoring}`;
  },
};
