import { formatDuration } from '../base/duration.js';
import { counted } from '../data/problems.js';
import type { RunSpec } from '../spec/run-spec.js';

export function describePlan({ command, models, augmenters, samples, scoredOn }: RunSpec, seconds: number): string {
  const time = `Expect about ${formatDuration(seconds)} on two cores, less what is stored already.`;
  if (command === 'augment') return `Plan: add rows with ${augmenters[0]}. ${time}`;
  const cells = `${models.map(({ name }) => name).join(' and ')}, with ${augmenters.join(', ')}`;
  const scoring = scoredOn === 'cross-validation' ? 'by cross-validation' : `on the ${scoredOn}`;
  return `Plan: train ${cells}, on ${counted(samples.length, 'sample')}, and score ${scoring}.\n${time}`;
}
