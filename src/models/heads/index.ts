import type { Example, Text } from '../../data/example.js';
import { TASKS } from '../../data/tasks/index.js';
import type { HeadName, TaskName } from '../../data/tasks/task.js';
import type { Outputs } from '../../inference/outputs.js';
import { spansHead } from './crf.js';
import type { Head } from './head.js';
import { labelHead } from './label.js';
import { labelsHead } from './labels.js';

const HEADS: Record<HeadName, Head> = { label: labelHead, labels: labelsHead, spans: spansHead };

export const headsOf = (task: TaskName): Head[] => TASKS[task].heads.map((name) => HEADS[name]);

/** The annotations that the task's heads give each text, as a row that another model can learn from. */
export function teach(task: TaskName, outputs: Outputs, texts: readonly Text[]): Partial<Example>[] {
  const parts = headsOf(task).map((head) => head.teach(outputs, texts));
  return texts.map((_, i) => Object.assign({}, ...parts.map((part) => part[i])) as Partial<Example>);
}
