// Bulk predict, serve, and sentence-transformers behind FastAPI, in turn: npx tsx bench/serve.ts RUN TEXTS [PYTHON]
// RUN is a finished run in TENFOLD_HOME, and TEXTS a labelled file. PYTHON needs fastapi, uvicorn and
// sentence-transformers. It needs a built dist/, and Linux.
import { loadavg } from 'node:os';
import { loadModel, readDataset } from '../src/api/index.js';
import { sourceOf } from '../src/client/models.js';
import { membersOf } from '../src/models/spec.js';
import { after, startServer, summary, type Server } from './serve/load.js';

const SECONDS = 12;
const CONNECTIONS = 32;
/** As many as `tenfold predict` takes at once. */
const BULK = 256;

const [run, file, python] = process.argv.slice(2);
const texts = (await readDataset(file)).examples.map(({ text }) => text).filter((_, i) => i % 12 === 0);

function report(title: string, count: number, start: number, cpuSeconds: number): void {
  const rate = (1000 * count) / (performance.now() - start);
  const cost = (1000 * cpuSeconds) / count;
  console.log(
    `${title}: ${rate.toFixed(0)} texts/s, ${cost.toFixed(1)} CPU ms a text, load ${loadavg()[0].toFixed(1)}`,
  );
}

async function measure(name: string, server: Server): Promise<void> {
  await server.closedLoop(4, after(2));
  for (const connections of [1, CONNECTIONS]) {
    const cpu = server.cpuSeconds();
    const start = performance.now();
    const replies = await server.closedLoop(connections, after(connections > 1 ? SECONDS : SECONDS / 2));
    report(`${name}, ${connections} at once`, replies.length, start, server.cpuSeconds() - cpu);
    console.log(`  ${summary(replies)}; ${server.megabytes()} MB`);
  }
  await server.stop();
}

const model = await loadModel(run);
await model.predict(texts.slice(0, CONNECTIONS));
const usage = process.cpuUsage();
const start = performance.now();
let count = 0;
for (const isOver = after(SECONDS); !isOver();) count += (await model.predict(texts.slice(0, BULK))).length;
const { user, system } = process.cpuUsage(usage);
report('bulk predict', count, start, (user + system) / 1e6);
await model.release();

await measure(
  'serve',
  await startServer(process.execPath, (port) => ['dist/cli/main.js', 'serve', run, '--port', port], texts),
);
if (python) {
  const encoders = membersOf((await sourceOf(run, {})).model).flatMap(({ encoder }) => encoder?.name ?? []);
  const argsFor = (port: string) => ['bench/peers/fastapi_peer.py', port, String(model.labels.length), ...encoders];
  await measure('FastAPI', await startServer(python, argsFor, texts));
}
