// Takes the rows that fit no class out of the files that a model learns from or is scored on.
import { InputError } from '../base/errors.js';
import { counted, errorAt, listed, place, quoted } from '../base/messages.js';
import { labelsIn, USER, type Example } from '../data/example.js';
import { isUsualOutOfScope, withoutLabels } from '../data/out-of-scope.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import type { Dataset, ReadOptions } from '../formats/dataset.js';
import { readTextList } from '../formats/texts.js';

/** As the value of `--out-of-scope`, it keeps every label a class, unless a row has it. */
const NONE = 'none';

export interface ScopeOptions {
  /** The label of rows that should get no answer. By default it is found by its name. */
  outOfScope?: string;
  /** A file of such texts. */
  offTopic?: string;
}

export const hasScope = (task: TaskName) => TASKS[task].annotations.includes('labels');

export function assertScopeFor(task: TaskName, { outOfScope, offTopic }: ScopeOptions): void {
  if (hasScope(task) || (outOfScope ?? offTopic) === undefined) return;
  const flag = offTopic === undefined ? '--out-of-scope' : '--off-topic';
  throw new InputError(`${flag} is not for ${TASKS[task].words.task}; add such texts as rows with no mention`);
}

/** The label that was `given`, or else the usual names among the rows' labels. */
export function outOfScopeLabels(rows: readonly Example[], given?: string): string[] {
  const labels = labelsIn(rows);
  if (given !== undefined) return given === NONE && !labels.includes(NONE) ? [] : [given];
  return labels.filter(isUsualOutOfScope);
}

/** The data set without the rows of those labels, and the user's among those rows, which have no label any more. */
export function splitByScope(dataset: Dataset, labels: string[]): { dataset: Dataset; outOfScope: Example[] } {
  const kept = dataset.examples.map((row) => withoutLabels(row, labels));
  const examples = kept.filter((row) => row !== undefined);
  if (examples.length === 0 && kept.length > 0)
    throw errorAt(dataset.path, undefined, 'every row is out of scope; give a file of such texts with --off-topic');
  const file = { ...dataset.file, rowOf: dataset.file.rowOf.filter((_, i) => kept[i]) };
  return {
    dataset: { ...dataset, examples, file, outOfScope: labels },
    outOfScope: dataset.examples.flatMap(({ id, text, origin }, i) =>
      kept[i] || origin !== USER ? [] : { id, text, origin },
    ),
  };
}

type Parts<Each> = Partial<Record<'train' | 'dev' | 'test', Each>>;

/** The same for the files of a run. */
export function splitAllByScope<Found extends Parts<Dataset>>(
  found: Found,
  given: string | undefined,
  note: (message: string) => void,
) {
  const parts = (['train', 'dev', 'test'] as const).filter((part) => found[part]);
  const named = outOfScopeLabels(
    parts.flatMap((part) => found[part]!.examples),
    given,
  );
  // With one other class, the file is meant to tell that from the rest.
  const isBinary = found.train && labelsIn(found.train.examples).filter((label) => !named.includes(label)).length < 2;
  const labels = isBinary && given === undefined ? [] : named;
  const datasets = { ...found };
  const rows: Parts<Example[]> = {};
  for (const part of parts) {
    const { dataset, outOfScope } = splitByScope(found[part]!, labels);
    datasets[part] = dataset;
    if (outOfScope.length > 0) rows[part] = outOfScope;
  }
  const counts = parts.flatMap((part) =>
    rows[part] ? `${counted(rows[part].length, 'row')} of ${place(found[part]!.path)}` : [],
  );
  const undo = given === undefined ? ` --out-of-scope ${NONE} makes it a class.` : '';
  if (counts.length > 0) note(`${listed(labels)} marks texts that should get no answer: ${counts.join(', ')}.${undo}`);
  else if (labels.length > 0) note(`No row has the label ${quoted(labels[0])}, so silence is learnt without one.`);
  return { datasets, outOfScope: { ...rows, labels } };
}

export async function offTopicRows(path: string | undefined, options: ReadOptions): Promise<Example[]> {
  const texts = path === undefined ? [] : await readTextList(path, options);
  return texts.map((text, i) => ({ id: `off-topic-${i + 1}`, text, origin: USER }));
}
