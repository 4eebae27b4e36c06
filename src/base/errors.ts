/** Bad input or usage. The message says where, what and how to fix it. It is never retried, and the CLI exits with 2. */
export class InputError extends Error {
  override name = 'InputError';
}

/** A bucket that cannot be reached, or that refuses. The message names the setting to check. Workers wait for it. */
export class StoreError extends InputError {
  override name = 'StoreUnavailable';
}

/** A failure that is no fault of the input or of Tenfold, such as a network that is away. Its message says it all. */
export class ExplainedError extends Error {
  readonly explained = true;
}

/** Whether the message is enough, with no stack trace. It holds for an error that came from another process too. */
export function isExplained(error: Error): boolean {
  return error instanceof InputError || (error as ExplainedError).explained || errorCode(error) === 'ENOSPC';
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
