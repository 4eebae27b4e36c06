import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** All that Tenfold takes from the environment. */
export interface Settings {
  /** Runs, artifacts and the embedded server's database. */
  home: string;
  /** Downloads, shared by all homes. */
  cache: string;
  hub: { endpoint: string; token?: string };
  /** For an OpenAI-compatible `--generator`. */
  generatorKey?: string;
  /** A Temporal server to use in place of the embedded one. */
  temporalAddress?: string;
  temporalNamespace: string;
  /** The Temporal CLI that runs the embedded server. */
  temporalBinary?: string;
}

export function readSettings(env: Record<string, string | undefined>): Settings {
  return {
    home: resolve(env.TENFOLD_HOME || '.tenfold'),
    cache: resolve(env.TENFOLD_CACHE || envPaths('tenfold', { suffix: '' }).cache),
    hub: { endpoint: env.HF_ENDPOINT || 'https://huggingface.co', token: env.HF_TOKEN || undefined },
    generatorKey: env.TENFOLD_GENERATOR_KEY?.trim() || undefined,
    temporalAddress: env.TEMPORAL_ADDRESS || undefined,
    temporalNamespace: env.TEMPORAL_NAMESPACE || 'default',
    temporalBinary: env.TENFOLD_TEMPORAL_BINARY || undefined,
  };
}

/** The variables from which a child process reads the same store, cache, hub and key. */
export function environmentFor({ home, cache, hub, generatorKey = '' }: Settings): Record<string, string> {
  return {
    TENFOLD_HOME: home,
    TENFOLD_CACHE: cache,
    HF_ENDPOINT: hub.endpoint,
    HF_TOKEN: hub.token ?? '',
    TENFOLD_GENERATOR_KEY: generatorKey,
  };
}
