import { expect, test } from '@jest/globals';
import { argmax, range } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { USER } from '../../src/data/example.js';
import type { Held } from '../../src/evaluation/calibration.js';
import { assess, crossFit, fitCalibration } from '../../src/evaluation/trust.js';
import { filled, rowOf } from '../../src/nn/values.js';

/** A model that guesses, with any confidence, on texts at any distance from the classes. */
function guessing(count: number, seed: number, closeness: number): Held {
  const random = new Random('guess', seed);
  const rows = range(count).map((i) => ({ id: String(i), text: 'text', origin: USER, label: random.pick(['a', 'b']) }));
  const scores = {
    logits: filled([count, 2], () => 4 * random.normal()),
    closeness: filled([count], () => closeness + random.float()),
  };
  return { rows, outputs: { labels: ['a', 'b'], tags: [], scores } };
}

test('the accuracy of the answered rows comes from rows that did not set the threshold', () => {
  const runs = range(30).map(
    (seed) => ({ task: 'classification', held: [guessing(40, seed, 0)], target: 60 }) as const,
  );
  const own = runs.map((run) => ({ model: { ...run, ...fitCalibration(run) }, held: run.held }));
  expect(assess(own).accuracyOfAnswered).toBeGreaterThan(60);
  expect(assess(runs.flatMap(crossFit)).accuracyOfAnswered).toBeLessThan(57);
});

test('the share of off-topic texts answered comes from texts that did not set their bar', () => {
  const runs = range(20).map((seed) => {
    const held = guessing(60, seed, 1);
    const rows = held.rows.map((row, i) => ({
      ...row,
      label: ['a', 'b'][argmax(rowOf(held.outputs.scores.logits!, i))],
    }));
    held.outputs.scores.closeness!.data.forEach((value, i, all) => (all[i] = i < 5 ? value - 1 : value));
    return {
      task: 'classification',
      held: [{ ...held, rows }],
      target: 90,
      offTopic: guessing(4, 100 + seed, 0),
    } as const;
  });
  const own = runs.map((run) => ({ model: { ...run, ...fitCalibration(run) }, ...run }));
  expect(assess(own).offTopicAnswered).toBe(0);
  expect(assess(runs.flatMap(crossFit)).offTopicAnswered).toBeGreaterThan(10);
});
