// How the client and the workers reach a Temporal server: directly, or through the proxy.
import type { ConnectionOptions, TLSConfig } from '@temporalio/client';
import type { ProxyConfig } from '@temporalio/worker';
import { InputError } from '../base/errors.js';
import { proxyFor } from '../base/proxy.js';

/** The options of a worker's connection. */
export interface Route {
  address: string;
  tls?: TLSConfig;
  apiKey?: string;
  metadata?: Record<string, string>;
  proxy?: ProxyConfig;
}

const DEFAULT_PORT = 7233;

const withPort = (address: string) => (/:\d+$/.test(address) ? address : `${address}:${DEFAULT_PORT}`);

/** gRPC goes through a tunnel, so it takes the proxy of HTTPS. */
export function proxyConfigFor(address: string): ProxyConfig | undefined {
  const proxy = proxyFor(`https://${withPort(address)}`);
  if (!proxy) return undefined;
  if (proxy.protocol !== 'http:')
    throw new InputError(
      "Temporal needs an HTTPS_PROXY that starts with http://. Or add the server's host to NO_PROXY.",
    );
  const basicAuth = { username: decodeURIComponent(proxy.username), password: decodeURIComponent(proxy.password) };
  return {
    type: 'http-connect',
    targetHost: `${proxy.hostname}:${proxy.port || 80}`,
    ...(proxy.username && { basicAuth }),
  };
}

/** The client's gRPC library would read the variables by its own rules, so it is told the way in its own terms. */
export function clientOptionsOf({ proxy, ...route }: Route): ConnectionOptions {
  const direct = { 'grpc.enable_http_proxy': 0 };
  if (!proxy) return { ...route, channelArgs: direct };
  const { targetHost, basicAuth } = proxy;
  const channelArgs = {
    ...direct,
    'grpc.http_connect_target': `dns:${withPort(route.address)}`,
    'grpc.default_authority': withPort(route.address),
    ...(basicAuth && { 'grpc.http_connect_creds': `${basicAuth.username}:${basicAuth.password}` }),
  };
  return { ...route, address: targetHost, channelArgs };
}
