// The memory of a command's processes. Linux only.
import { readdirSync, readFileSync } from 'node:fs';

/** Each process that has `variable` (NAME=VALUE) in its environment. All that a command starts inherit it, detached or not. */
export function processesWith(variable: string): { command: string; megabytes: number }[] {
  return readdirSync('/proc').flatMap((pid) => {
    const read = (name: string) => readFileSync(`/proc/${pid}/${name}`, 'latin1');
    try {
      if (!/^\d+$/.test(pid) || !read('environ').includes(variable)) return [];
      return { command: read('cmdline'), megabytes: Number(/VmRSS:\s+(\d+)/.exec(read('status'))?.[1] ?? 0) / 1024 };
    } catch {
      return [];
    }
  });
}
