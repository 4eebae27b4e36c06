import { timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { sha256 } from '../base/hash.js';
import { isLoopback } from '../base/loopback.js';
import { html } from './html.js';
import { standalonePage } from './layout.js';

const COOKIE = 'tenfold';

const same = (a = '', b = '') => timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));

const signIn = (wrong: boolean) =>
  standalonePage({
    title: 'Sign in',
    body: html`<form class="card empty" method="post">
      <h1>Tenfold</h1>
      <label
        ><span>Access token</span
        ><input type="password" name="token" autocomplete="current-password" required autofocus
      /></label>
      ${wrong && html`<p class="error" role="alert">That is not the token.</p>`}
      <button class="primary">Sign in</button>
    </form>`,
  });

/**
 * Only this site's own pages may change anything. Without a token only a loopback name is answered, so that another
 * site cannot point a name of its own at this port. With one, any name is, since a browser keeps the cookie to its name.
 */
export function guard(token?: string): MiddlewareHandler {
  const pass = token && sha256(`session ${token}`);
  return async (c, next) => {
    const [host = '', origin] = [c.req.header('host'), c.req.header('origin')];
    if (!token && !isLoopback(host.replace(/:\d+$/, ''))) return c.text('This host name is not served.', 403);
    const reads = c.req.method === 'GET' || c.req.method === 'HEAD';
    const isOwn = origin ? origin.replace(/^https?:\/\//, '') === host : reads;
    if (!isOwn) return c.text('Requests from other sites are refused.', 403);
    if (!token || same(getCookie(c, COOKIE), pass) || same(c.req.header('authorization'), `Bearer ${token}`))
      return next();

    const given = reads ? undefined : (await c.req.parseBody()).token;
    if (typeof given !== 'string' || !same(given, token)) return c.html(signIn(given !== undefined), 401);
    setCookie(c, COOKIE, pass!, { httpOnly: true, sameSite: 'Lax', secure: origin!.startsWith('https:') });
    const { pathname, search } = new URL(c.req.url);
    return c.redirect(pathname.replace(/^\/+/, '/') + search, 303);
  };
}
