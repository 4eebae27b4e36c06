import type { Dataset } from './dataset.js';
import type { Example } from './example.js';
import { formatNamed } from './formats/catalogue.js';
import type { Writer } from './formats/format.js';

/** The data set as if its file held only the rows of these examples, with no other columns. */
export async function subsetOf(dataset: Dataset, chosen: readonly Example[]): Promise<Dataset> {
  const ids = new Set(chosen.map(({ id }) => id));
  const isChosen = (_: unknown, i: number) => ids.has(dataset.examples[i].id);
  const rowOf = dataset.file.rowOf.filter(isChosen);
  const rows = [...new Set(rowOf)];
  const writer = (await formatNamed(dataset.format).load()).create?.(rows);
  const appender: Writer | undefined = writer && { ...writer, write: (added) => writer.write([...rows, ...added]) };
  return { ...dataset, examples: dataset.examples.filter(isChosen), file: { ...dataset.file, rows, rowOf, appender } };
}
