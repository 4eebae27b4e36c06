// Load for a server on this machine, and what its processes use. Linux only.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import getPort from 'get-port';
import { Pool } from 'undici';
import { groupBy, quantile, range, sum } from '../../src/base/collections.js';

export interface Reply {
  /** 0 if the connection failed. */
  status: number;
  ms: number;
  model?: string;
}

const family = (pid: number): number[] => [
  pid,
  ...readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number).flatMap(family),
];

/** Starts a server, which `argsFor` tells its port, and waits for its first answer. */
export async function startServer(program: string, argsFor: (port: string) => string[], texts: string[], env = {}) {
  const port = await getPort({ host: '127.0.0.1' });
  const child = spawn(program, argsFor(String(port)), {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const pool = new Pool(`http://127.0.0.1:${port}`, { connections: 1024 });
  let next = 0;

  async function ask(): Promise<Reply> {
    const start = performance.now();
    const body = JSON.stringify({ texts: [texts[next++ % texts.length]] });
    try {
      const response = await pool.request({
        path: '/predict',
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body,
      });
      const model = /^\{"model":"(.*?)"/.exec(await response.body.text())?.[1];
      return { status: response.statusCode, ms: performance.now() - start, model };
    } catch {
      return { status: 0, ms: performance.now() - start };
    }
  }
  while ((await ask()).status !== 200) {
    if (child.exitCode !== null) throw new Error('The server did not start.');
    await setTimeout(500);
  }

  const stats = () =>
    family(child.pid!).map((pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number));
  return {
    ask,
    cpuSeconds: () => sum(stats().map((fields) => fields[11] + fields[12])) / 100,
    megabytes: () => Math.round(sum(stats().map((fields) => fields[21])) / 256),
    /** Each connection asks again as soon as it is answered. */
    async closedLoop(connections: number, isOver: () => boolean): Promise<Reply[]> {
      const replies: Reply[] = [];
      await Promise.all(
        range(connections).map(async () => {
          while (!isOver()) replies.push(await ask());
        }),
      );
      return replies;
    },
    async stop() {
      await pool.close();
      child.kill();
      await once(child, 'exit');
    },
  };
}

export type Server = Awaited<ReturnType<typeof startServer>>;

export function after(seconds: number): () => boolean {
  const end = performance.now() + 1000 * seconds;
  return () => performance.now() > end;
}

export function summary(replies: Reply[]): string {
  return Array.from(
    groupBy(replies, ({ status }) => status),
    ([status, group]) => {
      const at = (share: number) =>
        quantile(
          group.map(({ ms }) => ms),
          share,
        ).toFixed(1);
      return `${group.length} with status ${status} (median ${at(0.5)} ms, 99th percentile ${at(0.99)} ms)`;
    },
  ).join('; ');
}
