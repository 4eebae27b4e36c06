import { DefaultLogger, makeTelemetryFilterString, Runtime, type LogEntry } from '@temporalio/worker';

/** Only these reach a log, so that no text, label or credential can. */
const FIELDS = [
  'run',
  'workflowId',
  'activityType',
  'attempt',
  'taskQueue',
  'state',
  'durationMs',
  'queues',
  'adapter',
  'schedule',
];

/** The SDK warns so of every worker that only computes. */
const NO_WORKFLOWS = 'No workflows registered, not polling for workflow tasks';

function jsonLine({ level, message, meta = {} }: LogEntry): string {
  const fields = FIELDS.map((field) => [field, meta[field]] as [string, unknown]);
  const { type, name } = (meta.error ?? {}) as { type?: string; name?: string };
  const line = { time: new Date().toISOString(), level: level.toLowerCase(), message, ...Object.fromEntries(fields) };
  return JSON.stringify({ ...line, error: type ?? name });
}

export interface Reporting {
  /** Takes each line of the log, as JSON. */
  log?: (line: string) => void;
  /** Where Prometheus finds the metrics, as `HOST:PORT`. */
  metrics?: string;
}

let installed: Runtime | undefined;

/** Signals are the caller's. A command has no log, as it would only repeat what the outcome of its run says. */
export function installRuntime({ log, metrics }: Reporting = {}): Runtime {
  return (installed ??= Runtime.install({
    logger: new DefaultLogger(
      log ? 'INFO' : 'ERROR',
      (entry) => entry.message !== NO_WORKFLOWS && log?.(jsonLine(entry)),
    ),
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }), forward: {} },
      metrics: metrics ? { prometheus: { bindAddress: metrics } } : undefined,
    },
  }));
}
