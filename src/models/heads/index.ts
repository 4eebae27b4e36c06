import type { Prediction, Text } from '../../data/example.js';
import type { TaskName } from '../../spec/names.js';
import { TASKS } from '../../tasks/index.js';
import type { HeadName } from '../../tasks/task.js';
import type { Outputs } from '../model.js';
import { spansHead } from './crf.js';
import type { Head } from './head.js';
import { labelHead } from './label.js';

export const HEADS: Record<HeadName, Head> = { label: labelHead, spans: spansHead };

export const headsOf = (task: TaskName): Head[] => TASKS[task].heads.map((name) => HEADS[name]);

/** What the task's heads make of a model's scores, without probabilities. */
export function decode(task: TaskName, outputs: Outputs, texts: readonly Text[]): Prediction[] {
  const parts = headsOf(task).map((head) => head.decode(outputs, texts));
  return texts.map((_, i) => Object.assign({}, ...parts.map((part) => part[i])) as Prediction);
}
