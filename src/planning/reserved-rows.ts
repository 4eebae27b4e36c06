import { InputError } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import { namesIn, textKey, type Example } from '../data/example.js';
import { listed } from '../data/printable.js';
import { counted } from '../data/problems.js';

const ONE_IN = 5;

/** It depends on the name and the text alone, so no later version trains on a row that an earlier one was scored on. */
export const isReserved = (name: string, text: string) =>
  parseInt(sha256(`${name}\n${textKey(text)}`).slice(0, 8), 16) % ONE_IN === 0;

/** Splits the rows of a named model that has no test file. */
export function reserveRows(name: string, rows: Example[], note: (message: string) => void) {
  const [train, test] = [false, true].map((is) => rows.filter(({ text }) => isReserved(name, text) === is));
  if (train.length === 0 || test.length === 0) {
    throw new InputError(
      `${name} reserves one row in ${ONE_IN} to compare its versions on, and ${counted(rows.length, 'row')} are too few. Give --test.`,
    );
  }
  note(
    `${name} reserves ${counted(test.length, 'row')} of ${rows.length} to compare its versions on. With --test, all would train.`,
  );
  const taught = new Set(train.flatMap(namesIn));
  const lost = [...new Set(test.flatMap(namesIn))].filter((each) => !taught.has(each));
  if (lost.length > 0)
    note(`warning: every row of ${listed(lost)} is reserved, so the model cannot learn it. Add rows, or give --test.`);
  return { train, test };
}
