import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { zipSync } from 'fflate';
import { download } from '../../src/base/download.js';
import { sha256 } from '../../src/base/hash.js';
import { proxyFor } from '../../src/base/proxy.js';
import { transientStatus } from '../../src/base/retry.js';
import { archiveFor, fromRelease } from '../../src/client/server/release.js';
import { heartbeatIntervalMs } from '../../src/workers/guarded.js';
import { listening, sendRange } from '../support/network.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const BYTES = randomBytes(90_000);
const patience = { tries: 2, firstPauseMs: 1 };
const closers: (() => void)[] = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

const whole: RequestListener = (request, response) => sendRange(request, response, BYTES);
/** The client drops what it has not yet read when a connection breaks, so the cut comes once it has the bytes. */
let hangUp = (): unknown => undefined;
const cutting =
  (bytes: Buffer): RequestListener =>
  (request, response) => {
    hangUp = () => response.destroy();
    sendRange(request, response, bytes, () => undefined);
  };
const progress = (received: number) => [30_000, 50_000].includes(received) && hangUp();
const cut = cutting(BYTES);
const busy: RequestListener = (_, response) => response.writeHead(429, { 'retry-after': '0.01' }).end();
const withoutRanges: RequestListener = (_, response) => response.end(BYTES);
const rotten = cutting(Buffer.alloc(BYTES.length));

async function serving(listener: RequestListener) {
  const { url, close } = await listening(createServer(listener));
  closers.push(close);
  return url;
}

async function scripted(script: RequestListener[]) {
  const ranges: (string | undefined)[] = [];
  const url = await serving((request, response) => {
    ranges.push(request.headers.range);
    (script.shift() ?? whole)(request, response);
  });
  const folder = scratch();
  const path = join(folder, 'file');
  const isSound = (draft: string) => Promise.resolve(BYTES.equals(readFileSync(draft)));
  const result = () => [readdirSync(folder), BYTES.equals(readFileSync(path))];
  return { ranges, result, get: () => download({ url: new URL(url), path, isSound, patience, progress }) };
}

test.each([
  ['cut twice', [cut, cut], [undefined, 'bytes=30000-', 'bytes=50000-']],
  ['told to wait', [busy], [undefined, undefined]],
  ['cut by a server without ranges', [cut, withoutRanges], [undefined, 'bytes=30000-']],
  ['begun with wrong bytes', [rotten], [undefined, 'bytes=30000-', undefined]],
])('a download that is %s ends whole', async (_, script, expected) => {
  const { ranges, result, get } = await scripted(script);
  await get();
  expect([ranges, result()]).toEqual([expected, [['file'], true]]);
});

test('a download that gave up is taken up where it stopped', async () => {
  const { ranges, result, get } = await scripted([cut, busy, busy]);
  await expect(get()).rejects.toThrow('status 429');
  await get();
  expect([ranges.at(-1), result()]).toEqual(['bytes=30000-', [['file'], true]]);
});

test.each<[Record<string, string>, number]>([
  [{ 'retry-after': '7' }, 7],
  [{ ratelimit: '"resolvers";r=0;t=42' }, 42],
  [{ 'retry-after': 'soon' }, 10],
])('a 429 with %j is waited out for %i seconds', (headers, seconds) => {
  expect(transientStatus({ status: 429, headers: new Headers(headers) })!.pauseMs).toBe(1000 * seconds);
});

test("Temporal's release for Windows is unpacked only if it matches its checksum", async () => {
  const machine = { platform: 'win32', arch: 'x64' } as const;
  const archive = zipSync({ LICENSE: Buffer.from('MIT'), 'temporal.exe': BYTES });
  let checksum = sha256('another archive');
  const mirror = await serving(({ url }, response) =>
    response.end(url === '/v1.7.0/checksums.txt' ? `${checksum}  ${archiveFor(machine)}\n` : archive),
  );
  const folder = scratch();
  await expect(fromRelease(folder, folder, { mirror, machine })).rejects.toThrow('does not match its checksum');
  expect(readdirSync(folder)).toEqual([]);
  checksum = sha256(archive);
  expect(BYTES.equals(readFileSync(await fromRelease(folder, folder, { mirror, machine })))).toBe(true);
});

test.each<[string, string, boolean]>([
  ['https://hub.test', '', true],
  ['http://hub.test', '', false],
  ['https://127.0.0.1:7233', '', false],
  ['https://localhost', '', false],
  ['https://hub.test', '*', false],
  ['https://a.hub.test', 'other.test, HUB.test', false],
  ['https://hub.test', '.hub.test', false],
  ['https://myhub.test', 'hub.test', true],
  ['https://hub.test', 'hub.test:443', false],
  ['https://hub.test', 'hub.test:8443', true],
  ['https://10.1.2.3', '10.0.0.0/8', false],
  ['https://11.1.2.3', '10.0.0.0/8,fd00::/8,a/b', true],
  ['https://[fd00::1]', 'fd00::/8', false],
])('with HTTPS_PROXY, %s and NO_PROXY=%s use the proxy: %s', (url, NO_PROXY, used) => {
  expect(proxyFor(url, { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY })?.host).toBe(used ? 'proxy.test:3128' : undefined);
});

test('only a server on this machine gets a heartbeat every second', () => {
  const addresses = [undefined, '127.0.0.1:7233', 'localhost', 'team.tmprl.test:7233'];
  expect(addresses.map((temporalAddress) => heartbeatIntervalMs({ temporalAddress }))).toEqual([1e3, 1e3, 1e3, 5e3]);
});
