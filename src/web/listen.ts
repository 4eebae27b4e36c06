import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import type { Hono } from 'hono';
import { errorCode, InputError } from '../base/errors.js';

/** Longer than a proxy keeps an idle connection, so that the proxy is the one to close it. */
const KEEP_ALIVE_MS = 75_000;

export interface Listening {
  origin: string;
  /** Ends the open connections too. */
  close(): void;
  /** Takes no more connections, and waits up to `ms` for the requests in hand. */
  drain(ms: number): Promise<void>;
}

/** Port 0 is any free one. */
export async function listen(app: Hono, host: string, port: number): Promise<Listening> {
  const server = serve({
    async fetch(request, bindings) {
      const response = await app.fetch(request, bindings);
      if (!server.listening) bindings.outgoing.setHeader('connection', 'close');
      return response;
    },
    hostname: host,
    port,
    overrideGlobalObjects: false,
    serverOptions: { keepAliveTimeout: KEEP_ALIVE_MS },
  }) as Server;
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
    async drain(ms) {
      const deadline = setTimeout(() => server.closeAllConnections(), ms);
      await once(server.close(), 'close');
      clearTimeout(deadline);
    },
  };
}
