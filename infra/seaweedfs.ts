// SeaweedFS as an S3 server on loopback.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import pRetry from 'p-retry';
import which from 'which';
import { readSettings } from '../src/base/settings.js';
import { fromCondaForge } from '../src/client/server/binary.js';
import { freePort } from '../src/client/server/dev-server.js';

const VERSION = '4.18';
const PARTS = ['master', 'volume', 'filer', 's3'];
/** Without these, its inner servers would give the data to any program or web page on this machine. */
const SIGNING_KEYS = ['SIGNING_KEY', 'SIGNING_READ_KEY', 'FILER_SIGNING_KEY', 'FILER_SIGNING_READ_KEY'];

export interface S3Server {
  folder: string;
  /** By the names of its flags, such as `s3.port`. */
  ports: Record<string, number>;
  bucket: string;
  user: string;
  password: string;
}

export async function freePorts(): Promise<S3Server['ports']> {
  const ports: S3Server['ports'] = {};
  for (const flag of PARTS.flatMap((part) => [`${part}.port`, `${part}.port.grpc`])) ports[flag] = await freePort();
  return ports;
}

export const endpointOf = ({ ports }: S3Server) => `http://127.0.0.1:${ports['s3.port']}`;

/** From PATH, else the cache, else conda-forge. */
async function weedBinary(): Promise<string> {
  const folder = join(readSettings(process.env).cache, 'seaweedfs', VERSION);
  const binary = which.sync('weed', { nothrow: true }) ?? join(folder, 'weed');
  if (existsSync(binary)) return binary;
  await mkdir(folder, { recursive: true });
  const scratch = await mkdtemp(join(folder, 'install-'));
  try {
    const installed = await fromCondaForge(`seaweedfs=${VERSION}`, 'weed', scratch);
    if (!installed) throw new Error("Put SeaweedFS's weed on PATH, or install micromamba, which can fetch it.");
    await rename(installed, binary);
    return binary;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** For 15 seconds after its start it refuses writes, all but the very first of a new server. */
async function untilWritable(server: S3Server, child: ChildProcess): Promise<void> {
  const { bucket: Bucket, user: accessKeyId, password: secretAccessKey } = server;
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const credentials = { accessKeyId, secretAccessKey };
  const client = new S3Client({
    endpoint: endpointOf(server),
    forcePathStyle: true,
    region: 'us-east-1',
    credentials,
    maxAttempts: 1,
  });
  const write = () => client.send(new PutObjectCommand({ Bucket, Key: 'ready', Body: 'yes' }));
  const attempt = async () => {
    // It fails if the bucket exists. The writes show any other failure.
    await client.send(new CreateBucketCommand({ Bucket })).catch(() => undefined);
    await write();
    await write();
  };
  try {
    await pRetry(attempt, { retries: 600, factor: 1, minTimeout: 100, shouldRetry: () => child.exitCode === null });
  } catch (cause) {
    await killSeaweedFs(server, child);
    throw new Error(`SeaweedFS did not start. Is ${endpointOf(server)} in use?`, { cause });
  } finally {
    client.destroy();
  }
}

export async function startSeaweedFs(server: S3Server): Promise<ChildProcess> {
  const { folder, ports, user, password } = server;
  const flags = [
    ...[`-dir=${folder}`, '-ip=127.0.0.1', '-ip.bind=127.0.0.1', '-master.peers=none', '-master.telemetry=false'],
    ...['-volume.max=0', '-master.volumeSizeLimitMB=256', '-s3', '-s3.iam=false', '-s3.port.iceberg=0'],
    ...['-filer.localSocket=filer.sock', '-s3.localSocket=s3.sock'],
    ...Object.entries(ports).map(([flag, port]) => `-${flag}=${port}`),
  ];
  const keys = Object.fromEntries(SIGNING_KEYS.map((name) => [`WEED_JWT_${name}`, password]));
  const env = { ...keys, AWS_ACCESS_KEY_ID: user, AWS_SECRET_ACCESS_KEY: password };
  const child = spawn(await weedBinary(), ['server', ...flags], { cwd: folder, env, stdio: 'ignore' });
  await untilWritable(server, child);
  return child;
}

/** Its data survives a kill. No flag moves the sockets that it leaves in /tmp. */
export async function killSeaweedFs({ ports }: S3Server, child: ChildProcess): Promise<void> {
  if (child.kill('SIGKILL')) await once(child, 'exit');
  for (const part of PARTS) await rm(`/tmp/seaweedfs-${part}-grpc-${ports[`${part}.port.grpc`]}.sock`, { force: true });
}
