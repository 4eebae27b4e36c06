import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

/** The arguments of a process, joined by spaces. */
async function commandLineOf(pid: number): Promise<string> {
  if (process.platform === 'linux') return (await readFile(`/proc/${pid}/cmdline`, 'utf8')).replaceAll('\0', ' ');
  const query = `[Console]::OutputEncoding = [Text.Encoding]::UTF8; (Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CommandLine`;
  const [program, ...flags] =
    process.platform === 'win32'
      ? ['powershell.exe', '-NoProfile', '-Command', query]
      : ['ps', '-ww', '-o', 'args=', '-p', String(pid)];
  return (await promisify(execFile)(program, flags, { windowsHide: true })).stdout;
}

/** Kills a server whose parent has died. Its id may be another program's by now, so its arguments are checked first. */
export async function killServer(pid: number, database: string): Promise<void> {
  if (!Number.isSafeInteger(pid) || pid <= 0) return;
  try {
    const command = await commandLineOf(pid);
    if (command.includes('start-dev') && command.includes(database)) process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}
