// How quickly `tenfold view` answers on a bucket, with 1,000 runs and with 100,000 new rows: npx tsx bench/view.ts
// One run is real, and the others are copies of its records.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import pMap from 'p-map';
import { quantile, range } from '../src/base/collections.js';
import { sha256 } from '../src/base/hash.js';
import type { Example, RunResult } from '../src/api/index.js';
import { READS } from '../src/store/store.js';
import { readCell, saveCell } from '../src/runs/cells.js';
import { reject } from '../src/runs/reviews.js';
import { readOutcome, readRun, saveOutcome, saveRun } from '../src/runs/records.js';
import { startView } from '../test/support/browser.js';
import { Team } from '../test/support/team.js';
import { timed } from './speed/timing.js';

const scratch = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
const team = await Team.start(scratch);
try {
  const person = team.member({ TEMPORAL_ADDRESS: '' });
  const store = team.store();
  const train = resolve('examples/requests.csv');
  const test = resolve('examples/requests-test.csv');
  const { run } = await person.json<RunResult>('run', train, '--test', test, '--model', 'svm', '--augmenter', 'eda');
  const record = await readRun(store, run);
  const outcome = await readOutcome(store, run);
  const copy = async (i: number) => {
    const id = sha256(String(i)).slice(0, 12);
    await Promise.all([saveRun(store, { ...record, id }), saveOutcome(store, id, outcome!)]);
  };
  await pMap(range(999), copy, READS);
  const address = { data: 0, sample: 0, augmenter: 1, model: 0 };
  const cell = (await readCell(store, run, address))!;
  const made = await store.getJson<Example[]>(cell.augmentation!.added);
  const many = range(100_000).map((i) => ({
    ...made[i % made.length],
    text: `${made[i % made.length].text} ${i}`,
    score: (i * 0.618) % 1,
  }));
  await saveCell(store, run, address, {
    ...cell,
    augmentation: { ...cell.augmentation!, added: await store.putJson(many) },
  });
  await pMap(many.slice(0, 100), (row) => reject(store, row), READS);

  for (let i = 0; i < 5; i++) {
    const [seconds, started] = await timed(async () => {
      const view = await startView(person);
      if (!/of 1,000 runs/.test(await (await view.fetch('/')).text())) throw new Error('The first list shows nothing.');
      return view;
    });
    console.log(`From the start of view to the first list: ${Math.round(1000 * seconds)} ms`);
    await started.stop();
  }

  const view = await startView(person);
  const rows = `/runs/${run}/rows`;
  for (const path of [
    '/?q=eda&sort=score',
    '/',
    `${rows}?page=1500`,
    `${rows}?q=parcel&class=track_parcel`,
    `${rows}?sort=low`,
    `${rows}?show=rejected`,
  ]) {
    const times = [];
    for (let i = 0; i < 8; i++) {
      const [seconds, page] = await timed(async () => (await view.fetch(path)).text());
      if (!/[1-9][\d,]* (runs|new rows)/.test(page)) throw new Error(`${path} shows nothing.`);
      times.push(Math.round(1000 * seconds));
    }
    console.log(
      `${path}: first ${times[0]} ms, then a median of ${quantile(times.slice(1), 0.5)} ms and at most ${Math.max(...times.slice(1))} ms`,
    );
  }
  await view.stop();
} finally {
  await team.stop();
  rmSync(scratch, { recursive: true });
}
