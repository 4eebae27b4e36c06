// A Temporal server and MinIO on loopback, with no Docker. They keep their data, ports and password in one folder.
import { spawn, type ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import which from 'which';
import { readSettings } from '../src/base/settings.js';
import { fromCondaForge, temporalBinary } from '../src/client/server/binary.js';
import { freePort, startDevServer, stopDevServer, type DevServer } from '../src/client/server/dev-server.js';

export const BUCKET = 'tenfold';

/** From PATH, else the cache, else conda-forge. */
async function minioBinary(): Promise<string> {
  const folder = join(readSettings(process.env).cache, 'minio');
  const binary = which.sync('minio', { nothrow: true }) ?? join(folder, 'minio');
  if (existsSync(binary)) return binary;
  await mkdir(folder, { recursive: true });
  const scratch = await mkdtemp(join(folder, 'install-'));
  try {
    const installed = await fromCondaForge('minio-server', 'minio', scratch);
    if (!installed) throw new Error('Put minio on PATH, or install micromamba, which can fetch it from conda-forge.');
    await rename(installed, binary);
    return binary;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export class Stack {
  private temporal?: DevServer;
  private minio?: ChildProcess;

  private constructor(
    readonly folder: string,
    private readonly state: { temporalPort: number; minioPort: number; password: string },
  ) {}

  /** It starts neither server. */
  static async open(folder: string): Promise<Stack> {
    for (const part of ['temporal', `minio/${BUCKET}`]) await mkdir(join(folder, part), { recursive: true });
    const file = join(folder, 'stack.json');
    if (!existsSync(file)) {
      const state = {
        temporalPort: await freePort(),
        minioPort: await freePort(),
        password: randomBytes(18).toString('hex'),
      };
      await writeFile(file, JSON.stringify(state), { mode: 0o600 });
    }
    return new Stack(folder, JSON.parse(await readFile(file, 'utf8')) as Stack['state']);
  }

  /** What turns Tenfold's commands into team commands. */
  get env() {
    return {
      TEMPORAL_ADDRESS: `127.0.0.1:${this.state.temporalPort}`,
      TENFOLD_STORE: `s3://${BUCKET}/store`,
      AWS_ENDPOINT_URL: `http://127.0.0.1:${this.state.minioPort}`,
      AWS_ACCESS_KEY_ID: 'tenfold-admin',
      AWS_SECRET_ACCESS_KEY: this.state.password,
      AWS_EC2_METADATA_DISABLED: 'true',
    };
  }

  async startTemporal(): Promise<void> {
    const binary = await temporalBinary(readSettings(process.env), { note: console.error });
    this.temporal = await startDevServer(binary, join(this.folder, 'temporal'), this.state.temporalPort);
  }

  async startMinio(): Promise<void> {
    const { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_ENDPOINT_URL } = this.env;
    const quiet = { MINIO_UPDATE: 'off', MINIO_BROWSER: 'off', MINIO_CALLHOME_ENABLE: 'off' };
    const env = {
      ...process.env,
      ...quiet,
      MINIO_ROOT_USER: AWS_ACCESS_KEY_ID,
      MINIO_ROOT_PASSWORD: AWS_SECRET_ACCESS_KEY,
    };
    const places = [
      '--address',
      new URL(AWS_ENDPOINT_URL).host,
      '--certs-dir',
      join(this.folder, 'certs'),
      join(this.folder, 'minio'),
    ];
    const minio = (this.minio = spawn(await minioBinary(), ['server', '--quiet', ...places], { env, stdio: 'ignore' }));
    while (!(await fetch(`${AWS_ENDPOINT_URL}/minio/health/cluster`).catch(() => undefined))?.ok) {
      if (minio.exitCode !== null) throw new Error(`MinIO did not start. Is ${AWS_ENDPOINT_URL} in use?`);
      await setTimeout(50);
    }
  }

  /** Both survive a kill. */
  async killTemporal(): Promise<void> {
    if (this.temporal) await stopDevServer(this.temporal, join(this.folder, 'temporal'));
  }

  async killMinio(): Promise<void> {
    if (this.minio?.kill('SIGKILL')) await once(this.minio, 'exit');
  }

  async start(): Promise<this> {
    await this.startMinio();
    await this.startTemporal();
    return this;
  }

  async stop(): Promise<void> {
    await Promise.all([this.killTemporal(), this.killMinio()]);
  }
}
