// The names in the tables. A name that no table has does not compile.
export type TaskName = keyof typeof import('../tasks/table.js');
export type ModelName = keyof typeof import('../models/table.js');
export type AugmenterName = keyof typeof import('../augmenters/table.js');

export type Command = 'run' | 'augment';

export const EFFORTS = ['quick', 'normal', 'best'] as const;
export type Effort = (typeof EFFORTS)[number];
