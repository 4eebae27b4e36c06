import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chromium, type Browser } from 'playwright-core';
import which from 'which';
import type { Folder } from './cli.js';

/** The headless shell takes a fraction of the whole browser's time. */
const NAMES = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];
/** One renderer serves page after page, and nothing is emulated that the tests do not need. */
const LIGHT = ['--disable-software-rasterizer', '--disable-site-isolation-trials', '--disable-features=RenderDocument'];

const found = () => NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean);

/** The Chromium on PATH. As root on Debian, as in CI, it is installed if need be. */
export function launchBrowser(): Promise<Browser> {
  if (!found() && process.getuid?.() === 0 && which.sync('apt-get', { nothrow: true })) {
    for (const args of [['update'], ['install', '--yes', '--no-install-recommends', NAMES[0]]])
      execFileSync('apt-get', args, { stdio: 'ignore' });
  }
  const executablePath = found();
  if (!executablePath) throw new Error('The browser tests need chromium on PATH.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', ...LIGHT] });
}

/** Runs a command that serves pages, on a free port. */
export async function startServer(folder: Folder, command: string, ...args: string[]) {
  const { child, ended, pid } = folder.start(command, '--port', '0', ...args);
  const [line] = (await Promise.race([
    once(child.stdout, 'data'),
    ended.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ])) as string[];
  const url = /http\S+/.exec(line)![0];
  const { origin, searchParams } = new URL(url);
  const headers = { authorization: `Bearer ${searchParams.get('token') ?? folder.env.TENFOLD_VIEW_TOKEN}` };
  return {
    ...{ url, origin, pid, headers },
    fetch: (path: string, request?: RequestInit) => fetch(origin + path, { headers, ...request }),
    stop: () => (child.kill('SIGTERM'), ended),
  };
}

export const startView = (folder: Folder, ...flags: string[]) => startServer(folder, 'view', ...flags);

export type RunningView = Awaited<ReturnType<typeof startView>>;
