import { InputError } from '../base/errors.js';
import type { ReadOptions } from '../data/dataset.js';
import { USER, type Example } from '../data/example.js';
import { LIMITS } from '../data/limits.js';
import { seenInTrain } from '../data/splits.js';
import { readTextList } from '../data/text-list.js';
import type { Options } from '../options/index.js';
import type { TaskName } from '../spec/names.js';
import { TASKS } from '../tasks/index.js';

export function assertOffTopicFor(task: TaskName): void {
  if (TASKS[task].annotations.includes('labels')) return;
  throw new InputError(`--off-topic is not for ${TASKS[task].words.task}; add such texts as rows with no mention`);
}

export async function offTopicRows(path: string, options: ReadOptions): Promise<Example[]> {
  return (await readTextList(path, options)).map((text, i) => ({ id: String(i + 1), text, origin: USER }));
}

/** A run's off-topic texts. They set its threshold, so none of them is a test row. */
export async function offTopicFor(
  task: TaskName,
  options: Options,
  test: Example[] = [],
): Promise<Example[] | undefined> {
  if (options.offTopic === undefined) return undefined;
  if (options.targetAccuracy === undefined) throw new InputError('--off-topic needs --target-accuracy, such as 95');
  assertOffTopicFor(task);
  const rows = await offTopicRows(options.offTopic, options);
  const seen = seenInTrain(test, rows);
  return rows.filter((_, i) => !seen[i]).slice(0, LIMITS.unlabelled);
}
