import type { TaskName } from '../spec/names.js';
import { TASKS } from '../tasks/index.js';
import { USER, type Example } from './example.js';
import type { Row } from './formats/format.js';
import type { ProblemList } from './problems.js';
import { contentKey, type AddedRow } from './provenance.js';

export const idOf = (row: Row): string => row.id ?? String(row.line);

function examplesOf(row: Row, task: TaskName, earlier: AddedRow | undefined, problems: ProblemList) {
  if (row.rejected) return { kind: 'rejected', reason: 'a row was rejected, skipped or never annotated' };
  if (!row.text.trim()) return { kind: 'empty-text', reason: 'a text is empty' };
  const example: Example = { id: idOf(row), text: row.text, origin: earlier?.origin ?? USER };
  if (earlier?.source !== undefined) example.source = earlier.source;
  if (earlier?.score !== undefined) example.score = earlier.score;
  return TASKS[task].examplesOf(row, example, problems);
}

/** The rows that training can use, with the row that each came from. Whatever is left out goes into the problems. */
export function trainingExamples(
  rows: readonly Row[],
  task: TaskName,
  added: ReadonlyMap<string, AddedRow>,
  problems: ProblemList,
): { examples: Example[]; rowOf: Row[] } {
  const examples: Example[] = [];
  const rowOf: Row[] = [];
  for (const row of rows) {
    const earlier = added.size > 0 ? added.get(contentKey(row.text)) : undefined;
    const found = examplesOf(row, task, earlier, problems);
    if (!Array.isArray(found)) {
      problems.add('warning', found.kind, row, () => `${found.reason}; training leaves the row out`);
      continue;
    }
    if (earlier) problems.add('note', 'added-row', row, () => 'Tenfold added this row earlier, so it is never scored');
    for (const example of found) {
      examples.push(example);
      rowOf.push(row);
    }
  }
  return { examples, rowOf };
}
