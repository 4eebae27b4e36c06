import { InputError } from '../base/errors.js';
import { readSettings } from '../base/settings.js';
import type { ModelOptions } from '../client/models.js';
import { checkThreshold } from '../inference/predictor.js';
import { checkToken } from './guard.js';
import { listen, MOST_CONNECTIONS } from './listen.js';
import { SERVE_DEFAULTS } from './defaults.js';
import { Fallback, type FallbackOptions } from './fallback.js';
import { serveRoutes, type Limits } from './routes.js';
import { ServedModel, type Log } from './served-model.js';
import { TrafficCounts } from './traffic-counts.js';

/** Kubernetes and Compose are told to wait longer than this. */
const DRAIN_MS = 25_000;

export interface ServeOptions extends Omit<ModelOptions, 'force'>, Partial<Limits>, FallbackOptions {
  host?: string;
  /** 0 takes a free one. */
  port?: number;
  /** Any host but loopback needs one. */
  token?: string;
  /** In place of the model's own rules for withholding an answer. */
  threshold?: number;
  /** With false, neither feedback nor the fallback's answers are stored. */
  keep?: boolean;
  /** Gets swaps and failures, and never a text. */
  log?: Log;
}

export interface ModelServer {
  url: string;
  /** What answers now. */
  readonly model: string;
  /** The named model for which texts are stored, if any are. */
  keepsFor?: string;
  /** Takes no more connections, answers the requests in hand, and ends the model's process. */
  close(): Promise<void>;
}

function limitsIn(options: ServeOptions): Limits {
  const limitOf = (name: keyof Limits) => {
    const limit = options[name] ?? SERVE_DEFAULTS[name];
    if (Number.isInteger(limit) && limit >= 1) return limit;
    throw new InputError(`${name} must be a whole number of at least 1`);
  };
  return { maxBody: limitOf('maxBody'), maxTexts: limitOf('maxTexts'), maxQueue: limitOf('maxQueue') };
}

function checkFallback({ fallback, fallbackModel, maxRequests }: ServeOptions): void {
  if (!fallback && (fallbackModel ?? maxRequests) !== undefined)
    throw new InputError('--fallback-model and --max-requests need --fallback.');
  if (maxRequests !== undefined && !(Number.isInteger(maxRequests) && maxRequests >= 0))
    throw new InputError('maxRequests must be a whole number');
}

export async function startServer(reference: string, options: ServeOptions): Promise<ModelServer> {
  const { host = SERVE_DEFAULTS.host, port = SERVE_DEFAULTS.port, token } = options;
  const { settings = readSettings(process.env), log = () => undefined } = options;
  checkToken(host, token, 'TENFOLD_SERVE_TOKEN');
  checkThreshold(options.threshold);
  const limits = limitsIn(options);
  checkFallback(options);
  const served = new ServedModel({ ...options, settings, log });
  try {
    await served.open(reference);
    const kept = options.keep === false || !served.classes ? undefined : served.named;
    const fallback = options.fallback ? new Fallback(served, { ...options, settings, log, kept }) : undefined;
    const traffic = new TrafficCounts(served, log);
    // A full queue must leave connections over, on which to say that it is full.
    const mostConnections = Math.max(MOST_CONNECTIONS, 2 * limits.maxQueue);
    const server = await listen(
      serveRoutes({ served, fallback, traffic, kept, log }, limits, token),
      host,
      port,
      mostConnections,
    );
    return {
      url: server.origin,
      get model() {
        return served.identity.model;
      },
      keepsFor: kept?.name,
      async close() {
        await server.drain(DRAIN_MS);
        await Promise.all([traffic.close(), served.close()]);
      },
    };
  } catch (error) {
    await served.close();
    throw error;
  }
}
