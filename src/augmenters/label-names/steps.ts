import type { StepContext } from '../../base/step.js';
import type { TaskName } from '../../data/tasks/task.js';
import { loadNamed, saveAdded, type NamedRows } from '../stored-rows.js';
import { labelNameRows } from './names.js';

export async function nameRows(inputs: NamedRows & { task: TaskName }, { blobs }: StepContext) {
  const { rows, names, given } = await loadNamed(blobs, inputs);
  return saveAdded(blobs, labelNameRows(inputs.task, names, rows, given), { notes: [] });
}
