import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { unlessMissing } from '../../base/errors.js';
import { LOOPBACK } from './lease.js';

const DATABASE = 'temporal.db';
const SERVER_FILE = 'server.txt';
const START_TIMEOUT_MS = 60_000;

export interface DevServer {
  child: ChildProcess;
  port: number;
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, LOOPBACK);
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  const connected = await once(socket, 'connect').then(Boolean, () => false);
  socket.destroy();
  return connected;
}

export function killIfRunning(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

/** Two servers on one database stall. A server outlives a host that is killed, so it is found by its port and id. */
async function stopOrphan(folder: string): Promise<void> {
  const [pid, port] = (await unlessMissing(readFile(join(folder, SERVER_FILE), 'utf8')))?.split(' ').map(Number) ?? [];
  if (pid && port && (await isListening(port))) killIfRunning(pid);
}

async function launch(binary: string, folder: string, fixedPort?: number): Promise<DevServer> {
  const port = fixedPort ?? (await freePort());
  const child = spawn(
    binary,
    [
      ...['server', 'start-dev', '--headless', '--ip', LOOPBACK, '--port', String(port)],
      ...['--db-filename', join(folder, DATABASE), '--log-level', 'error'],
      ...['--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=NORMAL'],
      ...['--dynamic-config-value', 'history.transferProcessorMaxPollRPS=1000'],
      // Without this it asks its maker for news of releases.
      ...['--dynamic-config-value', 'frontend.enableServerVersionCheck=false'],
    ],
    { stdio: ['ignore', 'ignore', 'pipe'], windowsHide: true },
  );
  let complaint = '';
  child.stderr.on('data', (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-500)));
  await once(child, 'spawn');
  try {
    await writeFile(join(folder, SERVER_FILE), `${child.pid} ${port}`);
    for (const deadline = Date.now() + START_TIMEOUT_MS; child.exitCode === null && Date.now() < deadline;) {
      if (await isListening(port)) return { child, port };
      await setTimeout(25);
    }
    throw new Error(`The Temporal server did not start. ${complaint.trim()}`);
  } catch (error) {
    child.kill('SIGKILL');
    throw error;
  }
}

export async function startDevServer(binary: string, folder: string, port?: number): Promise<DevServer> {
  await stopOrphan(folder);
  try {
    return await launch(binary, folder, port);
  } catch {
    // A crash can leave the database empty or half made. Results are in the store, so it is safe to begin a new one.
    for (const suffix of ['', '-wal', '-shm']) await rm(join(folder, DATABASE + suffix), { force: true });
    return launch(binary, folder, port);
  }
}

/** SQLite's log makes a kill safe, and a graceful stop takes seconds. */
export async function stopDevServer({ child }: DevServer, folder: string): Promise<void> {
  if (child.kill('SIGKILL')) await once(child, 'exit');
  await rm(join(folder, SERVER_FILE), { force: true });
}
