import { formatDuration } from '../base/duration.js';
import { counted } from '../data/problems.js';
import { describeUse } from '../endpoints/use.js';
import { countCells } from '../spec/cells.js';
import { endpointsOf, type RunSpec } from '../spec/run-spec.js';
import type { Plan } from './plan.js';

/** A shorter job is mostly start-up, which the forecast leaves out. */
const LONG_JOB_SECONDS = 20;

const namesOf = (methods: { name: string }[]) => [...new Set(methods.map(({ name }) => name))].join(', ');

function describeSpec({ command, data, models, augmenters, samples, scoredOn }: RunSpec): string {
  const where = scoredOn === 'cross-validation' ? 'by cross-validation' : `on the ${scoredOn}`;
  const scoring = scoredOn ? `, on ${counted(samples.length, 'sample')}, and score ${where}` : '';
  const work =
    command === 'augment'
      ? `add rows with ${namesOf(augmenters)}`
      : `train ${namesOf(models)} with ${namesOf(augmenters)}${scoring}`;
  return `Plan${data ? ` for ${data}` : ''}: ${work}.`;
}

export function describePlan({ record: { specs }, seconds, use }: Plan): string {
  const endpoints = endpointsOf(specs.flatMap(({ augmenters }) => augmenters));
  const hostsOf = (role?: 'judge') =>
    [...new Set(endpoints.filter((each) => each.role === role).map(({ url }) => new URL(url).host))].join(' and ');
  return [
    ...specs.map(describeSpec),
    specs[0].data !== undefined && `That is ${counted(countCells(specs), 'cell')}.`,
    hostsOf() && `Some of your training rows, and the label names, go to ${hostsOf()} as examples.`,
    hostsOf('judge') && `The texts to label, the label names and perhaps some of your rows go to ${hostsOf('judge')}.`,
    use && `That takes about ${describeUse(use)}, less what has been asked already.`,
    seconds >= LONG_JOB_SECONDS && `Expect about ${formatDuration(seconds)} on two cores, less what is stored already.`,
  ]
    .filter(Boolean)
    .join('\n');
}
