// Flags and help, from the options' declarations.
import { Option, type Command } from 'commander';
import { AUGMENTER_ENTRIES } from '../augmenters/index.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import { MODELS } from '../models/index.js';
import { flagOf, type Declarations } from '../models/option.js';
import { OPTIONS } from '../runs/options/index.js';

export const flagsOf = (key: string, { short, value }: Declarations[string]) =>
  [short && `-${short},`, flagOf(key), value && `<${value}>`].filter(Boolean).join(' ');

export function addFlags(target: Command, declared: Declarations): Command {
  for (const [key, each] of Object.entries(declared)) target.addOption(new Option(flagsOf(key, each), each.help));
  return target;
}

function catalogue(title: string, entries: [string, { tasks: TaskName[]; summary: string }][]): string {
  const line = ([name, { tasks, summary }]: (typeof entries)[number]) =>
    `  ${name.padEnd(17)}${summary} (${tasks.map((task) => TASKS[task].words.task).join(', ')})`;
  return `\n${title}:\n${entries.map(line).join('\n')}`;
}

/** Adds the flags of `run` or `augment`, and lists the models and augmenters in its help. */
export function addWorkFlags(target: Command, name: keyof typeof OPTIONS): Command {
  const help = [catalogue('Models', Object.entries(MODELS)), catalogue('Augmenters', AUGMENTER_ENTRIES)];
  return addFlags(target, OPTIONS[name]).addHelpText('after', help.join('\n'));
}

/** A flag's number, which is NaN if it has none. */
export const numberIn = (value?: string) => (value === undefined ? undefined : Number(value.trim() || NaN));
