// A client holds the embedded server by keeping a connection open to its host process. The operating system closes that
// connection however the client dies, and refuses a new one however the host dies, so there is no lock to go stale.
import { readdir, readFile } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { unlessMissing } from '../../base/errors.js';
import { tryParse } from '../../formats/codecs/printed.js';

export const LOOPBACK = '127.0.0.1';
/** Some other program may have the port of a dead host, and never answer. */
const GREETING_TIMEOUT_MS = 5_000;

/** In the file `host-N.json`. Whoever creates the file with the next N is the next host. */
export interface HostFile {
  id: string;
  port: number;
}

/** A host's first line is its id. This is its second, once the server is up. */
export type Offer = { port: number; pid: number } | { error: string };

export interface Lease {
  socket: Socket;
  /** Undefined if the host was stopping. */
  offer: Promise<Offer | undefined>;
}

export const hostFileName = (generation: number) => `host-${generation}.json`;

/** The number of the latest host in a folder, and a lease from it if it is alive. */
export async function askLatestHost(folder: string): Promise<{ generation: number; lease?: Lease }> {
  const numbers = (await readdir(folder)).map((name) => Number(/^host-(\d+)\.json$/.exec(name)?.[1] ?? 0));
  const generation = Math.max(0, ...numbers);
  const json = await unlessMissing(readFile(join(folder, hostFileName(generation)), 'utf8'));
  // A file that cannot be read leads to no host, so the next one takes over.
  const host = json && (tryParse(json) as HostFile | undefined);
  if (!host || !Number.isInteger(host.port)) return { generation };

  const { id, port } = host;
  const socket = connect(port, LOOPBACK).setTimeout(GREETING_TIMEOUT_MS);
  socket.on('timeout', () => socket.destroy(new Error('No greeting came.'))).on('error', () => undefined);
  const reader = createInterface({ input: socket }).on('error', () => undefined);
  const lines = reader[Symbol.asyncIterator]();
  const nextLine = async () => (await lines.next().catch(() => undefined))?.value as string | undefined;
  if ((await nextLine()) !== id) {
    socket.destroy();
    return { generation };
  }
  socket.setTimeout(0);
  return {
    generation,
    lease: { socket, offer: nextLine().then((line) => (line ? (JSON.parse(line) as Offer) : undefined)) },
  };
}
