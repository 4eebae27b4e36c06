// The time of a command, the peak memory of all its processes together, and the time of each kind of step. Linux only.
//   npx tsx bench/measure.ts run FILE ...
// It needs a built dist/, and uses TENFOLD_HOME if that is set, else an empty home.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { groupBy, sum } from '../src/base/collections.js';
import { openStore } from '../src/store/open-store.js';
import { processesWith } from './memory.js';

const scratch = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
const home = process.env.TENFOLD_HOME ?? scratch;

const main = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const env = { ...process.env, TENFOLD_HOME: home, TENFOLD_BENCH: scratch };
const start = performance.now();
const child = spawn(process.execPath, [main, ...process.argv.slice(2)], { env, stdio: 'inherit' });
let peak = 0;
const megabytes = () => sum(processesWith(`TENFOLD_BENCH=${scratch}`).map((each) => each.megabytes));
const timer = setInterval(() => (peak = Math.max(peak, megabytes())), 200);
await once(child, 'exit');
clearInterval(timer);
console.error(`${((performance.now() - start) / 1000).toFixed(0)} s, peak ${(peak / 1024).toFixed(2)} GB`);

const store = openStore({ home });
const records = await Promise.all(
  (await store.list('steps')).map(({ key }) => store.getRef<{ step: string; seconds: number }>(key)),
);
for (const [step, group] of groupBy(records, (record) => record!.step)) {
  const seconds = group.map((record) => record!.seconds);
  console.error(
    `${step}: ${seconds.length} stored, ${sum(seconds).toFixed(0)} s in all, longest ${Math.max(...seconds).toFixed(0)} s`,
  );
}
rmSync(scratch, { recursive: true });
process.exitCode = child.exitCode ?? 1;
