import { buffer } from 'node:stream/consumers';
import { byKey, checkedKey, isKey, type Backend } from './backend.js';
import type { Bucket } from './bucket.js';
import type { LocalCopies } from './local-copies.js';
import { openUrl } from './s3-url.js';

/** A local copy is used only after the bucket has said that it is current, so it hides no deletion or damage. */
export function s3Backend(url: string, copies: LocalCopies): Backend {
  let opening: ReturnType<typeof openUrl> | undefined;
  let opened: Bucket | undefined;
  let tidying: Promise<void> | undefined;
  const locate = async (key: string) => {
    const { bucket, key: root } = await (opening ??= openUrl(url.replace(/\/*$/, '/'), 'TENFOLD_STORE'));
    opened = bucket;
    return { bucket, root, path: root + checkedKey(key) };
  };
  const read = async (key: string) => {
    await (tidying ??= backend.tidy().catch(() => undefined));
    const { bucket, path } = await locate(key);
    const copy = await copies.find(key);
    const found = await bucket.get(path, copy?.tag);
    if (!found?.body) return found && copy!.bytes;
    const bytes = await buffer(found.body);
    // A disk that is full or read-only costs only the copy.
    if (found.tag) await copies.keep(key, found.tag, bytes).catch(() => undefined);
    return bytes;
  };
  const backend: Backend = {
    read,
    async stream(key) {
      const { bucket, path } = await locate(key);
      return (await bucket.get(path))?.body;
    },
    async write(key, content) {
      const { bucket, path } = await locate(key);
      await bucket.put(path, content);
    },
    async create(key, bytes) {
      const { bucket, path } = await locate(key);
      return (await bucket.putIfAbsent(path, bytes)) || Buffer.from(bytes).equals((await read(key)) ?? Buffer.of());
    },
    async stat(key) {
      const { bucket, path } = await locate(key);
      const entry = await bucket.head(path);
      return entry && { ...entry, key };
    },
    async list(prefix) {
      const { bucket, root, path } = await locate(prefix);
      const entries = (await bucket.list(`${path}/`)).map((entry) => ({ ...entry, key: entry.key.slice(root.length) }));
      return entries.filter(({ key }) => isKey(key)).sort(byKey);
    },
    async delete(key) {
      const { bucket, path } = await locate(key);
      await bucket.delete(path);
      await copies.drop(key);
    },
    now: () => Date.now() + (opened?.clockAheadMs ?? 0),
    tidy: () => copies.dropDeleted(backend),
    dropCopies: () => copies.dropAll(),
  };
  return backend;
}
