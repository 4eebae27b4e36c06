// The services that `PROVIDER:MODEL` names. Each has OpenAI's chat completions, and the variables of its own SDK.
import type { EndpointKey } from './endpoint-key.js';

interface Provider {
  url?: string;
  /** The variables that may hold its key. The first that is set counts. */
  keys: string[];
  /** The variable that moves it, and the address for a value of that. */
  moved?: [variable: string, url: (value: string) => string];
}

/** As Ollama reads `OLLAMA_HOST`, which is often only the host that its server listens on. */
function ollamaAt(value: string): string {
  const host = value.replace(/^:/, '127.0.0.1:').replace('0.0.0.0', '127.0.0.1');
  const url = host.includes('://') ? host : `http://${host}${/:\d+$/.test(host) ? '' : ':11434'}`;
  return url.replace(/(\/v1)?$/, '/v1');
}

export const PROVIDERS = {
  openai: { url: 'https://api.openai.com/v1', keys: ['OPENAI_API_KEY'], moved: ['OPENAI_BASE_URL', String] },
  anthropic: {
    url: 'https://api.anthropic.com/v1',
    keys: ['ANTHROPIC_API_KEY'],
    moved: ['ANTHROPIC_BASE_URL', (url) => url.replace(/(\/v1)?$/, '/v1')],
  },
  gemini: {
    url: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  },
  mistral: { url: 'https://api.mistral.ai/v1', keys: ['MISTRAL_API_KEY'] },
  azure: {
    keys: ['AZURE_OPENAI_API_KEY'],
    moved: ['AZURE_OPENAI_ENDPOINT', (url) => url.replace(/(\/openai(\/.*)?)?$/, '/openai/v1')],
  },
  openrouter: { url: 'https://openrouter.ai/api/v1', keys: ['OPENROUTER_API_KEY'] },
  ollama: { url: 'http://127.0.0.1:11434/v1', keys: [], moved: ['OLLAMA_HOST', ollamaAt] },
} satisfies Record<string, Provider>;

export type ProviderName = keyof typeof PROVIDERS;
export const providerOf = (name: ProviderName): Provider => PROVIDERS[name];

/** Where each provider is for this process, and its key, which is for that address alone. */
export type Providers = Record<ProviderName, { url?: string; key?: EndpointKey }>;

export function readProviders(env: Record<string, string | undefined>): Providers {
  const read = ({ url: usual, keys, moved }: Provider) => {
    const value = moved && env[moved[0]]?.trim().replace(/\/+$/, '');
    const url = value ? moved[1](value) : usual;
    const variable = keys.find((name) => env[name]?.trim());
    return { url, key: variable && { variable, secret: env[variable]!.trim(), url } };
  };
  return Object.fromEntries(Object.entries(PROVIDERS).map(([name, provider]) => [name, read(provider)])) as Providers;
}
