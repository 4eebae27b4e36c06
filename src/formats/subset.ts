import type { Example } from '../data/example.js';
import { hasSpans } from '../data/row.js';
import { formatNamed } from './codecs/catalogue.js';
import type { Writer } from './codecs/format.js';
import type { Dataset } from './dataset.js';

/** The data set as if its file had been written afresh from its rows, with no other columns. */
async function rowsAlone(dataset: Dataset): Promise<Dataset> {
  const { rows, blocks } = dataset.file;
  const { holds, ...format } = formatNamed(dataset.format);
  // A table that is written afresh has no place for entities.
  const canHold = dataset.file.appender && (holds.includes('spans') || !hasSpans(rows));
  const writer = canHold ? (await format.load()).create?.(rows, blocks) : undefined;
  const appender: Writer | undefined = writer && { ...writer, write: (added) => writer.write([...rows, ...added]) };
  return { ...dataset, file: { ...dataset.file, appender } };
}

/** The same with only the rows of these examples. */
export function subsetOf(dataset: Dataset, chosen: readonly Example[]): Promise<Dataset> {
  const ids = new Set(chosen.map(({ id }) => id));
  const isChosen = (_: unknown, i: number) => ids.has(dataset.examples[i].id);
  const rowOf = dataset.file.rowOf.filter(isChosen);
  const file = { ...dataset.file, rows: [...new Set(rowOf)], rowOf };
  return rowsAlone({ ...dataset, examples: dataset.examples.filter(isChosen), file });
}
