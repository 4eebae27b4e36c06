// node host-main.js BINARY FOLDER PREVIOUS: runs the embedded Temporal server until its last client has left.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { createAtomically } from '../../base/atomic-file.js';
import { startDevServer, stopDevServer, type DevServer } from './dev-server.js';
import { ensureKey } from './key.js';
import { hostFileName, LOOPBACK, type HostFile, type Offer } from './lease.js';

/** The client that started this process may have died before it connected. */
const FIRST_CLIENT_TIMEOUT_MS = 10_000;
/** Old files are kept for a while, so that a slow rival cannot win a number that was used before. */
const FILES_KEPT = 20;

// The server inherits this, so its database is private.
process.umask(0o077);

const [binary, folder] = process.argv.slice(2);
const id = randomUUID();
const clients = new Set<Socket>();
let stopping = false;
let elected!: (server: Promise<DevServer>) => void;
const server = new Promise<DevServer>((resolve) => (elected = resolve));
const offer = server.then(
  ({ child, port }): Offer => {
    child.once('exit', () => void stop());
    return { port, pid: child.pid! };
  },
  (error: Error): Offer => ({ error: error.message }),
);

/** The listener stays open to the end, so that no new host starts while the database is in use. */
async function stop(): Promise<void> {
  if (stopping) return;
  stopping = true;
  await server.then((running) => stopDevServer(running, folder)).catch(() => undefined);
  process.exit();
}

function serve(socket: Socket): void {
  socket
    .on('error', () => undefined)
    .resume()
    .write(`${id}\n`);
  if (stopping) return;
  clients.add(socket);
  void offer.then((ready) => socket.write(`${JSON.stringify(ready)}\n`));
  // The last client's connection is left open until this process ends, which tells it that nothing is left running.
  const leave = () => clients.delete(socket) && (clients.size === 0 ? void stop() : socket.end());
  socket.on('end', leave).on('close', leave);
}

const listener = createServer({ allowHalfOpen: true }, serve).listen(0, LOOPBACK);
await once(listener, 'listening');
const file: HostFile = { id, port: (listener.address() as AddressInfo).port };
// The caller has seen that the host of this number is dead.
const previous = Number(process.argv[4]);
if (!(await createAtomically(join(folder, hostFileName(previous + 1)), JSON.stringify(file)))) process.exit();
elected(ensureKey(folder).then(() => startDevServer(binary, folder)));
setTimeout(() => clients.size === 0 && void stop(), FIRST_CLIENT_TIMEOUT_MS);
process.on('SIGTERM', () => void stop());
await rm(join(folder, hostFileName(previous - FILES_KEPT)), { force: true });
