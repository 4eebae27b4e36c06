import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { InputError } from '../../base/errors.js';
import type { Settings } from '../../base/settings.js';

const VERSION = '1.7.0';
const CONDA_CLIENTS = ['micromamba', 'mamba', 'conda'];

const onPath = (name: string, path?: string) => which.sync(name, { nothrow: true, path });

/** Installs a conda-forge package under `scratch`, and returns its program. Undefined if that cannot be done. */
export async function fromCondaForge(spec: string, program: string, scratch: string): Promise<string | undefined> {
  const client = CONDA_CLIENTS.map((name) => onPath(name)).find(Boolean);
  const prefix = join(scratch, 'env');
  if (!client) return undefined;
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  await promisify(execFile)(client, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, spec]).catch(
    () => undefined,
  );
  return onPath(program, [join(prefix, 'bin'), join(prefix, 'Library', 'bin')].join(delimiter)) ?? undefined;
}

/** The SDK downloads the binary only on its way to starting a server, so one is started and stopped. */
async function fromTemporal(scratch: string): Promise<string> {
  const [{ TestWorkflowEnvironment }, { installRuntime }] = await Promise.all([
    import('@temporalio/testing'),
    import('../../workers/runtime.js'),
  ]);
  installRuntime();
  const downloadDir = await mkdtemp(join(scratch, 'download-'));
  const executable = { type: 'cached-download', version: `v${VERSION}`, downloadDir } as const;
  await (await TestWorkflowEnvironment.createLocal({ server: { executable, ip: '127.0.0.1' } })).teardown();
  return join(downloadDir, (await readdir(downloadDir))[0]);
}

/** The Temporal CLI: from the setting or PATH, else our cache, else conda-forge, else Temporal's own download. */
export async function temporalBinary(
  { temporalBinary: given, cache }: Settings,
  note: (message: string) => void,
): Promise<string> {
  const found = onPath(given ?? 'temporal');
  if (found) return found;
  if (given) throw new InputError(`TENFOLD_TEMPORAL_BINARY is ${given}, which is not a program.`);
  const folder = join(cache, 'temporal', VERSION);
  const binary = join(folder, process.platform === 'win32' ? 'temporal.exe' : 'temporal');
  if (existsSync(binary)) return binary;

  note('Downloading the Temporal server, once.');
  await mkdir(folder, { recursive: true });
  const scratch = await mkdtemp(join(folder, 'install-'));
  try {
    const viaConda = await fromCondaForge(`temporalio-cli=${VERSION}`, 'temporal', scratch);
    const downloaded = viaConda || (await fromTemporal(scratch).catch(() => undefined));
    if (!downloaded) {
      throw new Error(
        'The Temporal server could not be downloaded. Connect to the network once, or put the Temporal CLI on PATH.',
      );
    }
    await chmod(downloaded, 0o755);
    await rename(downloaded, binary);
    return binary;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
