import { setMaxListeners } from 'node:events';
import { readFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { Client, Connection, type TLSConfig } from '@temporalio/client';
import pRetry from 'p-retry';
import { ExplainedError, InputError } from '../base/errors.js';
import type { Settings, TemporalSecurity } from '../base/settings.js';
import { sealedConverter } from '../workers/sealing.js';
import type { Observer } from './events.js';
import { clientOptionsOf, proxyConfigFor, type Route } from './routes.js';
import { holdEmbeddedServer, type Server } from './server/embedded-server.js';

const ANSWER_MS = { embedded: 8_000, external: 5_000 };
const SILENT = 'The embedded Temporal server does not answer. Run the same command again.';
export const GRPC = { invalid: 3, notFound: 5, denied: 7, unauthenticated: 16 };

export interface Link {
  client: Client;
  route: Route;
  key?: Server['key'];
  /** Resolves if the embedded server stops. */
  lost: Promise<void>;
  /** Has something done before the connection closes, however the work ends. */
  finally(cleanUp: () => Promise<unknown>): void;
}

const never = new Promise<never>(() => undefined);

/** The gRPC status that caused an error, if one did. */
export function grpcError(error: unknown): { code: number; details: string } | undefined {
  const { code, details, cause } = (error ?? {}) as { code?: unknown; details: string; cause?: unknown };
  return typeof code === 'number' ? { code, details } : cause ? grpcError(cause) : undefined;
}

async function tlsOf({ certPath, keyPath, caPath, serverName }: TemporalSecurity): Promise<TLSConfig> {
  const pem = async (name: string, path?: string) => {
    const bytes = await readFile(path ?? '').catch(() => undefined);
    if (!bytes?.includes('-----BEGIN '))
      throw new InputError(`TEMPORAL_TLS_${name}_PATH must name a PEM file that can be read.`);
    return bytes;
  };
  return {
    serverNameOverride: serverName,
    serverRootCACertificate: caPath ? await pem('SERVER_CA_CERT', caPath) : undefined,
    clientCertPair:
      certPath || keyPath
        ? { crt: await pem('CLIENT_CERT', certPath), key: await pem('CLIENT_KEY', keyPath) }
        : undefined,
  };
}

async function reachExternal({ temporalAddress, temporalNamespace: namespace, temporalTls }: Settings) {
  const address = temporalAddress!;
  if (/\/|@/.test(address) || !URL.canParse(`https://${address}`))
    throw new InputError('TEMPORAL_ADDRESS must be HOST:PORT, with no scheme or password.');
  const route: Route = {
    address,
    proxy: proxyConfigFor(address),
    ...(temporalTls && { tls: await tlsOf(temporalTls) }),
    ...(temporalTls?.apiKey && { apiKey: temporalTls.apiKey, metadata: { 'temporal-namespace': namespace } }),
  };
  let connection: Connection | undefined;
  try {
    const deadline = Date.now() + ANSWER_MS.external;
    const opened = (connection = await Connection.connect({
      ...clientOptionsOf(route),
      connectTimeout: ANSWER_MS.external,
    }));
    await opened.withDeadline(deadline + 1_000, () => opened.workflowService.describeNamespace({ namespace }));
    const server: Server = { address, lost: never, release: () => Promise.resolve() };
    return { server, connection, route };
  } catch (error) {
    await connection?.close();
    const code = grpcError(error)?.code;
    if (code === GRPC.notFound)
      throw new InputError(`The Temporal server has no namespace ${namespace}. Check TEMPORAL_NAMESPACE.`);
    if (code === GRPC.denied || code === GRPC.unauthenticated) {
      throw new InputError('The Temporal server refused access. Check TEMPORAL_API_KEY and TEMPORAL_NAMESPACE.');
    }
    throw new InputError(
      `No Temporal server answers at ${address}${route.tls ? ' over TLS' : ''}. Check TEMPORAL_ADDRESS and the TEMPORAL_TLS settings.` +
        (route.proxy ? ' It was asked through HTTPS_PROXY; add its host to NO_PROXY to go directly.' : ''),
    );
  }
}

/** One that opens its port and then does not answer is started again. */
function reachEmbedded(settings: Settings, observer: Observer) {
  const reach = async () => {
    const server = await holdEmbeddedServer(settings, observer);
    const route: Route = { address: server.address };
    try {
      return {
        server,
        route,
        connection: await Connection.connect({ ...clientOptionsOf(route), connectTimeout: ANSWER_MS.embedded }),
      };
    } catch (cause) {
      await server.release();
      throw new Error(SILENT, { cause });
    }
  };
  return pRetry(reach, { retries: 2, minTimeout: 0, shouldRetry: ({ error }) => error.message === SILENT });
}

/** Holds a server and a connection while `use` runs. It is given up if the signal aborts or the server is lost. */
export async function withTemporal<T>(
  settings: Settings,
  observer: Observer,
  use: (link: Link) => Promise<T>,
): Promise<T> {
  const { signal } = observer;
  const { server, connection, route } = await (settings.temporalAddress
    ? reachExternal(settings)
    : reachEmbedded(settings, observer));
  const calls = new AbortController();
  // The SDK adds a listener for each poll, about one a minute, and removes none.
  setMaxListeners(0, calls.signal);
  const cleanUps: (() => Promise<unknown>)[] = [];
  try {
    signal?.throwIfAborted();
    const { key, lost } = server;
    const dataConverter = key && sealedConverter(key);
    const client = new Client({ connection, namespace: settings.temporalNamespace, dataConverter });
    return await Promise.race([
      connection.withAbortSignal(calls.signal, () =>
        use({ client, route, key, lost, finally: (each) => cleanUps.unshift(each) }),
      ),
      lost.then(() =>
        Promise.reject(new ExplainedError('The Temporal server stopped. Run the same command to go on.')),
      ),
      new Promise<never>((_, reject) =>
        signal?.addEventListener('abort', () => reject(signal.reason as Error), { once: true }),
      ),
    ]);
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
    // Closing a connection under a call that is retrying crashes the process.
    calls.abort();
    await setTimeout();
    await connection.close();
    await server.release();
  }
}
