// The default recipe of each task, with its real weights, on the model-written examples.
import { resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { readSettings } from '../../src/base/settings.js';
import { Runner } from '../support/runner.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();

// They score about 85, 89, 92 and, by exact match, 79. An untrained head gets under 40.
test.each([
  { task: 'classification', file: 'requests.csv', test: 'requests-test.csv', floor: 80 },
  { task: 'multi-label', file: 'tickets.jsonl', floor: 80 },
  { task: 'ner', file: 'recipes.conll', test: 'recipes-test.conll', floor: 86 },
  { task: 'joint', file: 'bot.yml', floor: 70, intentFloor: 82, entityFloor: 85 },
])('the default model for $task scores at least $floor', async ({ file, test, floor, intentFloor, entityFloor }) => {
  const runner = new Runner(readSettings({ ...process.env, TENFOLD_HOME: scratch(), TENFOLD_STORE: '' }));
  // Dev rows spare the folds.
  const heldOut = test ? { dev: resolve('examples', test) } : { shots: [6] };
  const { score, results } = await runner.train(resolve('examples', file), heldOut);

  expect(score!.mean).toBeGreaterThanOrEqual(floor);
  if (intentFloor) expect(results[0].accuracy.mean).toBeGreaterThanOrEqual(intentFloor);
  if (entityFloor) expect(results[0].spanF1!.mean).toBeGreaterThanOrEqual(entityFloor);
});
