import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import getPort from 'get-port';
import { unlessMissing } from '../../base/errors.js';
import { LOOPBACK } from './lease.js';
import { killServer } from './orphans.js';

const SERVER_FILE = 'server.txt';
const START_TIMEOUT_MS = 60_000;
/** What the server says of a database that a crash left empty or half made, and what SQLite says of a corrupt one. */
const DAMAGED_DATABASE =
  /no such table|database disk image is malformed|malformed database schema|file is not a database/;

export const databaseIn = (folder: string) => join(folder, 'temporal.db');
/** The endings of SQLite's files. */
export const DATABASE_PARTS = ['', '-wal', '-shm'];

export interface DevServer {
  child: ChildProcess;
  port: number;
}

export const freePort = () => getPort({ host: LOOPBACK });

async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  const connected = await once(socket, 'connect').then(Boolean, () => false);
  socket.destroy();
  return connected;
}

/** Two servers on one database stall, and a server outlives a host that is killed. */
export async function stopOrphan(folder: string): Promise<void> {
  const remembered = await unlessMissing(readFile(join(folder, SERVER_FILE), 'utf8'));
  if (remembered) await killServer(Number.parseInt(remembered), databaseIn(folder));
}

async function launch(binary: string, folder: string, fixedPort?: number): Promise<DevServer> {
  const port = fixedPort ?? (await freePort());
  const child = spawn(
    binary,
    [
      ...['server', 'start-dev', '--headless', '--ip', LOOPBACK, '--port', String(port)],
      ...['--db-filename', databaseIn(folder), '--log-level', 'error'],
      ...['--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=NORMAL'],
      ...['--dynamic-config-value', 'history.transferProcessorMaxPollRPS=1000'],
      // Without this it asks its maker for news of releases.
      ...['--dynamic-config-value', 'frontend.enableServerVersionCheck=false'],
    ],
    { stdio: ['ignore', 'ignore', 'pipe'], windowsHide: true },
  );
  let complaint = '';
  child.stderr.on('data', (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-2_000)));
  let ended = false;
  // Unlike the exit, this comes after the last of its complaint.
  child.once('close', () => (ended = true));
  await once(child, 'spawn');
  try {
    await writeFile(join(folder, SERVER_FILE), String(child.pid));
    for (const deadline = Date.now() + START_TIMEOUT_MS; !ended && Date.now() < deadline;) {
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
  } catch (error) {
    // Results are in the store, so a damaged database is set aside. After any other failure it is used as it is.
    const database = databaseIn(folder);
    if (DAMAGED_DATABASE.test((error as Error).message)) {
      for (const suffix of DATABASE_PARTS)
        await unlessMissing(rename(database + suffix, `${database}.damaged${suffix}`));
    }
    return launch(binary, folder, port);
  }
}

/** SQLite's log makes a kill safe, and a graceful stop takes seconds. */
export async function stopDevServer({ child }: DevServer, folder: string): Promise<void> {
  if (child.kill('SIGKILL')) await once(child, 'exit');
  await rm(join(folder, SERVER_FILE), { force: true });
}
