import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import type { Hono } from 'hono';
import { errorCode, InputError } from '../base/errors.js';

/** Serves an app until `close`, which also ends the open connections. Port 0 is any free one. */
export async function listen(app: Hono, host: string, port: number): Promise<{ origin: string; close(): void }> {
  const server = serve({ fetch: app.fetch, hostname: host, port, overrideGlobalObjects: false }) as Server;
  await once(server, 'listening').catch((error) => {
    const cause =
      errorCode(error) === 'EADDRINUSE'
        ? 'is in use. Choose another --port'
        : `cannot be listened on (${errorCode(error)}). Check --host and --port`;
    throw new InputError(`Port ${port} of ${host} ${cause}.`);
  });
  return {
    origin: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
