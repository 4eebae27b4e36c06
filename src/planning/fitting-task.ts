// A file suggests its task. But a command that can work only on a simpler one gets that, so that `--model svm` on a file
// with entities trains a classifier, and a named model keeps its task when its data gains entities.
import { augmenterFor } from '../augmenters/index.js';
import { InputError } from '../base/errors.js';
import { MODELS } from '../models/index.js';
import type { Options } from '../options/index.js';
import type { Command, TaskName } from '../spec/names.js';
import { TASKS } from '../tasks/index.js';
import { taskOfVersion, type NamedModel } from '../tracking/named-models.js';
import type { ScheduleRecord } from '../tracking/schedules.js';
import { choose } from './choices.js';

export interface Demands {
  command: Command;
  options: Options;
  /** The classes' names are all that it has. */
  rowless: boolean;
  register?: NamedModel;
  methods?: ScheduleRecord['methods'];
}

/** Entities cannot be learnt from their names. */
export const isTaughtByNames = (task: TaskName) => !TASKS[task].annotations.includes('spans');

function optionsSuit(task: TaskName, { command, options, rowless, methods }: Demands): boolean {
  if (methods) {
    const entries = [
      ...methods.models.map(({ name }) => MODELS[name]),
      ...methods.augmenters.map(({ name }) => augmenterFor(name, task)),
    ];
    return entries.every(({ tasks }) => tasks.includes(task));
  }
  try {
    choose(command, options, { task, rowless, named: true, english: true });
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

function obstacleTo(task: TaskName, demands: Demands): string | undefined {
  const { rowless, register } = demands;
  const version = register?.versions.at(0);
  if (version && taskOfVersion(version) !== task) return `the model ${register!.name} is not for ${task}`;
  if (rowless && !isTaughtByNames(task)) return 'names alone cannot teach entities';
  return optionsSuit(task, demands) ? undefined : `the options do not suit ${task}`;
}

/** The task to take in place of the one that the file suggests, if any, and the sentence that says so. */
export function simplerTask(suggested: TaskName, demands: Demands): { task: TaskName; remark: string } | undefined {
  const { simpler } = TASKS[suggested];
  if (demands.options.task || !simpler) return undefined;
  const obstacle = obstacleTo(suggested, demands);
  if (!obstacle || obstacleTo(simpler, demands)) return undefined;
  return { task: simpler, remark: `The task is ${simpler}, as ${obstacle}.` };
}
