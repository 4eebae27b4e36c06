import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { stringify } from 'csv-stringify/sync';
import { quantile, range, sum } from '../../src/base/collections.js';
import { readDataset } from '../../src/formats/dataset.js';
import { drawShots } from '../../src/data/splits.js';
import type { Turn } from '../../src/view/browser/label-turn.js';
import { startServer } from '../../test/support/browser.js';
import { Folder } from '../../test/support/cli.js';
import { timed } from '../speed/timing.js';
import { splitOf } from './data.js';

const ANSWERS = 40;
/** A quick labeller's time for a text. */
const PAUSE_MS = 1_000;

/** The CPU time and the peak memory of a process and its children, each summed. */
function usageOf(pid: number): { cpuSeconds: number; megabytes: number } {
  const read = (name: string) => readFileSync(`/proc/${pid}/${name}`, 'latin1');
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => read(`task/${task}/children`).match(/\d+/g) ?? [],
  );
  const others = children.map((child) => usageOf(Number(child)));
  const ticks = read('stat').split(') ')[1].split(' ').slice(11, 13).map(Number);
  return {
    cpuSeconds: sum(ticks) / 100 + sum(others.map(({ cpuSeconds }) => cpuSeconds)),
    megabytes: Number(/VmHWM:\s+(\d+)/.exec(read('status'))![1]) / 1024 + sum(others.map(({ megabytes }) => megabytes)),
  };
}

/** The pool is the training texts, again and again with a number after each. The file has 5 rows a class. */
export async function measurePage(data: string, size: number): Promise<void> {
  const { task, examples } = await readDataset(splitOf(data, 'train'));
  const folder = new Folder(mkdtempSync(join(tmpdir(), 'tenfold-bench-'))).write({
    'rows.csv': stringify(drawShots(examples, task, 5, 1).train, { columns: ['text', 'label'], header: true }),
    'pool.txt': range(size)
      .map((i) => `${examples[i % examples.length].text.replace(/\s+/g, ' ')} ${i}\n`)
      .join(''),
  });
  const start = performance.now();
  const server = await startServer(folder, 'label', 'rows.csv', '--unlabelled', 'pool.txt');
  try {
    const headers = { ...server.headers, cookie: 'tenfold-seat=bench' };
    const post = async (path: string, body: object) => {
      const response = await server.fetch(`/label/${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
      return (await response.json()) as Turn;
    };
    const reading = async () =>
      /Reading the texts: [^<]*/.exec(await (await server.fetch('/label/status')).text())?.[0];
    let turn: Turn;
    while (!(turn = await post('next', {})).question) await setTimeout(400);
    const seconds = (performance.now() - start) / 1000;
    console.log(
      `The first text: ${seconds.toFixed(1)} s, ${usageOf(server.pid).cpuSeconds.toFixed(1)} CPU s. ${await reading()}`,
    );

    const times: number[] = [];
    while (times.length < ANSWERS) {
      await setTimeout(PAUSE_MS);
      const { id, guess } = turn.question!;
      const [took, next] = await timed(() => post('answer', { id, kind: 'labelled', annotations: guess }));
      times.push(Math.round(1000 * took));
      turn = next;
    }
    console.log(
      `Each next one: a median of ${quantile(times, 0.5)} ms, 9 in 10 within ${quantile(times, 0.9)}, at most ${Math.max(...times)}.`,
    );
    while (await reading()) await setTimeout(2_000);
    // The last choice looks at all that was read.
    await setTimeout(20_000);
    const { cpuSeconds, megabytes } = usageOf(server.pid);
    console.log(
      `All read: ${cpuSeconds.toFixed(0)} CPU s, a peak of ${megabytes.toFixed(0)} MB, a load of ${loadavg()[1].toFixed(0)}.`,
    );
  } finally {
    await server.stop();
    rmSync(folder.path, { recursive: true });
  }
}
