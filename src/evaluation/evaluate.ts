// A stored or exported model's scores on a labelled file.
import type { Precision } from '../base/device.js';
import { InputError } from '../base/errors.js';
import { errorAt, quoted } from '../base/messages.js';
import { allNamesIn, USER, type Example, type Prediction } from '../data/example.js';
import { TASKS } from '../data/tasks/index.js';
import type { Scores } from '../data/tasks/tally.js';
import type { Confusion, TaskName } from '../data/tasks/task.js';
import { readDataset, type ReadOptions } from '../formats/dataset.js';
import { likeliest } from '../inference/answers.js';
import type { Scorer } from '../inference/outputs.js';
import { checkThreshold, namesOf } from '../inference/predictor.js';
import { typesOf } from '../inference/tags.js';
import { openModel, type ModelSource } from '../models/load.js';
import { wasTrainedOn } from '../models/packed-model.js';
import { releasing } from '../nn/program.js';
import { estimateOf, type Estimate } from './estimate.js';
import { assertScopeFor, offTopicRows, outOfScopeLabels, splitByScope, type ScopeOptions } from './out-of-scope.js';
import { confusionsIn, score } from './scores.js';
import { assess, type Assessment } from './trust.js';

export interface EvaluateOptions extends Omit<ReadOptions, 'task'>, ScopeOptions {
  /** In place of the model's own. */
  threshold?: number;
  precision?: Precision;
}

type Truth = Pick<Example, 'label' | 'labels' | 'spans'>;

/** Scores are from 0 to 100. They count every row in scope by its likeliest answer, whether or not it would be given. */
export interface Evaluation extends Scores, Assessment {
  task: TaskName;
  /** The headline score, with its interval. */
  score: Estimate;
  /** The headline score of always answering the commonest class. */
  majority?: number;
  /** The commonest first. */
  confusions: (Confusion & { count: number })[];
  /** The surest first. */
  mistakes: ({ id: string; text: string; predicted: Prediction } & Truth)[];
  /** The rows that were not scored. `trainedOn` is absent if the model cannot know its training rows. */
  leftOut: { trainedOn?: number; added: number; unusable: number };
  /** Those of the file that the model has never seen. Their rows count as mistakes. */
  unknownLabels: string[];
  /** The rows that should get no answer, and their labels, if there are any. */
  outOfScope?: { rows: number; labels: string[] };
}

export async function evaluate(source: ModelSource, file: string, options: EvaluateOptions = {}): Promise<Evaluation> {
  checkThreshold(options.threshold);
  assertScopeFor(source.task, options);
  return releasing(await openModel(source, options.precision), (model) => evaluateOpen(source, model, file, options));
}

async function evaluateOpen(
  source: ModelSource,
  model: Scorer,
  file: string,
  options: EvaluateOptions,
): Promise<Evaluation> {
  const { task } = source;
  const { offTopic, outOfScope: named, threshold, precision, ...reading } = options;
  if (model.labels.includes(named!))
    throw new InputError(`${quoted(named!)} is a class of this model. Train it again with --out-of-scope.`);

  const whole = await readDataset(file, { ...reading, task }, { names: namesOf(model) });
  const silent = outOfScopeLabels(whole.examples, named).filter((label) => !model.labels.includes(label));
  const { dataset, outOfScope: marked } = splitByScope(whole, silent);
  const own = dataset.examples.filter(({ origin }) => origin === USER);
  const isSeen = wasTrainedOn(source);
  const rows = own.filter(({ text }) => !isSeen(text));
  if (own.length === 0) throw errorAt(file, undefined, `no row of your own has what ${TASKS[task].words.task} need`);
  if (rows.length === 0) throw errorAt(file, undefined, 'the model was trained on every row of it; give other rows');
  const allStrays = [...marked, ...(await offTopicRows(offTopic, reading))];
  const strays = allStrays.filter(({ text }) => !isSeen(text));

  const outputs = await model.infer(rows);
  const outOfScope = strays.length > 0 ? [{ outputs: await model.infer(strays), rows: strays }] : [];
  const predicted = likeliest(source, outputs, rows);
  const known = new Set([...outputs.labels, ...typesOf(outputs.tags)]);
  const mistakes = rows.flatMap((row, i) => {
    const { id, text, label, labels, spans } = row;
    const { probabilities, ...answer } = predicted[i];
    return TASKS[task].confusionsIn(row, answer).length > 0
      ? { id, text, label, labels, spans, predicted: answer }
      : [];
  });
  return {
    task,
    ...score(task, rows, predicted),
    score: estimateOf(task, { gold: rows, predicted }),
    majority: TASKS[task].majority?.(rows),
    ...assess([{ model: source, held: [{ outputs, rows }], outOfScope }], threshold),
    confusions: confusionsIn(task, rows, predicted),
    mistakes: mistakes.sort((a, b) => (b.predicted.probability ?? 0) - (a.predicted.probability ?? 0)),
    leftOut: {
      trainedOn: source.trainedOn && own.length - rows.length + allStrays.length - strays.length,
      added: dataset.examples.length - own.length,
      unusable: whole.file.rows.length - new Set(whole.file.rowOf).size,
    },
    unknownLabels: [...new Set(rows.flatMap(allNamesIn))].filter((name) => !known.has(name)).sort(),
    outOfScope: strays.length > 0 ? { rows: strays.length, labels: marked.length > 0 ? silent : [] } : undefined,
  };
}
