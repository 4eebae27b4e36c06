// The Temporal CLI from its own release, checked against the list of checksums that is published with it.
import { execFile } from 'node:child_process';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { unzipSync } from 'fflate';
import { download, request, type Download } from '../../base/download.js';
import { ExplainedError } from '../../base/errors.js';
import { hashFiles } from '../../base/hash.js';

export const VERSION = '1.7.0';
const RELEASES = 'https://github.com/temporalio/cli/releases/download';

type Machine = Pick<NodeJS.Process, 'platform' | 'arch'>;

export const programOn = ({ platform }: Machine) => (platform === 'win32' ? 'temporal.exe' : 'temporal');

export function archiveFor({ platform, arch }: Machine): string {
  const processor = arch === 'x64' ? 'amd64' : arch;
  const ending = platform === 'win32' ? `windows_${processor}.zip` : `${platform}_${processor}.tar.gz`;
  return `temporal_cli_${VERSION}_${ending}`;
}

interface Fetching extends Pick<Download, 'signal' | 'progress' | 'patience'> {
  mirror?: string;
  machine?: Machine;
}

/** Unpacks the program into `scratch`, and returns its path. An unfinished archive stays in `folder`. */
export async function fromRelease(folder: string, scratch: string, fetching: Fetching): Promise<string> {
  const { mirror = RELEASES, machine = process, progress, ...requesting } = fetching;
  const urlOf = (file: string) => new URL(`${mirror.replace(/\/+$/, '')}/v${VERSION}/${file}`);
  const name = archiveFor(machine);
  const { status, text } = await request(urlOf('checksums.txt'), requesting);
  if (status !== 200) throw new ExplainedError(`it answered with status ${status}`);
  const lines = text.split('\n').map((line) => line.trim().split(/\s+/));
  const checksum = lines.find(([, file]) => file === name)?.[0];
  if (!checksum) throw new ExplainedError(`the release has no ${name}`);

  const archive = join(folder, name);
  const isSound = async (path: string) => (await hashFiles([path])) === checksum;
  await download({ ...requesting, url: urlOf(name), path: archive, isSound, progress });
  const program = programOn(machine);
  try {
    if (name.endsWith('.zip')) await writeFile(join(scratch, program), unzipSync(await readFile(archive))[program]);
    else await promisify(execFile)('tar', ['-xzf', archive, '-C', scratch, program]);
  } finally {
    await rm(archive, { force: true });
  }
  return join(scratch, program);
}
