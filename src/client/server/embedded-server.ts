import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { ExplainedError } from '../../base/errors.js';
import { makePrivateFolder } from '../../base/private-folder.js';
import type { Settings } from '../../base/settings.js';
import type { Observer } from '../events.js';
import { temporalBinary } from './binary.js';
import { databaseIn } from './dev-server.js';
import { readKey } from './key.js';
import { askLatestHost, LOOPBACK } from './lease.js';
import { killServer } from './orphans.js';

const HOST_TIMEOUT_MS = 30_000;

export interface Server {
  address: string;
  /** Seals all that passes through the embedded server. */
  key?: Uint8Array;
  /** Resolves if the server stops while it is held. */
  lost: Promise<void>;
  /** Waits for the server to stop, if this was its last client. */
  release(): Promise<void>;
}

/** Attaches to the Temporal server of this home, and starts it if it is not running. */
export async function holdEmbeddedServer(settings: Settings, observer: Observer): Promise<Server> {
  const binary = await temporalBinary(settings, observer);
  const folder = join(settings.home, 'server');
  makePrivateFolder(folder);
  let replaced = -1;
  for (const deadline = Date.now() + HOST_TIMEOUT_MS; Date.now() < deadline; await setTimeout(25)) {
    const { generation, lease } = await askLatestHost(folder);
    if (!lease && generation !== replaced) {
      replaced = generation;
      const host = [fileURLToPath(new URL('./host-main.js', import.meta.url)), binary, folder, String(generation)];
      // Detached, so that Ctrl-C in one terminal does not stop the server under another command.
      spawn(process.execPath, host, { detached: true, stdio: 'ignore', windowsHide: true }).unref();
    }
    const offer = await lease?.offer;
    if (!lease || !offer) continue;

    const { socket } = lease;
    const closed = new Promise<void>((resolve) => (socket.closed ? resolve() : socket.once('close', () => resolve())));
    if ('error' in offer) {
      socket.destroy();
      throw new Error(offer.error);
    }
    const key = await readKey(folder);
    if (!key) {
      socket.destroy();
      throw new ExplainedError(`A command or worker of an earlier release is using ${settings.home}. Stop it first.`);
    }
    let held = true;
    return {
      address: `${LOOPBACK}:${offer.port}`,
      key,
      lost: closed.then(() => (held ? killServer(offer.pid, databaseIn(folder)) : new Promise(() => undefined))),
      release() {
        held = false;
        socket.end();
        return closed;
      },
    };
  }
  throw new Error(`The Temporal server did not start. Check that ${folder} can be written to.`);
}
