import { InputError } from './errors.js';
import { isLoopback } from './loopback.js';

/** The key of an endpoint, and the one address that may get it. A run, a grid or a schedule never chooses that. */
export interface EndpointKey {
  /** The name of the variable that holds it. */
  variable: string;
  secret: string;
  url?: string;
}

/** From `VARIABLES_KEY` and `VARIABLES_URL`. */
export function readEndpointKey(env: Record<string, string | undefined>, variables: string): EndpointKey | undefined {
  const secret = env[`${variables}_KEY`]?.trim();
  const url = env[`${variables}_URL`]?.trim() || undefined;
  if (url && !(/^https?:\/\//i.test(url) && URL.canParse(url)))
    throw new InputError(`${variables}_URL must be an address such as https://host/v1.`);
  return secret ? { variable: `${variables}_KEY`, secret, url } : undefined;
}

/** A key that has no address is for the one that its owner has typed in the command. */
export function forTypedAddress(key: EndpointKey | undefined, typed: string | undefined): EndpointKey | undefined {
  return key && { ...key, url: key.url ?? typed };
}

function isWithin(url: URL, allowed: string): boolean {
  if (!URL.canParse(allowed)) return false;
  const { origin, pathname } = new URL(allowed);
  const base = pathname.replace(/(\/chat\/completions)?\/*$/, '/');
  return url.origin === origin && `${url.pathname}/`.startsWith(base);
}

/** The secret if `address` may have it. Throws if it could not go there safely. */
export function secretFor(key: EndpointKey | undefined, address: string): string | undefined {
  const url = new URL(address);
  if (!key?.url || !isWithin(url, key.url)) return undefined;
  const name = key.variable;
  if (!/^[!-~]+$/.test(key.secret)) throw new InputError(`${name} has a space or an unusual character.`);
  if (url.protocol === 'https:' || isLoopback(url.hostname)) return key.secret;
  throw new InputError(`${name} would go to ${url.hostname} unencrypted. Use https, or unset the key.`);
}
