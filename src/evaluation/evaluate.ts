// A stored or exported model's scores on a labelled file.
import type { Precision } from '../base/device.js';
import { InputError } from '../base/errors.js';
import { errorAt } from '../base/messages.js';
import { allNamesIn, USER, type Example, type Prediction } from '../data/example.js';
import { TASKS } from '../data/tasks/index.js';
import type { Scores } from '../data/tasks/tally.js';
import type { Confusion, TaskName } from '../data/tasks/task.js';
import { readDataset, type ReadOptions } from '../formats/dataset.js';
import { readTextList } from '../formats/texts.js';
import { likeliest } from '../inference/answers.js';
import type { Scorer } from '../inference/outputs.js';
import { checkThreshold, namesOf } from '../inference/predictor.js';
import { typesOf } from '../inference/tags.js';
import { openModel, type ModelSource } from '../models/load.js';
import { wasTrainedOn } from '../models/packed-model.js';
import { releasing } from '../nn/program.js';
import { estimateOf, type Estimate } from './estimate.js';
import { confusionsIn, score } from './scores.js';
import { assess, type Assessment } from './trust.js';

export interface EvaluateOptions extends Omit<ReadOptions, 'task'> {
  /** A file of texts that the model should not answer. */
  offTopic?: string;
  /** In place of the model's own. */
  threshold?: number;
  precision?: Precision;
}

type Truth = Pick<Example, 'label' | 'labels' | 'spans'>;

/** Scores are from 0 to 100. They count every row by its likeliest answer, whether or not the model would give it. */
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
}

export async function evaluate(source: ModelSource, file: string, options: EvaluateOptions = {}): Promise<Evaluation> {
  checkThreshold(options.threshold);
  if (options.offTopic !== undefined) assertOffTopicFor(source.task);
  return releasing(await openModel(source, options.precision), (model) => evaluateOpen(source, model, file, options));
}

async function evaluateOpen(
  source: ModelSource,
  model: Scorer,
  file: string,
  options: EvaluateOptions,
): Promise<Evaluation> {
  const { task } = source;
  const { offTopic: offTopicFile, threshold, precision, ...reading } = options;

  const dataset = await readDataset(file, { ...reading, task }, { names: namesOf(model) });
  const own = dataset.examples.filter(({ origin }) => origin === USER);
  const isSeen = wasTrainedOn(source);
  const rows = own.filter(({ text }) => !isSeen(text));
  if (own.length === 0) throw errorAt(file, undefined, `no row of your own has what ${TASKS[task].words.task} need`);
  if (rows.length === 0) throw errorAt(file, undefined, 'the model was trained on every row of it; give other rows');
  const strays = offTopicFile === undefined ? undefined : await offTopicRows(offTopicFile, reading);

  const outputs = await model.infer(rows);
  const offTopic = strays && { outputs: await model.infer(strays), rows: strays };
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
    score: estimateOf(task, [{ gold: rows, predicted }]),
    majority: TASKS[task].majority?.(rows),
    ...assess([{ model: source, held: [{ outputs, rows }], offTopic }], threshold),
    confusions: confusionsIn(task, rows, predicted),
    mistakes: mistakes.sort((a, b) => (b.predicted.probability ?? 0) - (a.predicted.probability ?? 0)),
    leftOut: {
      trainedOn: source.trainedOn && own.length - rows.length,
      added: dataset.examples.length - own.length,
      unusable: dataset.file.rows.length - new Set(dataset.file.rowOf).size,
    },
    unknownLabels: [...new Set(rows.flatMap(allNamesIn))].filter((name) => !known.has(name)).sort(),
  };
}

export function assertOffTopicFor(task: TaskName): void {
  if (TASKS[task].annotations.includes('labels')) return;
  throw new InputError(`--off-topic is not for ${TASKS[task].words.task}; add such texts as rows with no mention`);
}

export async function offTopicRows(path: string, options: ReadOptions): Promise<Example[]> {
  return (await readTextList(path, options)).map((text, i) => ({ id: String(i + 1), text, origin: USER }));
}
