import type { TaskName } from '../spec/names.js';
import * as table from './table.js';
import type { TaskEntry } from './task.js';

export const TASKS: Record<TaskName, TaskEntry> = table;
