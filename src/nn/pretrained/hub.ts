// Single files from the Hugging Face Hub, by plain HEAD and GET, which read-only mirrors also serve.
import { createHash } from 'node:crypto';
import { writeAtomically } from '../../base/atomic-file.js';
import { InputError } from '../../base/errors.js';

export interface Hub {
  endpoint: string;
  token?: string;
  signal?: AbortSignal;
}

export interface RemoteFile {
  model: string;
  file: string;
  commit: string;
  /** SHA-256 for a large file, and git's SHA-1 for a small one. */
  hash: string;
}

const MOST_REDIRECTS = 5;
/** A mirror may fetch a large file itself before it answers about it. */
const ANSWER_TIMEOUT_MS = 120_000;

const urlOf = (hub: Hub, model: string, revision: string, file: string) =>
  new URL(`${hub.endpoint.replace(/\/$/, '')}/${model}/resolve/${encodeURIComponent(revision)}/${file}`);

async function request(hub: Hub, model: string, url: URL, init: RequestInit = {}): Promise<Response> {
  const headers = { 'accept-encoding': 'identity', ...(hub.token && { authorization: `Bearer ${hub.token}` }) };
  // Unlike AbortSignal.timeout, this keeps the process alive when fetch loses a connection without noticing.
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), ANSWER_TIMEOUT_MS);
  const signal = AbortSignal.any([silence.signal, hub.signal ?? silence.signal]);
  let response: Response;
  try {
    response = await fetch(url, { ...init, headers, signal });
  } catch {
    // The cause is left out because it can quote the token.
    throw new Error(
      `${model} is not downloaded yet, and ${url.host} cannot be reached. ` +
        'Connect to the network once, set HF_ENDPOINT to a mirror, or give a folder that holds the model.',
    );
  } finally {
    clearTimeout(timer);
  }
  if (response.status === 401 || response.status === 403) {
    throw new InputError(`${url.host} has no model ${model} that you may read. Check its name, or set HF_TOKEN.`);
  }
  if (response.status >= 400 && response.status !== 404) {
    throw new Error(`${url.host} answered ${response.status} for ${model}. Try again later.`);
  }
  return response;
}

/** What the hub says of a file, or undefined if there is no such file. */
export async function findFile(
  hub: Hub,
  model: string,
  revision: string,
  file: string,
): Promise<RemoteFile | undefined> {
  let url = urlOf(hub, model, revision, file);
  for (let hop = 0; hop < MOST_REDIRECTS; hop++) {
    const { status, headers } = await request(hub, model, url, { method: 'HEAD', redirect: 'manual' });
    if (status === 404) return undefined;
    const tag = headers.get('x-linked-etag') ?? (status === 200 ? headers.get('etag') : null);
    const hash = /[0-9a-f]{64}|[0-9a-f]{40}/.exec(tag ?? '')?.[0];
    const commit = /^[0-9a-f]{40}$/.exec(headers.get('x-repo-commit') ?? '')?.[0];
    if (hash && commit) return { model, file, commit, hash };
    // A renamed model redirects within the hub. The token goes nowhere else.
    const next = new URL(headers.get('location') ?? url, url);
    if (next.origin !== url.origin || next.href === url.href) break;
    url = next;
  }
  throw new Error(`${url.host} gave no commit and hash for ${file} of ${model}, so the download cannot be checked.`);
}

/** The file appears at `path` only whole, and only if it matches its hash. */
export async function downloadFile(
  hub: Hub,
  { model, file, commit, hash }: RemoteFile,
  path: string,
  progress: (bytes: number, total: number) => void,
): Promise<void> {
  const response = await request(hub, model, urlOf(hub, model, commit, file));
  const damaged = () => new Error(`The download of ${file} of ${model} was cut short or damaged. Try again.`);
  async function* checked() {
    const large = hash.length === 64;
    const digest = createHash(large ? 'sha256' : 'sha1');
    const small: Uint8Array[] = [];
    let received = 0;
    try {
      for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
        if (large) digest.update(chunk);
        else small.push(chunk);
        received += chunk.length;
        progress(received, Number(response.headers.get('content-length') ?? received));
        yield chunk;
      }
    } catch {
      throw damaged();
    }
    if (!large) digest.update(`blob ${received}\0`).update(Buffer.concat(small));
    if (digest.digest('hex') !== hash) throw damaged();
  }
  await writeAtomically(path, checked());
}
