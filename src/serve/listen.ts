import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { serve } from '@hono/node-server';
import type { Hono } from 'hono';
import { errorCode, InputError } from '../base/errors.js';

/** Longer than a proxy keeps an idle connection, so that the proxy is the one to close it. */
const KEEP_ALIVE_MS = 75_000;
/** For a request to arrive whole. */
const REQUEST_MS = 60_000;
export const MOST_CONNECTIONS = 1024;

export interface Listening {
  origin: string;
  /** Ends the open connections too. */
  close(): void;
  /** Takes no more connections, and waits up to `ms` for the requests in hand. */
  drain(ms: number): Promise<void>;
}

/**
 * Past `most` connections it closes the one that has been idle longest, which is the new one if all others are busy.
 * It returns those that are idle. Node.js's own list leaves out any that has not yet sent a whole request.
 */
function limitConnections(server: Server, most: number): () => Socket[] {
  const requestsOn = new Map<Socket, number>();
  const idle = () => [...requestsOn.keys()].filter((socket) => requestsOn.get(socket) === 0);
  server.on('connection', (socket) => {
    requestsOn.set(socket, 0);
    socket.once('close', () => requestsOn.delete(socket));
    if (requestsOn.size > most) requestsOn.delete(idle()[0].destroy());
  });
  server.on('request', ({ socket }, response) => {
    requestsOn.set(socket, requestsOn.get(socket)! + 1);
    response.once('close', () => {
      const left = requestsOn.get(socket)! - 1;
      // It moves to the end, as the last to have been used.
      if (requestsOn.delete(socket)) requestsOn.set(socket, left);
      if (left === 0 && !server.listening) socket.destroySoon();
    });
  });
  return idle;
}

/** Port 0 is any free one. */
export async function listen(
  app: Hono,
  host: string,
  port: number,
  mostConnections = MOST_CONNECTIONS,
): Promise<Listening> {
  const server = serve({
    async fetch(request, bindings) {
      const response = await app.fetch(request, bindings);
      if (!server.listening) bindings.outgoing.setHeader('connection', 'close');
      return response;
    },
    hostname: host,
    port,
    overrideGlobalObjects: false,
    serverOptions: { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: REQUEST_MS },
  }) as Server;
  const idle = limitConnections(server, mostConnections);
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
      for (const socket of idle()) socket.destroy();
      await once(server.close(), 'close');
      clearTimeout(deadline);
    },
  };
}
