// A Temporal server and SeaweedFS on loopback, with no Docker. They keep their data, ports and password in one folder.
import type { ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { makePrivateFolder, OWNER_ONLY } from '../src/base/private-folder.js';
import { readSettings } from '../src/base/settings.js';
import { temporalBinary } from '../src/client/server/binary.js';
import { freePort, startDevServer, stopDevServer, type DevServer } from '../src/client/server/dev-server.js';
import { endpointOf, freePorts, killSeaweedFs, startSeaweedFs, type S3Server } from './seaweedfs.js';

export const BUCKET = 'tenfold';

interface State extends Pick<S3Server, 'ports' | 'password'> {
  temporalPort: number;
}

export class Stack {
  private readonly s3: S3Server;
  private temporal?: DevServer;
  private weed?: ChildProcess;

  private constructor(
    readonly folder: string,
    private readonly state: State,
  ) {
    this.s3 = { ...state, folder: resolve(folder, 'seaweedfs'), bucket: BUCKET, user: 'tenfold-admin' };
  }

  /** It starts neither server. */
  static async open(folder: string): Promise<Stack> {
    for (const part of ['temporal', 'seaweedfs']) makePrivateFolder(join(folder, part));
    const file = join(folder, 'servers.json');
    if (!existsSync(file)) {
      const password = randomBytes(18).toString('hex');
      const state: State = { temporalPort: await freePort(), ports: await freePorts(), password };
      await writeFile(file, JSON.stringify(state), { mode: OWNER_ONLY.file });
    }
    return new Stack(folder, JSON.parse(await readFile(file, 'utf8')) as State);
  }

  /** What turns Tenfold's commands into team commands. */
  get env() {
    return {
      TEMPORAL_ADDRESS: `127.0.0.1:${this.state.temporalPort}`,
      TENFOLD_STORE: `s3://${BUCKET}/store`,
      AWS_ENDPOINT_URL: endpointOf(this.s3),
      AWS_ACCESS_KEY_ID: this.s3.user,
      AWS_SECRET_ACCESS_KEY: this.s3.password,
      AWS_EC2_METADATA_DISABLED: 'true',
    };
  }

  async startTemporal(): Promise<void> {
    const binary = await temporalBinary(readSettings(process.env), { note: console.error });
    this.temporal = await startDevServer(binary, join(this.folder, 'temporal'), this.state.temporalPort);
  }

  async startS3(): Promise<void> {
    this.weed = await startSeaweedFs(this.s3);
  }

  /** Both survive a kill. */
  async killTemporal(): Promise<void> {
    if (this.temporal) await stopDevServer(this.temporal, join(this.folder, 'temporal'));
  }

  async killS3(): Promise<void> {
    if (this.weed) await killSeaweedFs(this.s3, this.weed);
  }

  async start(): Promise<this> {
    await this.startS3();
    await this.startTemporal();
    return this;
  }

  async stop(): Promise<void> {
    await Promise.all([this.killTemporal(), this.killS3()]);
  }
}
