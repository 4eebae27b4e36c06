// Servers on loopback that stand for a network: files that are cut short, and a proxy.
import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { connect, type AddressInfo, type Socket } from 'node:net';

export async function listening(server: Server) {
  const sockets = new Set<Socket>();
  await once(server.on('connection', (socket) => sockets.add(socket)).listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port, url: `http://127.0.0.1:${port}`, close };
}

/** Answers with the bytes, or with the range of them that is asked for. With `cut`, it sends a third and calls that. */
export function sendRange({ headers }: IncomingMessage, response: ServerResponse, bytes: Buffer, cut?: () => void) {
  const start = Number(/\d+/.exec(headers.range ?? '0')![0]);
  if (start > 0 && start >= bytes.length) return void response.writeHead(416).end();
  const rest = bytes.subarray(start);
  response.writeHead(headers.range ? 206 : 200, { 'content-length': rest.length });
  if (cut) response.write(rest.subarray(0, rest.length / 3), cut);
  else response.end(rest);
}

const CREDENTIALS = { inUrl: 'me:p%40ss', header: `Basic ${btoa('me:p@ss')}` };

/** A proxy with a password. It alone knows the names in `ports`, which stand for ports of this machine. */
export async function mockProxy(ports: Record<string, number | undefined>) {
  const asked: string[] = [];
  const portFor = ({ headers }: IncomingMessage, host: string) => {
    asked.push(host);
    return headers['proxy-authorization'] === CREDENTIALS.header ? ports[host] : undefined;
  };
  const server = createServer((incoming, response) => {
    const { hostname, pathname, search } = new URL(incoming.url!);
    const port = portFor(incoming, hostname);
    if (!port) return void response.writeHead(403).end();
    const options = {
      host: '127.0.0.1',
      port,
      path: pathname + search,
      method: incoming.method,
      headers: incoming.headers,
    };
    const onward = request(options, (answer) => {
      answer.on('error', () => response.socket?.end()).pipe(response.writeHead(answer.statusCode!, answer.headers));
    });
    incoming.pipe(onward.on('error', () => response.destroy()));
  }).on('connect', (incoming: IncomingMessage, client: Socket) => {
    const port = portFor(incoming, incoming.url!.split(':')[0]);
    client.on('error', () => client.destroy());
    if (!port) return void client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const onward = connect(port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    client.on('close', () => onward.destroy());
    client.pipe(onward.on('error', () => client.destroy())).pipe(client);
  });
  const { port, close } = await listening(server);
  const url = `http://${CREDENTIALS.inUrl}@127.0.0.1:${port}`;
  return { asked, close, env: { http_proxy: url, https_proxy: url, no_proxy: '', NO_PROXY: '' } };
}
