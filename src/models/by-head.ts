import { TASKS } from '../tasks/index.js';
import type { HeadName } from '../tasks/task.js';
import type { ModelCode } from './model.js';

/** A model that is trained in another way for each kind of answer, and loaded in one. */
export function byHead(trainers: Partial<Record<HeadName, ModelCode['train']>>, load: ModelCode['load']): ModelCode {
  return { train: (spec, data, ...rest) => trainers[TASKS[data.task].heads[0]]!(spec, data, ...rest), load };
}
