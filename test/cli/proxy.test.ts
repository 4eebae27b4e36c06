// A first run in an office: an empty cache, no conda, a proxy with a password, and downloads that are cut twice.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from '@jest/globals';
import which from 'which';
import { sha256 } from '../../src/base/hash.js';
import { readSettings } from '../../src/base/settings.js';
import { temporalBinary } from '../../src/client/server/binary.js';
import { archiveFor } from '../../src/client/server/release.js';
import { ModelCache } from '../../src/nn/pretrained/model-cache.js';
import { Folder } from '../support/cli.js';
import { mockEndpoint, paraphrasing } from '../support/endpoint.js';
import { listening, mockProxy, sendRange } from '../support/network.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const settings = readSettings(process.env);
const closers: (() => void)[] = [];
afterAll(() => closers.forEach((close) => close()));

/** The real encoder and the real Temporal server, by their paths at the hub and among the releases. */
async function realFiles(): Promise<(path: string) => Buffer | undefined> {
  const models = new ModelCache(settings.cache, settings.hub);
  const encoder = await models.fetch(await models.pin('sentence-transformers/all-MiniLM-L6-v2', 'encoder'), 'encoder');
  const staging = scratch();
  symlinkSync(await temporalBinary(settings), join(staging, 'temporal'));
  execFileSync('tar', ['-chf', 'archive', 'temporal'], { cwd: staging });
  const archive = gzipSync(readFileSync(join(staging, 'archive')), { level: 0 });
  const checksums = Buffer.from(`${sha256(archive)}  ${archiveFor(process)}\n`);
  return (path) => {
    if (path.startsWith('/v1.7.0/')) return path.endsWith('/checksums.txt') ? checksums : archive;
    const file = join(encoder, path.replace(/^.*\/resolve\/\w+\//, ''));
    return existsSync(file) ? readFileSync(file) : undefined;
  };
}

test('models, the Temporal server and an endpoint are reached through the proxy, and the embedded server is not', async () => {
  const fileAt = await realFiles();
  const large: string[] = [];
  const origin = await listening(
    createServer((request, response) => {
      const { url = '', method, headers } = request;
      const bytes = fileAt(url);
      if (!bytes) return response.writeHead(404).end();
      if (method === 'HEAD')
        return response.writeHead(200, { etag: sha256(bytes), 'x-repo-commit': url.split('/')[4] }).end();
      const isLarge = bytes.length > 2 ** 24;
      if (isLarge) large.push(headers.range ? 'rest' : 'start');
      sendRange(request, response, bytes, isLarge && large.length % 3 !== 0 ? () => response.socket?.end() : undefined);
    }),
  );
  const endpoint = await mockEndpoint(paraphrasing);
  const ports = {
    'hub.test': origin.port,
    'releases.test': origin.port,
    'chat.test': Number(new URL(endpoint.url).port),
  };
  const proxy = await mockProxy(ports);
  closers.push(origin.close, endpoint.close, proxy.close);
  const tools = scratch();
  for (const tool of ['tar', 'gzip']) symlinkSync(which.sync(tool), join(tools, tool));
  const folder = new Folder(scratch(), {
    ...proxy.env,
    PATH: tools,
    TENFOLD_CACHE: scratch(),
    TENFOLD_TEMPORAL_BINARY: '',
    TENFOLD_TEMPORAL_MIRROR: 'http://releases.test',
    HF_ENDPOINT: 'http://hub.test',
    HF_TOKEN: '',
  });
  const rows = [resolve('examples/requests.csv'), '--shots', '2', '--test', resolve('examples/requests-test.csv')];
  const methods = ['--model', 'embedding', '--augmenter', 'lambada-paper', '--per-class', '1'];
  const result = await folder.json('run', ...rows, ...methods, '--generator', 'http://chat.test/v1');
  expect(result).toMatchObject({ results: [{ augmenter: 'none' }, { augmenter: 'lambada-paper' }] });
  expect(large).toEqual(['start', 'rest', 'rest', 'start', 'rest', 'rest']);
  expect(new Set(proxy.asked)).toEqual(new Set(Object.keys(ports)));
});
