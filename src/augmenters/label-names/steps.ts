import type { StepContext } from '../../spec/step.js';
import { loadNamed, saveAdded, type NamedRows } from '../stored-rows.js';
import { labelNameRows } from './names.js';

export async function nameRows(inputs: NamedRows, { blobs }: StepContext) {
  const { rows, names } = await loadNamed(blobs, inputs);
  return saveAdded(blobs, labelNameRows(names, rows), { notes: [] });
}
