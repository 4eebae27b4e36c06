import { execFileSync } from 'node:child_process';
import { get, request } from 'node:http';
import { createServer } from 'node:https';
import { expect, test } from '@jest/globals';
import { startView } from '../../src/view/server.js';
import { listening } from '../support/network.js';
import { TOKEN, type Site } from './site.js';

/** It passes the Host header on, as the docs ask. */
function tlsProxy(target: string) {
  const flags = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout -';
  const pem = execFileSync('openssl', ['req', ...flags.split(' ')], { stdio: 'pipe' });
  const server = createServer({ key: pem, cert: pem }, (incoming, response) => {
    const { method, headers, url } = incoming;
    const onward = request(target + url!, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(onward.on('error', () => response.destroy()));
  });
  return listening(server);
}

export function accessTests(site: Site): void {
  test('on loopback only the printed address lets a reader in, and its token leaves the address bar', async () => {
    const { origin, url } = site.view;
    const { run } = await site.run('five');
    for (const path of ['/', '/?token=guess', `/runs/${run}/rows/download`, `/runs/${run}/live`, '/models'])
      expect([path, (await fetch(origin + path)).status]).toEqual([path, 401]);
    expect((await fetch(`${origin}/runs/${run}/cancel`, { method: 'POST', headers: { origin } })).status).toBe(401);
    await site.page.goto(url);
    expect(site.page.url()).toBe(`${origin}/`);
  });

  test('other host names, other sites and other addresses are refused', async () => {
    const { origin, url } = site.view;
    const statusAs = (host: string) =>
      new Promise((resolve) => get(url, { headers: { host } }, (reply) => resolve(reply.resume().statusCode)));
    const hosts = ['localhost:1', 'tenfold.example', '127.0.0.1.example'];
    expect(await Promise.all(hosts.map(statusAs))).toEqual([303, 403, 403]);
    const cancel = `${origin}/runs/${(await site.run('five')).run}/cancel`;
    const post = async (headers: Record<string, string>) =>
      (await site.page.request.post(cancel, { headers, maxRedirects: 0 })).status();
    expect([await post({ origin: 'http://tenfold.example' }), await post({}), await post({ origin })]).toEqual([
      403, 401, 303,
    ]);
    await expect(startView(site.team.settings(), { host: '0.0.0.0', port: 0 })).rejects.toThrow('TENFOLD_VIEW_TOKEN');
  });

  test('a body that comes in chunks is read, up to its limit', async () => {
    const { origin } = await site.aloneView();
    const statusOf = async (padding: number) => {
      const body = new Blob([`token=${TOKEN}&next=/`, '&'.repeat(padding)]).stream();
      const headers = { origin, 'content-type': 'application/x-www-form-urlencoded' };
      const sent = { method: 'POST', headers, body, duplex: 'half', redirect: 'manual' } as const;
      return (await fetch(`${origin}/sign-in`, sent)).status;
    };
    expect([await statusOf(0), await statusOf(2 ** 20)]).toEqual([303, 413]);
    const large = { method: 'POST', body: '&'.repeat(2 ** 20 + 1) };
    expect((await fetch(`${origin}/models/desk`, large)).status).toBe(401);
    expect((await (await site.aloneView()).fetch('/models/desk', large)).status).toBe(413);
  });

  test('behind a TLS proxy a reader signs in, lapses, comes back to the same page, and signs out', async () => {
    const locked = await site.aloneView();
    const proxy = await tlsProxy(locked.origin);
    const { id } = await site.copy((await site.run('five')).run, 'guarded');
    const address = `https://127.0.0.1:${proxy.port}/runs/${id}`;
    const page = await site.openPage(address);
    const signIn = async (given: string) => {
      await page.getByLabel('Access token').fill(given);
      await site.leave(() => page.keyboard.press('Enter'), page);
    };
    try {
      await signIn('a guess');
      expect(await site.text('.error', page)).toBe('That is not the token.');
      await signIn(`${TOKEN} `);
      expect(page.url()).toBe(address);
      expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);

      await page.context().clearCookies();
      await site.sees('no longer signed in', page);
      expect(await site.text('[data-passing]', page)).toBe('unknown');
      // As a browser without scripts would.
      await site.leave(() => page.evaluate("document.getElementById('order').submit()"), page);
      await signIn(TOKEN);
      expect(page.url()).toBe(address);

      const cookies = await page.context().cookies();
      await site.leave(() => page.getByRole('button', { name: 'Sign out' }).press('Enter'), page);
      expect(await page.context().cookies()).toEqual([]);
      await page.context().addCookies(cookies);
      expect((await page.goto(address))!.status()).toBe(401);
      const body = new URLSearchParams({ token: TOKEN, next: 'https://tenfold.example//elsewhere.example' });
      const { headers } = await fetch(`${locked.origin}/sign-in`, { method: 'POST', body, redirect: 'manual' });
      expect(headers.get('location')).toBe('/elsewhere.example');
    } finally {
      await page.close();
      proxy.close();
    }
  });
}
