import { groupBy } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import { counted } from '../../base/messages.js';
import { allNamesIn, foldedText, textKey, type Example } from '../../data/example.js';
import { wholeDocuments } from '../../data/splits.js';
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';

const ONE_IN = 5;
/** With fewer, the hash too often reserves no document, or most of them. */
const FEWEST_DOCUMENTS = 10;

/** It depends on the name and the text alone, so the reserved rows of one version are those of the next. */
export const isReserved = (name: string, text: string) =>
  parseInt(sha256(`${name}\n${foldedText(text)}`).slice(0, 8), 16) % ONE_IN === 0;

/** A text is reserved in all its spellings if it is in one. A document follows its first sentence. */
function reservedGroups(name: string, rows: Example[]): Example[][] {
  const texts = (some: Example[]) =>
    [...groupBy(some, ({ text }) => textKey(text)).values()].filter((same) =>
      same.some(({ text }) => isReserved(name, text)),
    );
  const { documents, single } = wholeDocuments(rows);
  if (documents.length < FEWEST_DOCUMENTS) return texts(rows);
  // Documents that share a heading would otherwise all go one way.
  const openings = groupBy(documents, ([{ text }]) => textKey(text));
  const telling = (document: Example[]) =>
    openings.get(textKey(document[0].text))!.length === 1
      ? document[0].text
      : document.map(({ text }) => text).join(' ');
  const reserved = documents.filter((document) => isReserved(name, telling(document)));
  return reserved.length > 0 ? [...reserved, ...texts(single)] : texts(rows);
}

/** Splits the rows of a named model that has no test file. Every class or entity type keeps a row to learn from. */
export function reserveRows(name: string, rows: Example[], note: (message: string) => void) {
  const groups = reservedGroups(name, rows);
  const reserved = new Set(groups.flat());
  const taught = new Set(rows.filter((row) => !reserved.has(row)).flatMap(allNamesIn));
  for (const group of groups) {
    const names = group.flatMap(allNamesIn);
    if (names.every((each) => taught.has(each))) continue;
    for (const row of group) reserved.delete(row);
    for (const each of names) taught.add(each);
  }
  const train = rows.filter((row) => !reserved.has(row));
  const test = rows.filter((row) => reserved.has(row));
  if (train.length === 0 || test.length === 0) {
    throw new InputError(
      `${name} reserves one row in ${ONE_IN} to compare its versions on, and ${counted(rows.length, 'row')} are too few. Give --test.`,
    );
  }
  note(
    `${name} reserves ${counted(test.length, 'row')} of ${rows.length} to compare its versions on. With --test, all would train.`,
  );
  return { train, test };
}

export function assertSameTask(name: string, own: TaskName | undefined, task: TaskName): void {
  if (own && own !== task)
    throw new InputError(`The model ${name} is for ${TASKS[own].words.task}. Choose another name.`);
}
