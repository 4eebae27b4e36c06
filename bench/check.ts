/**
 * Time and peak memory of `tenfold check`, each in a process of its own.
 *
 *   npx tsx bench/check.ts            CSV files of 100,000 and 1,000,000 made-up rows
 *   npx tsx bench/check.ts FOLDER     every file in a folder, with its counts
 */
import { execFileSync } from 'node:child_process';
import { mkdtemp, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { range } from '../src/base/collections.js';
import { InputError } from '../src/base/errors.js';
import { Random } from '../src/base/random.js';
import { checkDatasets } from '../src/formats/check.js';
import { readDataset } from '../src/formats/dataset.js';

async function measure(path: string): Promise<object> {
  try {
    const { format, examples, labels, mentions } = checkDatasets({ train: await readDataset(path) });
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    const seconds = +process.uptime().toFixed(1);
    const cpuSeconds = +((userCPUTime + systemCPUTime) / 1e6).toFixed(1);
    return { format, examples, labels, mentions, seconds, cpuSeconds, peakMB: Math.round(maxRSS / 1024) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { seconds: +process.uptime().toFixed(1), refused: error.message };
  }
}

async function report(path: string): Promise<void> {
  const result = execFileSync(process.execPath, [...process.execArgv, fileURLToPath(import.meta.url), '--one', path]);
  console.log(basename(path), `${((await stat(path)).size / 2 ** 20).toFixed(1)} MB`, result.toString().trim());
}

function madeUpTable(rows: number): string {
  const random = new Random('check', rows);
  const words = range(5000).map(() =>
    range(2 + random.int(7))
      .map(() => random.pick([...'abcdefghijklmnopqrstuvwxyzé']))
      .join(''),
  );
  const phrase = (): string =>
    range(3 + random.int(7))
      .map(() => random.pick(words))
      .join(' ');
  return `id,text,label\n${range(rows)
    .map((i) => `${i},"${phrase()}, ${phrase()}",class_${random.int(150)}\n`)
    .join('')}`;
}

const [first, second] = process.argv.slice(2);
if (first === '--one') console.log(JSON.stringify(await measure(second)));
else if (first) for (const name of (await readdir(first)).sort()) await report(join(first, name));
else {
  const folder = await mkdtemp(join(tmpdir(), 'tenfold-bench-'));
  try {
    for (const rows of [100_000, 1_000_000]) {
      await writeFile(join(folder, `${rows}.csv`), madeUpTable(rows));
      await report(join(folder, `${rows}.csv`));
    }
  } finally {
    await rm(folder, { recursive: true });
  }
}
