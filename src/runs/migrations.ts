// Specs as earlier store formats hold them. They are converted as they are read.
import type { AugmenterName, AugmenterSpec, RuleSettings } from '../augmenters/spec.js';
import type { ModelRef } from '../base/pretrained.js';
import type { TaskName } from '../data/tasks/task.js';
import { MODELS } from '../models/index.js';
import type { RunSpec } from '../pipelines/spec.js';

/** Formats 2 and 3 had three settings under names that were not those of their options. */
interface Format3Augmenter extends AugmenterSpec {
  epochs?: number;
  masked?: ModelRef;
  rule?: RuleSettings | 'tuned';
}

/** Format 1 had one data set, and one set of settings for all its augmenters. */
interface Format1Spec extends Omit<RunSpec, 'augmenters'> {
  augmenters: AugmenterName[];
  lambada?: { generator: ModelRef; judge?: ModelRef };
  rules?: Format3Augmenter['rule'];
}

function fromFormat3({ epochs, masked, rule, ...settings }: Format3Augmenter): AugmenterSpec {
  return {
    ...(epochs && { generatorEpochs: epochs }),
    ...(masked && { maskedModel: masked }),
    ...(rule === 'tuned' ? { tune: true, p: 0.3, copies: 1 } : rule),
    ...settings,
  };
}

function fromFormat1({ augmenters, lambada, rules, ...spec }: Format1Spec): RunSpec {
  const upgraded = augmenters.map((name): Format3Augmenter => {
    if (name === 'none' || name === 'label-names') return { name };
    if (!name.startsWith('lambada')) return { name, rule: rules };
    const { judge: encoder, ...settings } = lambada!;
    return { name, ...settings, judge: name === 'lambada' ? { name: 'prototype', encoder } : undefined };
  });
  return { ...spec, augmenters: upgraded };
}

function currentMethods<Methods extends Pick<RunSpec, 'augmenters'>>(methods: Methods): Methods {
  return { ...methods, augmenters: methods.augmenters.map(fromFormat3) };
}

/** Up to format 4, every schedule started `run`. Up to format 3, its task was not among its options. */
export function currentSchedule<
  Schedule extends { options: { task?: TaskName }; methods: Pick<RunSpec, 'models' | 'augmenters'> },
>(schedule: Schedule): Schedule {
  const options = { task: MODELS[schedule.methods.models[0]?.name]?.tasks[0], ...schedule.options };
  return { command: 'run', ...schedule, options, methods: currentMethods(schedule.methods) };
}

export type StoredRun<Record> = Omit<Record, 'specs'> & { specs?: RunSpec[]; spec?: Format1Spec };

export function currentRun<Rest>({ spec, specs, ...rest }: Rest & StoredRun<object>) {
  return { ...rest, specs: (specs ?? [fromFormat1(spec!)]).map(currentMethods) };
}
