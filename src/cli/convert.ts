import { counted, formatCount, printable } from '../base/messages.js';
import { readSettings } from '../base/settings.js';
import { convertDataset } from '../formats/convert.js';
import { readDataset, type ReadOptions } from '../formats/dataset.js';
import { printJson } from './output.js';

/** Writes the input's texts, labels and spans in another format. */
export async function convertCommand(
  input: string,
  output: string,
  options: ReadOptions & { to?: string; force?: boolean; json?: boolean },
): Promise<number> {
  const rules = { force: options.force, cache: readSettings(process.env).cache };
  const result = await convertDataset(await readDataset(input, options), output, options.to, rules);
  if (options.json) printJson(result);
  else {
    const rows = `${formatCount(result.written)} of ${counted(result.read, 'row')}`;
    console.log(`Wrote ${rows} to ${printable(result.path)} as ${result.format}.`);
    for (const note of [...result.notes, 'Other columns, ids and comments are not carried over.']) console.error(note);
  }
  return 0;
}
