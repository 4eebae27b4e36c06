import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { BUCKET, Stack } from '../../infra/stack.js';
import { readSettings } from '../../src/base/settings.js';
import { openStore } from '../../src/store/open-store.js';
import { openUrl } from '../../src/store/s3-url.js';
import { Folder, until, type Ended } from './cli.js';
import { sharedStack } from './servers.js';

export interface LogLine {
  time: string;
  message: string;
  activityType?: string;
  workflowId?: string;
}

/** A `tenfold worker`. */
export class WorkerProcess {
  readonly log: LogLine[] = [];
  readonly ended: Promise<Ended>;
  private readonly pid: number;

  constructor(folder: Folder, flags: string[]) {
    const { child, ended, pid } = folder.start('worker', '--threads', '1', ...flags);
    this.ended = ended;
    this.pid = pid;
    createInterface(child.stdout).on('line', (line) => this.log.push(JSON.parse(line) as LogLine));
  }

  get inHand(): LogLine | undefined {
    const last = this.log.findLast(({ message }) => /^Step|^Activity failed/.test(message));
    return last?.message === 'Step started' ? last : undefined;
  }

  async ready(): Promise<this> {
    await until(() => this.log.some(({ message }) => message === 'Worker ready'), this.ended);
    return this;
  }

  /** The signal goes to all of its processes. */
  stop(signal: 'SIGTERM' | 'SIGKILL' = 'SIGTERM') {
    try {
      process.kill(-this.pid, signal);
    } catch {
      // It has ended already.
    }
    return this.ended;
  }
}

/** Stands before the S3 server, and cuts as many uploads of blobs in half as `cuts` says. */
export async function cuttingProxy(target: string) {
  const proxy = { url: '', cuts: 0, close: () => void server.close() };
  const server = createServer((client) => {
    const upstream = connect(Number(new URL(target).port), '127.0.0.1');
    const hangUp = () => [client, upstream].forEach((socket) => socket.destroy());
    for (const socket of [client, upstream]) socket.on('error', hangUp).on('close', hangUp);
    upstream.pipe(client);
    let doomed = false;
    client.on('data', (chunk: Buffer) => {
      const text = chunk.toString('latin1', 0, 4_096);
      doomed ||= proxy.cuts > 0 && /^PUT \S+\/blobs\//.test(text) && Boolean(proxy.cuts--);
      const body = text.startsWith('PUT ') ? text.indexOf('\r\n\r\n') + 4 : 0;
      if (!doomed || body === chunk.length) upstream.write(chunk);
      else upstream.write(chunk.subarray(0, (body + chunk.length) >> 1), hangUp);
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  proxy.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return proxy;
}

/** People and workers with homes of their own, who share only a real Temporal server and a real S3 server. */
export class Team {
  readonly workers: WorkerProcess[] = [];

  private constructor(readonly stack: Stack) {}

  /** A team that kills its servers needs its `own`. */
  static async start(folder: string, { own = true } = {}): Promise<Team> {
    const stack = own ? await (await Stack.open(folder)).start() : await sharedStack(folder);
    Object.assign(process.env, stack.env);
    return new Team(stack);
  }

  member(env: Record<string, string> = {}, main?: string): Folder {
    return new Folder(mkdtempSync(join(this.stack.folder, 'home-')), { ...this.stack.env, ...env }, main);
  }

  worker(env: Record<string, string> = {}, flags: string[] = [], main?: string): Promise<WorkerProcess> {
    this.workers.push(new WorkerProcess(this.member(env, main), flags));
    return this.workers.at(-1)!.ready();
  }

  settings(project = '') {
    return readSettings({
      ...process.env,
      TENFOLD_HOME: join(this.stack.folder, 'own-home'),
      TENFOLD_PROJECT: project,
    });
  }

  store(project?: string) {
    return openStore(this.settings(project));
  }

  /** Puts a file in the bucket, and returns its address. */
  async put(key: string, content: string): Promise<string> {
    const url = `s3://${BUCKET}/${key}`;
    await (await openUrl(url, 'the test')).bucket.put(key, Buffer.from(content));
    return url;
  }

  async stopWorkers(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.stop('SIGKILL')));
  }

  async stop(): Promise<void> {
    await this.stopWorkers();
    await this.stack.stop();
  }
}
