// From what a user types to an endpoint, and from an endpoint to its key.
import { secretFor, type EndpointKey } from '../base/endpoint-key.js';
import { InputError } from '../base/errors.js';
import { printable } from '../base/messages.js';
import { hasNoSecret, secretRule } from '../base/option-types.js';
import { isUrl, type Endpoint } from '../base/pretrained.js';
import { providerOf, PROVIDERS, type ProviderName } from '../base/providers.js';
import type { Settings } from '../base/settings.js';

export const roleOf = ({ role }: Pick<Endpoint, 'role'>) => role ?? 'generator';

/** The start of the variables' names for an address in this role. */
export const variablesOf = (endpoint: Pick<Endpoint, 'role'>) => `TENFOLD_${roleOf(endpoint).toUpperCase()}`;

/** `name` is an address or `PROVIDER:MODEL`. Undefined if it is neither. A provider has no address until `located`. */
export function endpointOf(name: string, model?: string, role?: Endpoint['role']): Endpoint | undefined {
  const flag = `--${roleOf({ role })}`;
  if (isUrl(name) && !hasNoSecret(name)) throw new InputError(`${flag} ${secretRule(`${variablesOf({ role })}_KEY`)}`);
  if (isUrl(name)) return { url: name, model, role };
  // One letter is a drive of Windows.
  const [, prefix, named] = /^([a-z]{2,}):(?!\/\/)(.*)$/is.exec(name) ?? [];
  if (!prefix) return undefined;
  const provider = prefix.toLowerCase() as ProviderName;
  if (!Object.hasOwn(PROVIDERS, provider)) {
    const known = Object.keys(PROVIDERS).join(', ');
    throw new InputError(`${flag} has no provider ${printable(prefix)}; choose from ${known}, or give its address`);
  }
  if (Boolean(named) === Boolean(model)) throw new InputError(`${flag} needs one model, as in ${provider}:MODEL`);
  return { url: '', model: named || model, role, provider };
}

/** The endpoint with the address that its provider has in these settings. */
export function located(endpoint: Endpoint, { providers }: Settings): Endpoint {
  const { provider } = endpoint;
  if (!provider) return endpoint;
  const { url = '' } = providers[provider];
  if (isUrl(url) && URL.canParse(url) && hasNoSecret(url)) return { ...endpoint, url };
  const [variable] = providerOf(provider).moved!;
  throw new InputError(`${provider} needs ${variable} to be an address, with no user, password or query.`);
}

/** A provider's key is for its own name alone, and never for an address that is typed out. */
export const keyOf = (endpoint: Endpoint, settings: Settings): EndpointKey | undefined =>
  endpoint.provider ? settings.providers[endpoint.provider].key : settings[`${roleOf(endpoint)}Key`];

/** Throws unless the address is valid, and the key, if it is for that address, can go there safely. */
export function assertSafe(endpoint: Endpoint, key?: EndpointKey): void {
  if (!URL.canParse(endpoint.url))
    throw new InputError(`--${roleOf(endpoint)} is not a valid address, such as https://host/v1`);
  secretFor(key, endpoint.url);
}
