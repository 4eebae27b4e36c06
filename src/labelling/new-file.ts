// A file that labelling writes from nothing.
import { errorAt } from '../base/messages.js';
import type { Text } from '../data/example.js';
import type { Content } from '../data/row.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import { formatNamed, FORMATS, type Format } from '../formats/codecs/catalogue.js';
import { formatOfExtension } from '../formats/codecs/detect.js';
import type { Annotations } from './learners/learner.js';

export function contentOf({ text, tokens, label, labels, spans }: Text & Annotations): Content {
  return { text, tokens, spans, labels: labels ?? (label === undefined ? undefined : [label]) };
}

/** The format that `to` or else the path names. Throws unless it can be written, and holds all that the task has. */
export async function formatToWrite(task: TaskName, path: string, to?: string) {
  const format = to ? formatNamed(to) : formatOfExtension(path);
  const suits = ({ holds }: Format) => TASKS[task].annotations.every((part) => holds.includes(part));
  const codec = format && suits(format) ? await format.load() : undefined;
  if (format && codec?.create) return { name: format.name, create: codec.create.bind(codec) };
  const fault = format ? `${TASKS[task].words.task} cannot be written as ${format.name}` : 'the name shows no format';
  const writable = [];
  for (const each of FORMATS.filter(suits)) if ((await each.load()).create) writable.push(each.name);
  throw errorAt(path, undefined, `${fault}; choose one with --to: ${writable.join(', ')}`);
}
