// Starting, following and ending the workflow of a run.
import { WorkflowFailedError, WorkflowNotFoundError, type Client } from '@temporalio/client';
import pRetry from 'p-retry';
import type { Settings } from '../base/settings.js';
import { pipelineInputOf } from '../runs/planning/plan.js';
import { ownQueueOf, sharedQueueOf, workflowIdOf } from '../runs/queues.js';
import type { RunRecord } from '../runs/records.js';
import type { runWorkflow } from '../workflows/index.js';
import { grpcError } from './connection.js';

/** What a server says, or gRPC says of it, while it is away or busy. */
const PASSING = { unknown: 2, deadline: 4, exhausted: 8, internal: 13, unavailable: 14 };

export const queueOf = (settings: Settings, { id, generation }: RunRecord) =>
  generation ? sharedQueueOf(settings) : ownQueueOf(settings, id);

/**
 * Starts the workflow unless it is running. One that waits on other queues, such as those of an earlier release, is
 * replaced. That loses nothing, as its finished steps and its checkpoints are in the store.
 */
export async function startWorkflow(
  client: Client,
  settings: Settings,
  record: RunRecord,
  replacing = true,
): Promise<void> {
  const taskQueue = queueOf(settings, record);
  const start = (workflowIdConflictPolicy: 'USE_EXISTING' | 'TERMINATE_EXISTING') =>
    client.workflow.start<typeof runWorkflow>('runWorkflow', {
      workflowId: workflowIdOf(settings, record.id),
      taskQueue,
      workflowIdConflictPolicy,
      args: [pipelineInputOf(record, settings)],
    });
  const handle = await start('USE_EXISTING');
  if (replacing && (await handle.describe()).taskQueue !== taskQueue) await start('TERMINATE_EXISTING');
}

/** Waits until the workflow has ended, however it ends, and through a restart of the server. */
export async function awaitWorkflow(client: Client, settings: Settings, run: string, note?: (message: string) => void) {
  try {
    await pRetry(() => client.workflow.getHandle(workflowIdOf(settings, run)).result(), {
      retries: Infinity,
      factor: 1,
      shouldRetry({ error, attemptNumber }) {
        const passing = Object.values(PASSING).includes(grpcError(error)?.code ?? 0);
        if (passing && attemptNumber === 1) note?.('The Temporal server does not answer. Waiting for it.');
        return passing;
      },
    });
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
  }
}

/** It needs no worker. A step in hand learns of it with its next heartbeat. */
export async function endWorkflow(client: Client, settings: Settings, run: string): Promise<void> {
  try {
    await client.workflow.getHandle(workflowIdOf(settings, run)).terminate('cancelled');
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
  }
}
