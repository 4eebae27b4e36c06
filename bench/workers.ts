// A compute-bound grid on one single-threaded worker, then on two: npx tsx bench/workers.ts [SEEDS]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { range } from '../src/base/collections.js';
import { Team } from '../test/support/team.js';

const scratch = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
const train = resolve('examples/recipes.conll');
const test = resolve('examples/recipes-test.conll');
const flags = ['--test', test, '--model', 'bilstm-crf', '--augmenter', 'none', '--seeds', process.argv[2] ?? '8'];
const team = await Team.start(scratch);
try {
  const seconds = [];
  for (const count of [1, 2]) {
    const env = { TENFOLD_PROJECT: `workers-${count}` };
    await Promise.all(range(count).map(() => team.worker(env)));
    const start = performance.now();
    await team.member(env).json('run', train, ...flags);
    seconds.push((performance.now() - start) / 1000);
    await team.stopWorkers();
  }
  console.log(
    `One worker ${seconds[0].toFixed(0)} s, two ${seconds[1].toFixed(0)} s: ${(seconds[0] / seconds[1]).toFixed(2)} times as fast.`,
  );
} finally {
  await team.stop();
  rmSync(scratch, { recursive: true });
}
