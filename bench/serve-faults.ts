// serve under load while its alias moves and its store restarts, and then under ten times the load that it carries:
//   npx tsx bench/serve-faults.ts RUN OTHER_RUN TEXTS
// The runs are in TENFOLD_HOME, whose store is copied to an S3 server of this script's own. It needs dist/, and Linux.
import { mkdtempSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Stack } from '../infra/stack.js';
import { range } from '../src/base/collections.js';
import { NamedModels, readDataset, readSettings } from '../src/api/index.js';
import { folderBackend } from '../src/store/folder-backend.js';
import { LocalCopies } from '../src/store/local-copies.js';
import { s3Backend } from '../src/store/s3-backend.js';
import { after, startServer, summary, type Reply, type Server } from './serve/load.js';

const SECONDS = 120;
const MOVES = 5;
const CONNECTIONS = 32;
const OVERLOAD = { times: 10, seconds: 10 };

const [first, second, file] = process.argv.slice(2);
const texts = (await readDataset(file)).examples.map(({ text }) => text).filter((_, i) => i % 12 === 0);
const folder = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
const stack = await Stack.open(folder);
const own = folderBackend(join(readSettings(process.env).home, 'store'));

async function moveAlias(server: Server, models: NamedModels): Promise<void> {
  for (const move of range(MOVES)) {
    const pause = setTimeout((1000 * SECONDS) / (MOVES + 1));
    if (move === 2) {
      await stack.killS3();
      await setTimeout(3000);
      await stack.startS3();
    }
    await pause;
    console.log(`Before move ${move + 1}: ${server.megabytes()} MB`);
    const { version } = await (move % 2 === 0 ? models.promote('bench', 2, { force: true }) : models.rollBack('bench'));
    const start = performance.now();
    while ((await server.ask()).model !== `bench@${version}`) await setTimeout(100);
    console.log(`Version ${version} answers after ${((performance.now() - start) / 1000).toFixed(1)} s`);
  }
}

/** Requests are sent by the clock, whether or not earlier ones are answered. */
async function overload(server: Server, rate: number): Promise<Reply[]> {
  const sent: Promise<Reply>[] = [];
  const start = performance.now();
  for (const isOver = after(OVERLOAD.seconds); !isOver(); await setTimeout(5))
    while (sent.length < (rate * (performance.now() - start)) / 1000) sent.push(server.ask());
  return Promise.all(sent);
}

try {
  await stack.startS3();
  Object.assign(process.env, stack.env, { TENFOLD_HOME: join(folder, 'home') });
  const settings = readSettings(process.env);
  const bucket = s3Backend(stack.env.TENFOLD_STORE, new LocalCopies(join(folder, 'copies'), 2 ** 30, 'bench'));
  for (const prefix of ['blobs', 'runs', 'outcomes', 'cells'])
    for (const { key } of await own.list(prefix)) await bucket.write(key, (await own.read(key))!);
  const models = new NamedModels(settings);
  await models.add('bench', first);
  await models.add('bench', second, { alias: 'other' });

  const server = await startServer(
    process.execPath,
    (port) => ['dist/cli/main.js', 'serve', 'bench@production', '--port', port],
    texts,
  );
  const start = performance.now();
  let isOver = false;
  const loading = server.closedLoop(CONNECTIONS, () => isOver);
  await moveAlias(server, models);
  await setTimeout(Math.max(5000, start + 1000 * SECONDS - performance.now()));
  isOver = true;
  console.log(
    `${summary(await loading)} in ${((performance.now() - start) / 1000).toFixed(0)} s; ${server.megabytes()} MB`,
  );

  const carried = (await server.closedLoop(CONNECTIONS, after(5))).length / 5;
  const replies = await overload(server, OVERLOAD.times * carried);
  console.log(`At ${OVERLOAD.times} times ${carried} a second: ${summary(replies)}; ${server.megabytes()} MB`);
  console.log(
    `Right after: ${summary(await server.closedLoop(CONNECTIONS, after(5)))}; load ${loadavg()[0].toFixed(1)}`,
  );
  await server.stop();
} finally {
  await stack.stop();
  rmSync(folder, { recursive: true });
}
