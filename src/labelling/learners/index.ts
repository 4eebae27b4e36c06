import { argmax } from '../../base/collections.js';
import { TASKS } from '../../data/tasks/index.js';
import type { HeadName, TaskName } from '../../data/tasks/task.js';
import { labelLearner } from './label.js';
import { labelsLearner } from './labels.js';
import type { Audit, Learner } from './learner.js';
import { spansLearner } from './spans.js';

const LEARNERS: Record<HeadName, Learner> = { label: labelLearner, labels: labelsLearner, spans: spansLearner };

/** A row is a suspect if it is likelier to be wrong than this. Reading a sound row costs less than keeping a wrong one. */
export const SUSPICIOUS = 0.1;

const merged = <T extends object>(parts: T[]) => Object.assign({}, ...parts) as T;

/** For each item, what `join` makes of the results that all the heads have for it. */
async function across<Head, T>(heads: Head[], ask: (head: Head) => Promise<T[]>, join: (parts: T[]) => T) {
  const results: T[][] = [];
  for (const head of heads) results.push(await ask(head));
  return results[0].map((_, i) => join(results.map((each) => each[i])));
}

function joinAudits(parts: Audit[]): Audit {
  const worst = parts[argmax(parts.map(({ score }) => score))];
  const faults = parts.filter((part) => part === worst || part.score > SUSPICIOUS);
  return {
    predicted: merged(parts.map(({ predicted }) => predicted)),
    score: worst.score,
    suggested: worst.suggested && merged(faults.map(({ suggested = {} }) => suggested)),
  };
}

/** The learners of a task's heads, as one. */
export function learnerFor(task: TaskName): Learner {
  const learners = TASKS[task].heads.map((head) => LEARNERS[head]);
  const ofAny = (doubts: number[]) => doubts.reduce((a, b) => a + b - a * b);
  return {
    readsWords: learners.some(({ readsWords }) => readsWords),
    async fit(rows) {
      const heads = await Promise.all(learners.map((learner) => learner.fit(rows)));
      return {
        doubt: (texts) => across(heads, (head) => head.doubt(texts), ofAny),
        guess: (texts) => across(heads, (head) => head.guess(texts), merged),
      };
    },
    audit: (rows, names) => across(learners, (learner) => learner.audit(rows, names), joinAudits),
  };
}
