// A grid on two workers under many faults, beside the same grid undisturbed: npx tsx bench/faults.ts [FAULTS] [SEED]
import { deepStrictEqual, strictEqual } from 'node:assert';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { groupBy } from '../src/base/collections.js';
import { runWithFaults, undisturbed } from '../test/support/faults.js';
import { Team } from '../test/support/team.js';

const faults = Number(process.argv[2] ?? 32);
const seed = Number(process.argv[3] ?? 1);
const scratch = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
const seeds = Math.ceil(faults / 5);
const team = await Team.start(join(scratch, 'team'));
try {
  const { result, landed } = await runWithFaults(team, { seeds, faults, seed });
  console.table(
    Array.from(groupBy(landed, (each) => JSON.stringify(each)).values(), (alike) => ({
      ...alike[0],
      count: alike.length,
    })),
  );
  const { results, datasets } = await undisturbed(scratch, seeds);
  deepStrictEqual([result.results, result.datasets], [results, datasets]);
  strictEqual((await team.store().list('cells')).length, 3 * seeds);
  console.log(`After ${landed.length} faults: the undisturbed results, and one record for each of ${3 * seeds} cells.`);
} finally {
  await team.stop();
  rmSync(scratch, { recursive: true });
}
