// What a grid of cheap cells costs beside its computing: npx tsx bench/grid.ts [CELLS]
// Half of the cells are in samples of 1,250, and half in samples of 2. It needs a built dist/. Linux only.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { range, sum } from '../src/base/collections.js';
import { openStore } from '../src/store/open-store.js';
import { processesWith } from './memory.js';

const cells = Number(process.argv[2] ?? 5_000);
const home = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
const files = { train: resolve('examples/requests.csv'), test: 'test.csv', dev: 'dev.csv' };
const entry = (copies: number) => ({
  name: 'eda',
  p: range(100)
    .slice(0, copies)
    .map((i) => (i + 1) / 200),
});
const wide = range(13).map((i) => ({ ...entry(i < 12 ? 100 : 49), perClass: i + 1 }));
const data = [
  { ...files, name: 'wide', shots: 1, seeds: Math.ceil(cells / 2_500), augmenter: wide },
  { ...files, name: 'long', shots: [1, 2], seeds: Math.ceil(cells / 8), augmenter: 'label-names' },
];
writeFileSync(join(home, 'grid.yaml'), JSON.stringify({ model: 'svm', data }));
writeFileSync(
  join(home, 'test.csv'),
  'text,label\nwhere has it got to,track_parcel\nthe box is crushed,damaged_parcel\n',
);
writeFileSync(join(home, 'dev.csv'), 'text,label\nis it near,track_parcel\nit came broken,damaged_parcel\n');

const start = performance.now();
const env = { ...process.env, TENFOLD_HOME: home };
const child = spawn(process.execPath, [resolve('dist/cli/main.js'), 'run', join(home, 'grid.yaml')], {
  env,
  stdio: 'ignore',
});
const store = openStore({ home });
async function sample() {
  const all = processesWith(`TENFOLD_HOME=${home}`);
  const of = (name: string) =>
    Math.round(sum(all.filter(({ command }) => command.includes(name)).map(({ megabytes }) => megabytes)));
  const done = (await store.list('cells')).length;
  console.log(
    `${done} cells; MB: workers ${of('cli/main.js')}, compute process ${of('compute-main')}, server ${of('start-dev')}`,
  );
}
const timer = setInterval(() => void sample(), 30_000);
await once(child, 'exit');
clearInterval(timer);
const seconds = (performance.now() - start) / 1000;

let computing = 0;
for (const { key } of await store.list('steps')) computing += (await store.getRef<{ seconds: number }>(key))!.seconds;
const done = (await store.list('cells')).length;
console.log(
  `Exit code ${child.exitCode}. ${done} cells in ${seconds.toFixed(0)} s, of which ${computing.toFixed(0)} s in steps.`,
);
console.log(`Everything else: ${((1000 * (seconds - computing)) / done).toFixed(0)} ms a cell.`);
rmSync(home, { recursive: true });
