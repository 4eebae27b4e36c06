// Answers that Amazon S3 and other servers give, and the tests' own server does not.
import { createServer } from 'node:http';
import { afterAll, expect, test } from '@jest/globals';
import { StoreError } from '../../src/base/errors.js';
import { Bucket } from '../../src/store/bucket.js';
import { listening } from '../support/network.js';

const HOUR_MS = 3_600_000;

const server = await listening(
  createServer(({ method, url }, response) => {
    response.setHeader('date', new Date(Date.now() - HOUR_MS).toUTCString());
    const prefix = new URL(url!, 'http://s3.test').searchParams.get('prefix');
    if (prefix === null) return response.writeHead(method === 'PUT' ? 501 : 403).end();
    const contents = 'team/secret'.startsWith(prefix) ? '<Contents><Key>team/secret</Key></Contents>' : '';
    response.end(`<ListBucketResult><Name>tenfold</Name>${contents}</ListBucketResult>`);
  }),
);
afterAll(server.close);
Object.assign(process.env, {
  AWS_ENDPOINT_URL: server.url,
  AWS_ACCESS_KEY_ID: 'id',
  AWS_SECRET_ACCESS_KEY: 'secret',
  AWS_EC2_METADATA_DISABLED: 'true',
});
const bucket = new Bucket('tenfold', 'team/', 'TENFOLD_STORE');

test('under a policy for one prefix, a 403 is absence only if a listing agrees', async () => {
  for (const key of ['team/absent', 'team/sec'])
    expect([await bucket.get(key), await bucket.head(key)]).toEqual([undefined, undefined]);
  await expect(bucket.get('team/secret')).rejects.toThrow('was refused');
  await expect(bucket.head('team/secret')).rejects.toThrow('was refused');
});

test('a 501 names what the server lacks, and is not waited for', async () => {
  const writing = bucket.putIfAbsent('team/new', Buffer.of(1));
  await expect(writing).rejects.toThrow('conditional writes');
  await expect(writing).rejects.not.toThrow(StoreError);
});

test("the server's clock is known from its answers", async () => {
  await bucket.list('team/none');
  expect(bucket.clockAheadMs / HOUR_MS).toBeCloseTo(-1, 1);
});
