import type { TaskName } from '../../spec/names.js';
import type { StepContext } from '../../spec/step.js';
import { loadNamed, saveAdded, type NamedRows } from '../stored-rows.js';
import { labelNameRows } from './names.js';

export async function nameRows(inputs: NamedRows & { task: TaskName }, { blobs }: StepContext) {
  const { rows, names, given } = await loadNamed(blobs, inputs);
  return saveAdded(blobs, labelNameRows(inputs.task, names, rows, given), { notes: [] });
}
