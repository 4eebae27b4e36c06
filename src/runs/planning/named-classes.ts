// What `--label-names` says of the classes. A class that has no row is taught by its name and its description.
import { labelNameRows, labelNames } from '../../augmenters/label-names/names.js';
import { counted, errorAt, listed, place } from '../../base/messages.js';
import { labelsIn, type Example } from '../../data/example.js';
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';
import type { Dataset } from '../../formats/dataset.js';
import { readLabelNames, type LabelName } from '../../formats/label-names-file.js';
import type { Files } from './samples.js';

export interface NamedClasses {
  given: Map<string, LabelName>;
  /** The rows that stand for the classes with none of their own. */
  classRows: Example[];
}

/** A bare list numbers its names. Where no row has such a number, the names are the labels. */
function withoutNumbers(given: Map<string, LabelName>, labels: string[]): Map<string, LabelName> {
  const isBare = [...given.keys()].every((label, i) => label === String(i) && !labels.includes(label));
  return isBare ? new Map(Array.from(given.values(), (each) => [each.name ?? each.description!, each])) : given;
}

export async function readNamedClasses(
  path: string | undefined,
  file: string | undefined,
  { task, files, dataset }: { task: TaskName; files: Files; dataset?: Dataset },
  note: (message: string) => void,
): Promise<NamedClasses> {
  if (path === undefined) return { given: new Map(), classRows: [] };
  const { train, dev = [], test = [] } = files;
  const taught = labelsIn(train);
  const labels = labelsIn([...train, ...dev, ...test]);
  const named = await readLabelNames(path, {}, { names: labels, numbered: dataset?.file.labels?.numbered });
  const areTags = TASKS[task].annotations.includes('spans') && [...named.values()].some(({ name }) => name === 'O');
  if (areTags) return { given: new Map(), classRows: [] };
  const given = withoutNumbers(named, labels);
  if (file !== undefined && !taught.some((label) => given.has(label)))
    throw errorAt(path, undefined, `names none of the labels of ${place(file)}`);
  if (file === undefined && given.size < 2) throw errorAt(path, undefined, 'at least two classes are needed');
  const rowless = [...given.keys()].filter((label) => !taught.includes(label));
  const names = labelNames([...taught, ...rowless], given);
  const classRows = labelNameRows(task, new Map(rowless.map((label) => [label, names.get(label)!])), train, given);
  const alike = rowless.filter((label) => !labelsIn(classRows).includes(label));
  if (alike.length > 0) throw errorAt(path, undefined, `give ${listed(alike)} a name that no other class or row has`);
  if (file !== undefined && rowless.length > 0)
    note(
      `${counted(rowless.length, 'class has', 'classes have')} a name and no ${TASKS[task].words.row}: ${listed(rowless, 5)}.`,
    );
  return { given, classRows: classRows.map((row) => ({ ...row, id: `class-${row.id}` })) };
}
