import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { replaceFile } from '../../base/atomic-file.js';
import { ExplainedError, InputError } from '../../base/errors.js';
import type { Settings } from '../../base/settings.js';
import { downloadProgress, type Observer } from '../events.js';
import { fromRelease, programOn, VERSION } from './release.js';

const CONDA_CLIENTS = ['micromamba', 'mamba', 'conda'];

/** On Windows, Node.js starts no `.bat` or `.cmd` file without a shell, so only programs count. */
const onPath = (name: string, path?: string) => which.sync(name, { nothrow: true, path, pathExt: '.EXE' });

/** Installs a conda-forge package under `scratch`, and returns its program. Undefined if that cannot be done. */
export async function fromCondaForge(spec: string, program: string, scratch: string, signal?: AbortSignal) {
  const client = CONDA_CLIENTS.map((name) => onPath(name)).find(Boolean);
  if (!client) return undefined;
  const prefix = join(scratch, 'env');
  const flags = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  try {
    await promisify(execFile)(client, ['create', ...flags, spec], { signal, windowsHide: true });
  } catch {
    return undefined;
  }
  return onPath(program, [join(prefix, 'bin'), join(prefix, 'Library', 'bin')].join(delimiter)) ?? undefined;
}

async function install(folder: string, scratch: string, mirror: string | undefined, observer: Observer) {
  const { signal } = observer;
  const viaConda = !mirror && (await fromCondaForge(`temporalio-cli=${VERSION}`, 'temporal', scratch, signal));
  if (viaConda) return viaConda;
  const progress = (bytes: number, total: number) => downloadProgress(observer)('the Temporal server', bytes, total);
  try {
    return await fromRelease(folder, scratch, { mirror, signal, progress });
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof InputError) throw error;
    const source = mirror ? new URL(mirror).host : 'github.com';
    throw new ExplainedError(
      `The Temporal server could not be downloaded from ${source}: ${(error as Error).message.replace(/\.?\s*$/, '')}.\n` +
        'Try again, set HTTPS_PROXY or TENFOLD_TEMPORAL_MIRROR, or put the Temporal CLI on PATH.',
    );
  }
}

/** The Temporal CLI: from the setting or PATH, else our cache, else conda-forge, else Temporal's own release. */
export async function temporalBinary(settings: Settings, observer: Observer = {}): Promise<string> {
  const { temporalBinary: given, temporalMirror, cache } = settings;
  const found = onPath(given ?? 'temporal');
  if (found) return found;
  if (given) throw new InputError(`TENFOLD_TEMPORAL_BINARY is ${given}, which is not a program.`);
  const folder = join(cache, 'temporal', VERSION);
  const binary = join(folder, programOn(process));
  if (existsSync(binary)) return binary;

  observer.note?.('Downloading the Temporal server, once.');
  await mkdir(folder, { recursive: true });
  const scratch = await mkdtemp(join(folder, 'install-'));
  try {
    const installed = await install(folder, scratch, temporalMirror, observer);
    await chmod(installed, 0o755);
    await replaceFile(installed, binary);
  } catch (error) {
    // Another command may have been quicker.
    if (!existsSync(binary)) throw error;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return binary;
}
