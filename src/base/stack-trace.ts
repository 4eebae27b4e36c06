import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, isExplained } from './errors.js';
import { sha256 } from './hash.js';
import { makePrivateFolder, OWNER_ONLY } from './private-folder.js';
import { VERSION } from './version.js';

/** The frames of an error and of its causes. Their messages are left out, as one may quote a text or a secret. */
function traceOf(error: unknown, depth = 0): string[] {
  if (depth > 5 || typeof (error as Error | undefined)?.stack !== 'string') return [];
  const { name, message, stack, cause } = error as Error;
  const frames = stack!.replace(message, '').match(/^ {4}at .*$/gm) ?? [];
  const title = [depth > 0 && 'Caused by', name, errorCode(error)].filter(Boolean).join(' ');
  return [title, ...frames, ...traceOf(cause, depth + 1)];
}

/**
 * The error's message. For an unexpected one it also names a file in `home` with the stack trace, or has the trace
 * itself if no file can be written. `machine` is for a reader who may be at another.
 */
export function explainFailure(error: Error, home: string, machine?: string): string {
  if (isExplained(error)) return error.message;
  const release = `Tenfold ${VERSION}, Node.js ${process.version}, ${process.platform} ${process.arch}`;
  const trace = [release, ...traceOf(error)].join('\n');
  const folder = join(home, 'failures');
  const path = join(folder, `${sha256(trace).slice(0, 12)}.txt`);
  try {
    makePrivateFolder(folder);
    writeFileSync(join(folder, '.gitignore'), '*\n');
    writeFileSync(path, `${trace}\n`, { mode: OWNER_ONLY.file });
  } catch {
    return `${error.message}\n${trace}`;
  }
  return `${error.message}\nThe stack trace is in ${path}${machine ? ` on ${machine}` : ''}`;
}
