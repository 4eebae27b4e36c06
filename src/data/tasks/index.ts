import * as table from './table.js';
import type { TaskEntry, TaskName } from './task.js';

export const TASKS: Record<TaskName, TaskEntry> = table;
