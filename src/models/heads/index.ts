import type { Example, Prediction, Text } from '../../data/example.js';
import type { TaskName } from '../../spec/names.js';
import { TASKS } from '../../tasks/index.js';
import type { HeadName } from '../../tasks/task.js';
import type { Outputs } from '../model.js';
import { spansHead } from './crf.js';
import type { Head } from './head.js';
import { labelHead } from './label.js';
import { labelsHead } from './labels.js';

export const HEADS: Record<HeadName, Head> = { label: labelHead, labels: labelsHead, spans: spansHead };

export const headsOf = (task: TaskName): Head[] => TASKS[task].heads.map((name) => HEADS[name]);

/** What the task's heads make of a model's scores, without probabilities. */
export function decode(task: TaskName, outputs: Outputs, texts: readonly Text[]): Prediction[] {
  const parts = headsOf(task).map((head) => head.decode(outputs, texts));
  return texts.map((_, i) => Object.assign({}, ...parts.map((part) => part[i])) as Prediction);
}

/** The annotations that they give each text, as a row that another model can learn from. */
export function teach(task: TaskName, outputs: Outputs, texts: readonly Text[]): Partial<Example>[] {
  const parts = headsOf(task).map((head) => head.teach(outputs, texts));
  return texts.map((_, i) => Object.assign({}, ...parts.map((part) => part[i])) as Partial<Example>);
}
