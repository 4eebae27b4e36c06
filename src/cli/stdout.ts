// A result that did not reach stdout fails its command. Only a reader that left early, such as `head`, is no failure.
import { fstatSync, writeFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { errorCode } from '../base/errors.js';
import { writeFailure } from '../formats/output/file.js';

let failure: Error | undefined;

export function watchStdout(): void {
  process.stdout.on('error', (error: Error) => (failure ??= error));
  if (!fstatSync(process.stdout.fd).isFile()) return;
  // Node's stream for a file ignores a short write, which is how a disk that fills up first shows.
  process.stdout._write = (chunk: Buffer, _, done) => {
    try {
      writeFileSync(process.stdout.fd, chunk);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
}

/** Says whether more can be printed. */
export async function print(text: string): Promise<boolean> {
  const error = await new Promise<Error | null | undefined>((done) => process.stdout.write(text, done));
  if (text) failure ??= error ?? undefined;
  return !failure;
}

/** Waits until all is printed, and returns the error if some of it was lost. */
export async function flushStdout(): Promise<Error | undefined> {
  await setImmediate();
  if (process.stdout.writableLength > 0) await print('');
  await setImmediate();
  return failure && errorCode(failure) !== 'EPIPE' ? writeFailure('stdout', failure) : undefined;
}
