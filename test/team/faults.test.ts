import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Folder } from '../support/cli.js';
import { runWithFaults, undisturbed } from '../support/faults.js';
import { scratchFolders } from '../support/scratch.js';
import { Team } from '../support/team.js';

let team: Team;
beforeAll(async () => void (team = await Team.start(scratch())));
afterAll(() => team.stop());
// Hooks run in this order, so the servers stop before their folder is deleted.
const scratch = scratchFolders();

test("under each kind of fault, two workers give a laptop's results, one record a cell, and no text or secret away", async () => {
  const { result, landed, stderr } = await runWithFaults(team, { seeds: 2, faults: 4, seed: 1 });
  expect(new Set(landed.map(({ kind }) => kind)).size).toBe(4);
  const { results, datasets } = await undisturbed(scratch(), 2);
  expect([result.results, result.datasets]).toEqual([results, datasets]);
  expect(await team.store().list('cells')).toHaveLength(6);
  expect(stderr).toContain('vectors.txt for the workers');

  const logs = (await Promise.all(team.workers.map(({ ended }) => ended))).map((each) => each.stdout + each.stderr);
  const told = new Folder(team.stack.folder).dump('temporal') + logs.join();
  expect([told.includes('fineTune'), told.includes('Step finished')]).toEqual([true, true]);
  for (const secret of ['wombat', team.stack.env.AWS_SECRET_ACCESS_KEY]) expect(told.includes(secret)).toBe(false);
});
