import { AUGMENTERS } from '../../augmenters/index.js';
import { usualRule } from '../../augmenters/rules/entry.js';
import { hashOf } from '../../base/hash.js';
import { MODELS } from '../../models/index.js';
import { RUN_VERSION, type Step } from '../../base/step.js';
import * as core from './core.js';

const declared: Step<never, unknown>[] = [
  ...Object.values(core),
  ...Object.values(AUGMENTERS).flatMap((entries) => entries.flatMap(({ steps }) => steps)),
];

/** Every step by name: those of the core, and those that the augmenters declare. */
export const STEPS = Object.fromEntries(declared.map((step) => [step.name, step as Step]));

const versionsIn = (table: Record<string, { version: number }>) =>
  Object.fromEntries(Object.entries(table).map(([name, { version }]) => [name, version]));

export const VERSIONS = { steps: versionsIn(STEPS), models: versionsIn(MODELS), rules: usualRule({}).version };

/** Stands for how this release computes. Cells that differ in it never share a table. */
export const COMPUTED_BY = hashOf([RUN_VERSION, VERSIONS]).slice(0, 12);
