import type { TaskName } from '../data/tasks/task.js';
import type { AugmenterEntry } from './entry.js';
import type { AugmenterName } from './spec.js';
import * as table from './table.js';

/** A name has several entries where its method differs by task. */
export const AUGMENTERS = Object.fromEntries(
  Object.entries<AugmenterEntry | AugmenterEntry[]>(table).map(([name, entries]) => [name, [entries].flat()]),
) as Record<AugmenterName, AugmenterEntry[]>;

export const AUGMENTER_ENTRIES = Object.entries(AUGMENTERS).flatMap(([name, entries]) =>
  entries.map((entry): [string, AugmenterEntry] => [name, entry]),
);

/** The entry for a task, or the first if none suits it. */
export function augmenterFor(name: AugmenterName, task: TaskName): AugmenterEntry {
  return AUGMENTERS[name].find(({ tasks }) => tasks.includes(task)) ?? AUGMENTERS[name][0];
}

/** What an augmenter's gain is judged against in a run. One that uses the unlabelled texts must beat those alone. */
export function controlOf(
  name: AugmenterName,
  task: TaskName,
  others: readonly AugmenterName[],
): AugmenterName | undefined {
  const { control, options, needsUnlabelled } = augmenterFor(name, task);
  return 'unlabelled' in options && !needsUnlabelled && others.includes('self-training') ? 'self-training' : control;
}
