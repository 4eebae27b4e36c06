// An S3 bucket, reached with the AWS SDK's own settings. Every failure becomes a message that names the one to check.
import { Readable } from 'node:stream';
import * as s3 from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { HttpsProxyAgent } from 'https-proxy-agent';
import pRetry from 'p-retry';
import { errorCode, InputError, StoreError } from '../base/errors.js';
import { proxyFor } from '../base/proxy.js';
import type { Entry } from './backend.js';

const FIRST_ANSWER_MS = 7_000;
const PART_BYTES = 8 * 2 ** 20;
const CREDENTIALS = 'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY';
/** Two conditional writes of one key at once. The answer comes on the next try. */
const CONFLICT = 409;

const statusOf = (error: unknown) => (error as s3.S3ServiceException).$metadata?.httpStatusCode;

export class Bucket {
  /** How far the server's clock is ahead of this machine's, to within a second or so. */
  clockAheadMs = 0;
  private readonly client: s3.S3Client;
  private readonly endpoint = process.env.AWS_ENDPOINT_URL_S3 || process.env.AWS_ENDPOINT_URL;
  private readonly proxy?: URL;
  private reached = false;

  /** `source` says where the name came from, and `prefix` is a part of the bucket that may be listed. */
  constructor(
    private readonly Bucket: string,
    private readonly prefix: string,
    private readonly source: string,
  ) {
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
    const server = this.endpoint || `https://${Bucket}.s3.${process.env.AWS_REGION || 'us-east-1'}.amazonaws.com`;
    this.proxy = URL.canParse(server) ? proxyFor(server) : undefined;
    const agent = this.proxy && new HttpsProxyAgent(this.proxy, { keepAlive: true });
    this.client = new s3.S3Client({
      // Other servers mostly have neither regions nor a host name for each bucket.
      ...(this.endpoint && { forcePathStyle: true, region: process.env.AWS_REGION || 'us-east-1' }),
      followRegionRedirects: true,
      // Blobs are checked by their own hash, and many servers lack the SDK's checksums.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      requestHandler: { connectionTimeout: 5_000, socketTimeout: 30_000, httpAgent: agent, httpsAgent: agent },
    });
    this.client.middlewareStack.add(
      (next) => async (request) => {
        const answer = await next(request);
        const date = Date.parse((answer.response as { headers: Record<string, string> }).headers.date);
        if (date) this.clockAheadMs = date - Date.now();
        return answer;
      },
      { step: 'deserialize' },
    );
  }

  /** Undefined if there is no such key. It has no body if its tag is still `unlessTag`. */
  get(Key: string, unlessTag?: string): Promise<{ body?: AsyncIterable<Uint8Array>; tag?: string } | undefined> {
    return this.call(async () => {
      try {
        const command = new s3.GetObjectCommand({ Bucket: this.Bucket, Key, IfNoneMatch: unlessTag });
        const found = await this.unlessHidden(Key, () => this.client.send(command));
        return found && { body: this.guarded(found.Body as Readable), tag: found.ETag };
      } catch (error) {
        if (statusOf(error) === 304) return {};
        if (error instanceof s3.NoSuchKey) return undefined;
        throw error;
      }
    });
  }

  /** A large body goes up in parts, and appears only when it is whole. */
  async put(Key: string, content: Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
    const params = { Bucket: this.Bucket, Key, Body: content instanceof Uint8Array ? content : Readable.from(content) };
    await this.call(() => new Upload({ client: this.client, params, partSize: PART_BYTES }).done());
  }

  /** Says whether the server took it. A first try whose answer was lost makes the SDK's second one fail. */
  putIfAbsent(Key: string, Body: Uint8Array): Promise<boolean> {
    const put = () => this.client.send(new s3.PutObjectCommand({ Bucket: this.Bucket, Key, Body, IfNoneMatch: '*' }));
    return this.call(async () => {
      try {
        await pRetry(put, { retries: 4, minTimeout: 20, shouldRetry: ({ error }) => statusOf(error) === CONFLICT });
        return true;
      } catch (error) {
        if (statusOf(error) === 412) return false;
        throw error;
      }
    });
  }

  head(Key: string): Promise<Entry | undefined> {
    return this.call(async () => {
      try {
        const command = new s3.HeadObjectCommand({ Bucket: this.Bucket, Key });
        const found = await this.unlessHidden(Key, () => this.client.send(command));
        return found && { key: Key, size: found.ContentLength!, modified: found.LastModified!.getTime() };
      } catch (error) {
        if (statusOf(error) === 404) return undefined;
        throw error;
      }
    });
  }

  list(Prefix: string): Promise<Entry[]> {
    return this.call(async () => {
      const entries: Entry[] = [];
      for await (const { Contents = [] } of s3.paginateListObjectsV2(
        { client: this.client },
        { Bucket: this.Bucket, Prefix },
      )) {
        for (const each of Contents)
          entries.push({ key: each.Key!, size: each.Size!, modified: each.LastModified!.getTime() });
      }
      return entries;
    });
  }

  async delete(Key: string): Promise<void> {
    await this.call(() => this.client.send(new s3.DeleteObjectCommand({ Bucket: this.Bucket, Key })));
  }

  /** Amazon answers 403 for a missing key if a policy allows listing under a prefix only. A listing tells which it is. */
  private async unlessHidden<T>(Key: string, ask: () => Promise<T>): Promise<T | undefined> {
    try {
      return await ask();
    } catch (error) {
      if (statusOf(error) !== 403) throw error;
    }
    const { Contents } = await this.client.send(new s3.ListObjectsV2Command({ Bucket: this.Bucket, Prefix: Key }));
    // A key that is there was either refused or written just now.
    return Contents?.some((each) => each.Key === Key) ? ask() : undefined;
  }

  private async *guarded(body: Readable): AsyncGenerator<Uint8Array> {
    try {
      yield* body;
    } catch (error) {
      throw this.explain(error as Error);
    }
  }

  /** The first call is preceded by a short one, so that a wrong setting shows at once. */
  private async call<T>(request: () => Promise<T>): Promise<T> {
    try {
      if (!this.reached) {
        const probe = new s3.ListObjectsV2Command({ Bucket: this.Bucket, Prefix: this.prefix, MaxKeys: 1 });
        const { Name } = await this.client.send(probe, { abortSignal: AbortSignal.timeout(FIRST_ANSWER_MS) });
        if (!Name) throw new Error('This is no S3 server.');
        this.reached = true;
      }
      return await request();
    } catch (error) {
      throw this.explain(error as Error);
    }
  }

  /** The server's own words are left out, as they can quote a key. */
  private explain(error: Error): InputError {
    const { name } = error;
    const status = statusOf(error);
    const bucket = `the bucket ${this.Bucket}`;
    // No waiting helps with this one.
    if (status === 501)
      return new InputError(
        `The server of ${bucket} does not implement a request (status 501). Tenfold needs conditional writes (If-None-Match).`,
      );
    const message = (() => {
      if (name === 'NoSuchBucket' || name === 'InvalidBucketName')
        return `There is no bucket ${this.Bucket}. Check ${this.source}.`;
      if (name === 'CredentialsProviderError')
        return `No credentials were found for ${bucket}. Set ${CREDENTIALS}, or AWS_PROFILE.`;
      if (status === 403 || /Token/.test(name))
        return `Access to ${bucket} was refused (${name}). Check ${CREDENTIALS}, and ${this.source}.`;
      if (/region/i.test(error.message)) return `The region of ${bucket} is missing or wrong. Check AWS_REGION.`;
      if (status === 507) return `There is no room left in ${bucket}. See: tenfold gc`;
      if (status && status >= 400)
        return `The server of ${bucket} answered with status ${status}. Check AWS_ENDPOINT_URL, or try again later.`;
      const settings = [
        'AWS_ENDPOINT_URL',
        !this.endpoint && 'AWS_REGION',
        this.proxy && 'the proxy (NO_PROXY goes round it)',
      ];
      return `The server of ${bucket} cannot be reached (${errorCode(error) ?? 'no S3 answer'}). Check ${settings.filter(Boolean).join(' and ')}.`;
    })();
    return new StoreError(message);
  }
}
