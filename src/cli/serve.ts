import { once } from 'node:events';
import { printable } from '../base/messages.js';
import type { Precision } from '../base/device.js';
import { DEFAULT_MAX_REQUESTS } from '../llm/use.js';
import { serveModel } from '../serve/index.js';
import { numberIn } from './flags.js';
import { printJson } from './output.js';
import { stopSignal, wholeNumber } from './standing.js';

interface Flags extends Record<'host' | 'port' | 'maxBody' | 'maxTexts' | 'maxQueue', string> {
  threshold?: string;
  fallback?: string;
  maxRequests?: string;
  precision: Precision;
  data?: string;
  student?: boolean;
  json?: boolean;
}

const log = (message: string, fields = {}) =>
  console.error(JSON.stringify({ time: new Date().toISOString(), message, ...fields }));

function describeFallback({ fallback, maxRequests = String(DEFAULT_MAX_REQUESTS) }: Flags, name?: string): string {
  const sent = `A text that it does not answer goes to ${printable(fallback!)} with some of your rows, in up to ${maxRequests} requests a day.`;
  return name ? `${sent}\nThose texts are kept for the next train --register ${name}. To keep none: --no-keep` : sent;
}

export async function serveCommand(model: string, { json, ...flags }: Flags): Promise<number> {
  const server = await serveModel(model, {
    ...flags,
    port: wholeNumber('--port', flags.port, 0, 65_535),
    maxBody: wholeNumber('--max-body', flags.maxBody, 1, 2 ** 28),
    maxTexts: wholeNumber('--max-texts', flags.maxTexts, 1, 100_000),
    maxQueue: wholeNumber('--max-queue', flags.maxQueue, 1, 1_000_000),
    maxRequests:
      flags.maxRequests === undefined ? undefined : wholeNumber('--max-requests', flags.maxRequests, 0, 10 ** 7),
    threshold: numberIn(flags.threshold),
    token: process.env.TENFOLD_SERVE_TOKEN?.trim() || undefined,
    log,
  });
  const stopped = once(stopSignal(), 'abort');
  const { url } = server;
  if (json) printJson({ url, model: server.model });
  else {
    console.log(printable(`Serving ${server.model} at ${url} until Ctrl-C.`));
    if (flags.fallback) console.log(describeFallback(flags, server.keepsFor));
    console.log(`To try it: curl ${url}/predict -d '{"texts": ["a text"]}'`);
  }
  await stopped;
  log('Draining');
  await server.close();
  return 0;
}
