// What planning asks of a command. Everything else about a plan is the same for all three.
import type { AugmenterSpec } from '../../augmenters/spec.js';
import type { Example } from '../../data/example.js';
import type { TaskName } from '../../data/tasks/task.js';
import type { Command, RunSpec, Split } from '../../pipelines/spec.js';
import type { Options } from '../options/index.js';
import type { Choices, Facts } from './choices.js';
import type { DrawnSample, Files, Needs, Sampling } from './samples.js';

/** A spec before its rows are stored. */
export type Draft = Pick<RunSpec, 'task' | 'models' | 'augmenters'> & Sampling;

export interface CommandPlanner {
  /** Throws one error with every option that does not fit the data. */
  choose(options: Options, facts: Facts): Choices;
  /** Whether the chosen models are trained, and so need their pretrained parts. */
  trains(augmenter: AugmenterSpec, task: TaskName): boolean;
  draw(task: TaskName, files: Files, options: Options, needs: Needs): Sampling;
  /** The samples with the cells that each has, and the parts of a spec that only this command has. */
  arrange(draft: Draft, options: Options, files: Files): Arrangement;
  /** As in `train svm with none`. */
  describe(spec: RunSpec): string;
}

export type Arrangement = Pick<RunSpec, 'student' | 'recipe'> & { samples: DrawnSample[]; referee?: Example[] };

export const namesOf = (methods: { name: string }[]) => [...new Set(methods.map(({ name }) => name))].join(', ');

export const whereScored = (scoredOn: Split) =>
  scoredOn === 'cross-validation' ? 'by cross-validation' : `on the ${scoredOn}`;

/** For a command that compares nothing. */
export function refuseSeveral(command: Command, { model, augmenter, shots }: Options): string | false {
  const isSeveral = [model, augmenter, shots].some((list) => list && list.length > 1);
  return isSeveral && `${command} takes one --model, one --augmenter and one --shots; run compares several`;
}
