import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { Client, Connection, WorkflowFailedError, WorkflowNotFoundError } from '@temporalio/client';
import { InputError } from '../base/errors.js';
import { hashOf } from '../base/hash.js';
import type { Settings } from '../base/settings.js';
import { RUN_VERSION } from '../spec/steps.js';
import type { Store } from '../store/store.js';
import type { RunRecord } from '../tracking/runs.js';
import { startWorkers } from '../workers/workers.js';
import type { runWorkflow } from '../workflows/index.js';
import { holdEmbeddedServer, type Server } from './server/embedded-server.js';

const CONNECT_TIMEOUT_MS = 8_000;
const MOST_STARTS = 3;
/** Workers wait for the server before they stop, so without one they are left. */
const STOP_TIMEOUT_MS = 5_000;

export interface Attachment {
  settings: Settings;
  store: Store;
  record: RunRecord;
  note: (message: string) => void;
  signal?: AbortSignal;
}

const never = new Promise<never>(() => undefined);

/** A server and a connection to it. An embedded one that opens its port and then does not answer is started again. */
async function reach(
  settings: Settings,
  note: Attachment['note'],
): Promise<{ server: Server; connection: Connection }> {
  for (let start = 1; ; start++) {
    const server: Server = settings.temporalAddress
      ? { address: settings.temporalAddress, lost: never, release: () => Promise.resolve() }
      : await holdEmbeddedServer(settings, note);
    try {
      return {
        server,
        connection: await Connection.connect({ address: server.address, connectTimeout: CONNECT_TIMEOUT_MS }),
      };
    } catch (cause) {
      await server.release();
      if (settings.temporalAddress) {
        throw new InputError(
          `No Temporal server answers at ${server.address}. Check TEMPORAL_ADDRESS, or unset it to use the embedded one.`,
        );
      }
      if (start === MOST_STARTS)
        throw new Error('The embedded Temporal server does not answer. Run the same command again.', { cause });
    }
  }
}

/** Holds a server and this run's own workers while `use` runs. `id` names both its workflow and its task queue. */
async function attached(
  { settings, store, record, note, signal }: Attachment,
  slots: number,
  use: (client: Client, id: string) => Promise<void>,
): Promise<void> {
  const { server, connection } = await reach(settings, note);
  // The store is a folder, so on a shared server only workers of the same folder can serve the run.
  const id = `tenfold-${RUN_VERSION}-${record.id}${settings.temporalAddress ? `-${hashOf([hostname(), settings.home]).slice(0, 8)}` : ''}`;
  const cleanUps = [() => server.release()];
  try {
    const calls = new AbortController();
    // The SDK adds a listener for each poll, about one a minute, and removes none.
    setMaxListeners(0, calls.signal);
    cleanUps.unshift(async () => {
      // Closing a connection under a call that is retrying crashes the process.
      calls.abort();
      await setTimeout();
      await connection.close();
    });
    const workers = await startWorkers({ settings, store, address: server.address, queue: id }, slots);
    cleanUps.unshift(() => Promise.race([workers.stop(), setTimeout(STOP_TIMEOUT_MS, undefined, { ref: false })]));
    signal?.throwIfAborted();
    const client = new Client({ connection, namespace: settings.temporalNamespace });
    await Promise.race([
      connection.withAbortSignal(calls.signal, () => use(client, id)),
      workers.failure,
      server.lost.then(() => Promise.reject(new Error('The Temporal server stopped. Run the same command to go on.'))),
      new Promise((_, reject) =>
        signal?.addEventListener('abort', () => reject(signal.reason as Error), { once: true }),
      ),
    ]);
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

/** The outcome of a workflow that fails is in the store. */
function ignoreWorkflowFailure(error: unknown): void {
  if (!(error instanceof WorkflowFailedError)) throw error;
}

/** Starts the run's workflow, or attaches to it if it is unfinished, and works on it until it ends. */
export function driveWorkflow(attachment: Attachment): Promise<void> {
  const {
    id: run,
    options: { concurrency = 1 },
  } = attachment.record;
  return attached(attachment, concurrency, async (client, id) => {
    const options = { workflowId: id, taskQueue: id, workflowIdConflictPolicy: 'USE_EXISTING' } as const;
    await client.workflow
      .execute<typeof runWorkflow>('runWorkflow', { ...options, args: [{ run, concurrency }] })
      .catch(ignoreWorkflowFailure);
  });
}

/** Cancels the run's workflow, if it has one, and waits until it has ended. */
export function cancelWorkflow(attachment: Attachment): Promise<void> {
  return attached(attachment, 0, async (client, id) => {
    const handle = client.workflow.getHandle(id);
    try {
      await handle.cancel();
      await handle.result();
    } catch (error) {
      if (!(error instanceof WorkflowNotFoundError)) ignoreWorkflowFailure(error);
    }
  });
}
