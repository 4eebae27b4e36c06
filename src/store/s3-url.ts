import type { Bucket } from './bucket.js';

export const isS3 = (path: string) => path.startsWith('s3://');

/** The bucket and key of `s3://BUCKET/KEY`. The SDK is loaded only now, as most commands never need it. */
export async function openUrl(url: string, source: string): Promise<{ bucket: Bucket; key: string }> {
  const [name, ...parts] = url.slice('s3://'.length).split('/');
  const { Bucket } = await import('./bucket.js');
  const key = parts.join('/');
  return { bucket: new Bucket(name, key, source), key };
}
