import { describe, expect, test } from '@jest/globals';
import { argmax, range } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { USER } from '../../src/data/example.js';
import type { Held } from '../../src/evaluation/calibration.js';
import { assess, crossFit, fitCalibration, type Calibrating } from '../../src/evaluation/trust.js';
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
      offTopic: [guessing(4, 100 + seed, 0)],
    } as const;
  });
  const own = runs.map((run) => ({ model: { ...run, ...fitCalibration(run) }, ...run }));
  expect(assess(own).offTopicAnswered).toBe(0);
  expect(assess(runs.flatMap(crossFit)).offTopicAnswered).toBeGreaterThan(10);
});

/** Texts in scope are close and mostly labelled rightly. The others are farther, and as sure. */
function traffic(count: number, seed: number, isInScope: boolean): Held {
  const { outputs, rows } = guessing(count, seed, 0);
  const random = new Random('traffic', seed);
  outputs.scores.closeness = filled([count], () => (isInScope ? 0.75 : 0.5) + 0.1 * random.normal());
  const labelOf = (i: number) => ['a', 'b'][argmax(rowOf(outputs.scores.logits!, i)) ^ Number(random.float() < 0.05)];
  return { outputs, rows: rows.map((row, i) => ({ ...row, label: isInScope ? labelOf(i) : undefined })) };
}

describe('on traffic of which half is out of scope, a target of 85', () => {
  const task = 'classification';
  const held = [traffic(300, 1, true)];
  const later = { held: [traffic(1_000, 2, true)], outOfScope: [traffic(1_000, 3, false)] };
  const outcome = (known: Partial<Calibrating>) => {
    const fitted = fitCalibration({ task, held, target: 85, ...known });
    return { ...fitted, ...assess([{ model: { task, ...fitted }, ...later }]) };
  };

  test('is missed by a model that expects none', () => expect(outcome({}).accuracyOfAnswered).toBeLessThan(80));

  test.each([
    ['dev', { outOfScope: [traffic(300, 4, false)] }],
    ['unlabelled', { traffic: [traffic(200, 5, true), traffic(200, 6, false)] }],
  ])('is kept with %s texts, which show that share', (from, known) => {
    const { outOfScope, accuracyOfAnswered, inScopeAnswered } = outcome(known);
    expect(outOfScope).toEqual({ from, share: expect.closeTo(50, -1.3) });
    expect(accuracyOfAnswered).toBeGreaterThan(83);
    expect(inScopeAnswered).toBeGreaterThan(20);
  });
});
