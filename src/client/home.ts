import { access, constants, mkdir, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { createAtomically } from '../base/atomic-file.js';
import { ExplainedError, InputError } from '../base/errors.js';
import { OWNER_ONLY } from '../base/private-folder.js';
import type { Settings } from '../base/settings.js';

/** Room for the server's database, a checkpoint and a large SVM. */
const NEEDED_MEGABYTES = 150;

/** Makes sure that state can be written, and that git ignores it. */
export async function prepareHome({ home }: Settings): Promise<void> {
  try {
    await mkdir(home, { recursive: true, mode: OWNER_ONLY.folder });
    await access(home, constants.W_OK);
  } catch (cause) {
    // A recursive mkdir reports a read-only disk as ENOENT, so the code is left out.
    const advice = 'Work in a folder that you may write to, or set TENFOLD_HOME to one.';
    throw new InputError(`Tenfold keeps its runs in ${home}, which cannot be written. ${advice}`, { cause });
  }
  const { bavail, bsize } = await statfs(home);
  const free = Math.floor((bavail * bsize) / 2 ** 20);
  if (free < NEEDED_MEGABYTES) {
    throw new ExplainedError(
      `The disk that holds ${home} is too full: it has ${free} MB free, and a run needs ${NEEDED_MEGABYTES}. ` +
        'Free some space, or set TENFOLD_HOME to another disk.',
    );
  }
  await createAtomically(join(home, '.gitignore'), '*\n');
}
