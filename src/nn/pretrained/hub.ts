// Single files from the Hugging Face Hub, by plain HEAD and GET, which read-only mirrors also serve.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { download, request } from '../../base/download.js';
import { ExplainedError, InputError } from '../../base/errors.js';
import { hashFiles } from '../../base/hash.js';
import { TransientError, type Patience } from '../../base/retry.js';

export interface Hub {
  endpoint: string;
  token?: string;
  signal?: AbortSignal;
  patience?: Patience;
}

export interface RemoteFile {
  model: string;
  file: string;
  commit: string;
  /** SHA-256 for a large file, and git's SHA-1 for a small one. */
  hash: string;
}

const MOST_REDIRECTS = 5;

const urlOf = (hub: Hub, model: string, revision: string, file: string) =>
  new URL(`${hub.endpoint.replace(/\/$/, '')}/${model}/resolve/${encodeURIComponent(revision)}/${file}`);

const requestingOf = ({ token, signal, patience }: Hub) => ({
  headers: token ? { authorization: `Bearer ${token}` } : undefined,
  signal,
  patience,
});

function giveUp(error: unknown, model: string, url: URL): never {
  if (!(error instanceof TransientError)) throw error;
  throw new ExplainedError(
    `${model} is not downloaded yet, and ${url.host} failed: ${error.message}. ` +
      'Try again, set HTTPS_PROXY, set HF_ENDPOINT to a mirror, or give a folder that holds the model.',
  );
}

async function head(hub: Hub, model: string, url: URL) {
  const init = { ...requestingOf(hub), method: 'HEAD', redirect: 'manual' } as const;
  const { status, headers } = await request(url, init).catch((error) => giveUp(error, model, url));
  if (status === 401 || status === 403)
    throw new InputError(`${url.host} has no model ${model} that you may read. Check its name, or set HF_TOKEN.`);
  if (status >= 400 && status !== 404) throw new ExplainedError(`${url.host} answered ${status} for ${model}.`);
  return { status, headers };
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
    const { status, headers } = await head(hub, model, url);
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
  throw new ExplainedError(
    `${url.host} gave no commit and hash for ${file} of ${model}, so the download cannot be checked.`,
  );
}

async function gitHashOf(path: string): Promise<string> {
  const bytes = await readFile(path);
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** The file appears at `path` only whole, and only if it matches its hash. */
export async function downloadFile(
  hub: Hub,
  { model, file, commit, hash }: RemoteFile,
  path: string,
  progress: (bytes: number, total: number) => void,
): Promise<void> {
  const url = urlOf(hub, model, commit, file);
  const isSound = async (draft: string) =>
    (await (hash.length === 64 ? hashFiles([draft]) : gitHashOf(draft))) === hash;
  if (existsSync(path) && (await isSound(path))) return;
  await download({ ...requestingOf(hub), url, path, isSound, progress }).catch((error) => giveUp(error, model, url));
}
