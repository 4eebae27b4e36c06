import { InputError } from '../../base/errors.js';
import type { Example } from '../../data/example.js';
import { LIMITS } from '../../data/limits.js';
import { withoutSeen } from '../../data/splits.js';
import type { TaskName } from '../../data/tasks/task.js';
import { assertOffTopicFor, offTopicRows } from '../../evaluation/evaluate.js';
import type { Options } from '../options/index.js';

/** A run's off-topic texts. They set its threshold, so none of them is a test row. */
export async function offTopicFor(
  task: TaskName,
  options: Options,
  test: Example[] = [],
): Promise<Example[] | undefined> {
  if (options.offTopic === undefined) return undefined;
  if (options.targetAccuracy === undefined) throw new InputError('--off-topic needs --target-accuracy, such as 95');
  assertOffTopicFor(task);
  return withoutSeen(test, await offTopicRows(options.offTopic, options)).slice(0, LIMITS.unlabelled);
}
