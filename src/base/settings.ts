import { userInfo } from 'node:os';
import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { forTypedAddress, readEndpointKey, type EndpointKey } from './endpoint-key.js';
import { InputError } from './errors.js';
import { readProviders, type Providers } from './providers.js';

export const DEFAULT_PROJECT = 'default';

/** How to reach a Temporal server over TLS. The three files are PEM. */
export interface TemporalSecurity {
  apiKey?: string;
  certPath?: string;
  keyPath?: string;
  caPath?: string;
  serverName?: string;
}

/** All that Tenfold takes from the environment. The AWS SDK reads its own variables. */
export interface Settings {
  /** The embedded server's database, and the store unless that is a bucket. */
  home: string;
  /** Downloads, shared by all homes. */
  cache: string;
  hub: { endpoint: string; token?: string };
  /** For an OpenAI-compatible `--generator`. */
  generatorKey?: EndpointKey;
  judgeKey?: EndpointKey;
  fallbackKey?: EndpointKey;
  providers: Providers;
  /** `s3://BUCKET/PREFIX` */
  store?: string;
  /** The bound on local copies of what is in the bucket. */
  storeCacheMegabytes?: number;
  project?: string;
  user?: string;
  /** The default of `--device`. */
  device?: 'cpu' | 'webgpu' | 'cuda';
  /** For each compute process. */
  threads?: number;
  /** A Temporal server to use in place of the embedded one. */
  temporalAddress?: string;
  temporalNamespace: string;
  /** Absent for a plain connection. */
  temporalTls?: TemporalSecurity;
  /** The Temporal CLI that runs the embedded server. */
  temporalBinary?: string;
  /** Where its releases are, in place of GitHub. */
  temporalMirror?: string;
}

type Environment = Record<string, string | undefined>;

function setting(env: Environment, name: string, pattern: RegExp, expected: string): string | undefined {
  const value = env[name]?.trim() || undefined;
  if (value === undefined || pattern.test(value)) return value;
  throw new InputError(`${name} must be ${expected}.`);
}

function count(env: Environment, name: string): number | undefined {
  return Number(setting(env, name, /^[1-9]\d{0,8}$/, 'a whole number of at least 1')) || undefined;
}

function security(env: Environment): TemporalSecurity | undefined {
  const given = {
    apiKey: env.TEMPORAL_API_KEY?.trim() || undefined,
    certPath: env.TEMPORAL_TLS_CLIENT_CERT_PATH || undefined,
    keyPath: env.TEMPORAL_TLS_CLIENT_KEY_PATH || undefined,
    caPath: env.TEMPORAL_TLS_SERVER_CA_CERT_PATH || undefined,
    serverName: env.TEMPORAL_TLS_SERVER_NAME || undefined,
  };
  const asked = setting(env, 'TEMPORAL_TLS', /^(true|false|1|0)$/i, 'true or false');
  return /true|1/i.test(asked ?? '') || Object.values(given).some(Boolean) ? given : undefined;
}

/** A container's user may have no name. */
function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    return 'unknown';
  }
}

export const homeIn = (env: Environment) => resolve(env.TENFOLD_HOME || '.tenfold');

export function readSettings(env: Environment): Settings {
  return {
    home: homeIn(env),
    cache: resolve(env.TENFOLD_CACHE || envPaths('tenfold', { suffix: '' }).cache),
    hub: { endpoint: env.HF_ENDPOINT || 'https://huggingface.co', token: env.HF_TOKEN || undefined },
    generatorKey: readEndpointKey(env, 'TENFOLD_GENERATOR'),
    judgeKey: readEndpointKey(env, 'TENFOLD_JUDGE'),
    fallbackKey: readEndpointKey(env, 'TENFOLD_FALLBACK'),
    providers: readProviders(env),
    store: setting(env, 'TENFOLD_STORE', /^s3:\/\/[\w.-]+(\/[^?#]*)?$/, 's3://BUCKET or s3://BUCKET/PREFIX'),
    storeCacheMegabytes: count(env, 'TENFOLD_STORE_CACHE_MB'),
    project: setting(env, 'TENFOLD_PROJECT', /^[a-z\d][a-z\d_-]{0,39}$/, 'up to 40 small letters, digits, - and _'),
    user: env.TENFOLD_USER?.trim() || accountName(),
    device: setting(env, 'TENFOLD_DEVICE', /^(cpu|webgpu|cuda)$/, 'cpu, webgpu or cuda') as Settings['device'],
    threads: count(env, 'TENFOLD_THREADS'),
    temporalAddress: env.TEMPORAL_ADDRESS || undefined,
    temporalNamespace: env.TEMPORAL_NAMESPACE || 'default',
    temporalTls: security(env),
    temporalBinary: env.TENFOLD_TEMPORAL_BINARY || undefined,
    temporalMirror: setting(
      env,
      'TENFOLD_TEMPORAL_MIRROR',
      /^https?:\/\/[\w.:[\]-]+(\/\S*)?$/,
      'an http or https address',
    ),
  };
}

/** With a shared server and a bucket, standing workers do the work, and they share no disk with the caller. */
export const isTeam = ({ store, temporalAddress }: Settings) => Boolean(store && temporalAddress);

/** The settings, with keys that may go to the addresses that this user has typed. */
export function withTypedKeys(
  settings: Settings,
  { generator, judge }: { generator?: string; judge?: string } = {},
): Settings {
  const generatorKey = forTypedAddress(settings.generatorKey, generator);
  return { ...settings, generatorKey, judgeKey: forTypedAddress(settings.judgeKey, judge) };
}
