// Requests that wait and try again, and downloads that go on where they were cut.
import { randomUUID } from 'node:crypto';
import { mkdir, open, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { replaceFile } from './atomic-file.js';
import { errorCode, ExplainedError, InputError, unlessMissing } from './errors.js';
import { proxiedFetch } from './proxy.js';
import { retryRequest, TransientError, transientStatus, type Patience } from './retry.js';

/** It is short for a first request, so that a machine with no network is told soon. */
const PATIENCE = { request: { tries: 5, firstPauseMs: 200 }, download: { tries: 8, firstPauseMs: 500 } };
/** A mirror may fetch a large file itself before it answers about it. */
const SILENCE_MS = 120_000;

export interface Requesting {
  headers?: Record<string, string>;
  signal?: AbortSignal;
  patience?: Patience;
}

/** Only the code of the cause is given, as its message can quote a token. */
function networkFailure(error: unknown, what: string): Error {
  if (error instanceof InputError) return error;
  const code = errorCode((error as Error).cause);
  return new TransientError(code ? `${what} (${code})` : what);
}

/** Runs one exchange, and ends it if the server is silent for too long. `use` calls `heard` at each sign of life. */
async function exchange<T>(
  url: URL,
  init: RequestInit & Requesting,
  use: (response: Response, heard: () => void) => Promise<T> | T,
): Promise<T> {
  // Unlike AbortSignal.timeout, this keeps the process alive when fetch loses a connection without noticing.
  const ending = new AbortController();
  const timer = setTimeout(() => ending.abort(), SILENCE_MS);
  const signal = AbortSignal.any([ending.signal, init.signal ?? ending.signal]);
  const headers = { 'accept-encoding': 'identity', ...init.headers };
  try {
    const response = await proxiedFetch(url, { ...init, headers, signal }).catch((error) =>
      Promise.reject(networkFailure(error, 'it cannot be reached')),
    );
    const transient = transientStatus(response);
    if (transient) throw transient;
    return await use(response, () => timer.refresh());
  } finally {
    clearTimeout(timer);
    ending.abort();
  }
}

type Answer = Pick<Response, 'status' | 'headers'> & { text: string };

/** A small answer, read whole. It throws the last `TransientError` if none comes. */
export function request(url: URL, init: RequestInit & Requesting = {}): Promise<Answer> {
  const read = async (response: Response) => {
    const text = await response.text().catch((error) => Promise.reject(networkFailure(error, 'its answer was cut')));
    return { status: response.status, headers: response.headers, text };
  };
  return retryRequest(() => exchange(url, init, read), init.patience ?? PATIENCE.request, init.signal);
}

export interface Download extends Requesting {
  url: URL;
  path: string;
  /** Whether the file at a path is whole and right. */
  isSound: (path: string) => Promise<boolean>;
  progress?: (bytes: number, total: number) => void;
}

const sizeOf = async (path: string) => (await unlessMissing(stat(path)))?.size ?? 0;

async function* chunksOf({ body }: Response): AsyncGenerator<Uint8Array> {
  try {
    yield* (body ?? []) as AsyncIterable<Uint8Array>;
  } catch (error) {
    throw networkFailure(error, 'the download was cut short');
  }
}

/** Appends what the draft lacks. A server that knows no ranges sends the whole file again. */
async function fetchRest({ url, headers, signal, progress }: Download, draft: string): Promise<void> {
  const had = await sizeOf(draft);
  const init = { headers: { ...headers, ...(had > 0 && { range: `bytes=${had}-` }) }, signal };
  await exchange(url, init, async (response, heard) => {
    const { status } = response;
    // The draft is as long as the file.
    if (status === 416 && had > 0) return;
    if (!response.ok) throw new ExplainedError(`${url.host} answered ${status} for ${basename(url.pathname)}.`);
    let received = status === 206 ? had : 0;
    const total = received + Number(response.headers.get('content-length'));
    const file = await open(draft, status === 206 ? 'a' : 'w');
    try {
      for await (const chunk of chunksOf(response)) {
        await file.appendFile(chunk);
        received += chunk.length;
        progress?.(received, Math.max(total, received));
        heard();
      }
      await file.sync();
    } finally {
      await file.close();
    }
  });
}

/** A try that gets further than any before costs no patience. */
async function fetchWhole(download: Download, draft: string): Promise<void> {
  let furthest = await sizeOf(draft);
  const advance = async () => {
    try {
      await fetchRest(download, draft);
      return 'whole';
    } catch (error) {
      const size = await sizeOf(draft);
      if (!(error instanceof TransientError) || size <= furthest) throw error;
      furthest = size;
      return 'further';
    }
  };
  while ((await retryRequest(advance, download.patience ?? PATIENCE.download, download.signal)) === 'further');
}

/** The file appears only whole and sound. What a failed or stopped download has got is kept for the next. */
export async function download(given: Download): Promise<void> {
  const { url, path, isSound } = given;
  const kept = join(dirname(path), `.${basename(path)}.part`);
  const draft = join(dirname(path), `.${basename(path)}.${randomUUID()}.tmp`);
  await mkdir(dirname(path), { recursive: true });
  // Of several processes, one gets it.
  await unlessMissing(rename(kept, draft));
  try {
    // Parts that do not fit together get a second try, from the start.
    for (let tries = 0; tries < 2; tries++) {
      await fetchWhole(given, draft);
      if (await isSound(draft)) return await replaceFile(draft, path).then(() => rm(kept, { force: true }));
      await rm(draft);
    }
    throw new ExplainedError(`${basename(path)} from ${url.host} is damaged: it does not match its checksum.`);
  } catch (error) {
    await unlessMissing(rename(draft, kept));
    if (errorCode(error) !== 'ENOSPC') throw error;
    throw new ExplainedError(`The disk that holds ${dirname(path)} is full. Free some space, or set TENFOLD_CACHE.`);
  }
}
