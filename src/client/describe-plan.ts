import { formatDuration } from '../base/duration.js';
import { counted } from '../data/problems.js';
import type { RunSpec } from '../spec/run-spec.js';

/** A shorter job is mostly start-up, which the forecast leaves out. */
const LONG_JOB_SECONDS = 20;

export function describePlan({ command, models, augmenters, samples, scoredOn }: RunSpec, seconds: number): string {
  const cells = `${models.map(({ name }) => name).join(' and ')}, with ${augmenters.join(', ')}`;
  const scoring = scoredOn === 'cross-validation' ? 'by cross-validation' : `on the ${scoredOn}`;
  const plan =
    command === 'augment'
      ? `Plan: add rows with ${augmenters[0]}.`
      : `Plan: train ${cells}, on ${counted(samples.length, 'sample')}, and score ${scoring}.`;
  if (seconds < LONG_JOB_SECONDS) return plan;
  return `${plan}\nExpect about ${formatDuration(seconds)} on two cores, less what is stored already.`;
}
