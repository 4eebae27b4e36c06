import { errorCode } from '../base/errors.js';
import { errorAt } from './problems.js';

const DENIED = 'permission to write there is denied; choose another place';
const REASONS: Record<string, string> = {
  ENOSPC: 'its disk is full; free some space, or choose another place',
  EDQUOT: 'your disk quota is used up; free some space, or choose another place',
  EFBIG: 'it is larger than a file may be there',
  EROFS: 'its disk is read-only; choose another place',
  EACCES: DENIED,
  EPERM: DENIED,
  // Missing folders are made first, so this comes from a file system that takes no new files.
  ENOENT: 'its folder takes no new files; choose another place',
  EBUSY: 'another program holds it open; close it there',
  ENAMETOOLONG: 'its name is too long',
};

/** A system error of writing to `path`, in words. */
export function writeFailure(path: string, error: unknown): Error {
  const code = errorCode(error) ?? (error as Error).message;
  return errorAt(
    path,
    undefined,
    code in REASONS ? `cannot be written: ${REASONS[code]}` : `cannot be written (${code})`,
  );
}
