import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { readSettings } from '../../src/base/settings.js';

/** What the docs tell users to install, at no fixed version. */
const PACKAGES = ['onnxruntime', 'tokenizers'];

const run = (program: string, ...args: string[]) => execFileSync(program, args, { stdio: 'pipe', encoding: 'utf8' });

function hasVenv(python: string): boolean {
  try {
    return run(python, '-c', 'import ensurepip, sys; print(sys.version_info >= (3, 10))').trim() === 'True';
  } catch {
    return false;
  }
}

/** The Python on PATH. As root on Debian, as in CI, it is installed if need be. */
function systemPython(): string {
  const found = () => which.sync('python3', { nothrow: true, all: true })?.find(hasVenv);
  if (!found() && process.getuid?.() === 0 && which.sync('apt-get', { nothrow: true })) {
    run('apt-get', 'update');
    run('apt-get', 'install', '--yes', '--no-install-recommends', 'python3-venv');
  }
  const python = found();
  if (!python) throw new Error('The tests of predict.py need python3, 3.10 or later and with venv, on PATH.');
  return python;
}

/** A Python with those packages. It is kept in the cache for a calendar month, so that new releases get tested. */
export function exportPython(): string {
  const parent = join(readSettings(process.env).cache, 'python');
  const folder = join(parent, new Date().toISOString().slice(0, 7));
  const python = join(folder, 'bin', 'python');
  if (existsSync(python)) return python;
  mkdirSync(parent, { recursive: true });
  const draft = mkdtempSync(join(parent, 'install-'));
  try {
    run(systemPython(), '-m', 'venv', draft);
    run(join(draft, 'bin', 'python'), '-m', 'pip', 'install', '--quiet', ...PACKAGES);
    renameSync(draft, folder);
  } catch (error) {
    // Another test file may have been quicker.
    if (!existsSync(python)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return python;
}
