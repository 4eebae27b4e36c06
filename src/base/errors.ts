/** Bad input or usage. The message says where, what and how to fix it. It is never retried, and the CLI exits with 2. */
export class InputError extends Error {
  override name = 'InputError';
}

/** A bucket that cannot be reached, or that refuses. The message names the setting to check. Workers wait for it. */
export class StoreError extends InputError {
  override name = 'StoreUnavailable';
}

/** The `code` of a Node.js system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** The result of a file operation, or undefined if the file is absent. Every other failure is thrown. */
export async function unlessMissing<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}
