// Values that a program passes where a command takes a file. They are read as JSON, and so meet a file's checks.
import { AsyncLocalStorage } from 'node:async_hooks';

const files = new AsyncLocalStorage<ReadonlyMap<string, Uint8Array>>();

/** An array has an item on each line, so that the line in a message is the item's number. */
const bytesOf = (value: object) =>
  Buffer.from(
    Array.isArray(value) ? `[${value.map((item) => JSON.stringify(item)).join(',\n')}]` : JSON.stringify(value),
  );

/** Within `work`, each name is a file that holds its value. */
export function withFilesInMemory<T>(values: Record<string, object>, work: () => T): T {
  return files.run(new Map(Object.entries(values).map(([name, value]) => [name, bytesOf(value)])), work);
}

export const fileInMemory = (path: string) => files.getStore()?.get(path);
