// One reading of the proxy variables for downloads, endpoints, the bucket and Temporal, whose libraries each have
// their own or none. It follows curl, except that this machine is always reached directly.
import { BlockList, isIP } from 'node:net';
import type { Dispatcher } from 'undici';
import { InputError } from './errors.js';
import { isLoopback } from './loopback.js';

type Environment = Record<string, string | undefined>;

const variable = (env: Environment, name: string) => (env[name] || env[name.toUpperCase()])?.trim();

function isInRange(address: string, range: string): boolean {
  const [network, bits] = range.split('/');
  const version = isIP(network);
  if (!version || isIP(address) !== version || !(Number(bits) <= (version === 4 ? 32 : 128))) return false;
  const list = new BlockList();
  const family = version === 4 ? 'ipv4' : 'ipv6';
  list.addSubnet(network, Number(bits), family);
  return list.check(address, family);
}

/** An entry of `NO_PROXY` is `*`, a range of addresses, or a host with its subdomains and perhaps a port. */
function isExempt({ hostname, port, protocol }: URL, entry: string): boolean {
  const address = hostname.replace(/^\[|\]$/g, '');
  if (entry.includes('/')) return isInRange(address, entry);
  const wanted = entry.replace(/^\*?\./, '');
  const names = [address, `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  return entry === '*' || names.some((name) => name === wanted || name.endsWith(`.${wanted}`));
}

/** The proxy for an address, or undefined if it is reached directly. */
export function proxyFor(address: string | URL, env: Environment = process.env): URL | undefined {
  const url = new URL(address);
  const name = url.protocol === 'https:' ? 'https_proxy' : 'http_proxy';
  const given = variable(env, name);
  if (!given || isLoopback(url.hostname)) return undefined;
  const exemptions = (variable(env, 'no_proxy') ?? '').toLowerCase().match(/[^\s,]+/g) ?? [];
  if (exemptions.some((entry) => isExempt(url, entry))) return undefined;
  const proxy = given.includes('://') ? given : `http://${given}`;
  if (/^https?:/i.test(proxy) && URL.canParse(proxy)) return new URL(proxy);
  throw new InputError(`${name.toUpperCase()} must be an address such as http://proxy:3128.`);
}

let dispatcher: Dispatcher | undefined;

/** `fetch` by way of the proxy, which is chosen again at each redirect. */
export async function proxiedFetch(url: string | URL, init: RequestInit = {}): Promise<Response> {
  if (!variable(process.env, 'https_proxy') && !variable(process.env, 'http_proxy')) return fetch(url, init);
  // A wrong variable is named here, as `fetch` would hide it among its causes.
  proxyFor(url);
  // The `fetch` of Node.js may be of another version of undici than the agent.
  const undici = await import('undici');
  dispatcher ??= new undici.Agent({
    factory(origin, options) {
      const uri = proxyFor(origin)?.href;
      // Many proxies allow a tunnel to port 443 only, so plain HTTP gets none.
      return uri ? new undici.ProxyAgent({ uri, proxyTunnel: false }) : new undici.Pool(origin, options);
    },
  });
  return undici.fetch(url, { ...(init as object), dispatcher });
}
