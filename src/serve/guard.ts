// Who may use a server of Tenfold's: its host names, its own origin, and its token. It knows nothing of the pages.
import { randomUUID, timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { every } from 'hono/combine';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { LRUCache } from 'lru-cache';
import { InputError } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import { isLoopback } from '../base/loopback.js';

export const SIGN_IN = '/sign-in';
export const SIGN_OUT = '/sign-out';
const LEAST_TOKEN = 16;
const MOST_SIGN_INS = 10_000;

/** `next` is the page to go to once signed in. */
export type Refusal = (c: Context, attempt: { next: string; wasWrong: boolean }) => Response | Promise<Response>;

export interface Access {
  /** Without one, everybody who can reach the port gets in. */
  token?: string;
  /** Whether only loopback names are answered, so that another site cannot point a name of its own at this port. */
  isLocal: boolean;
  /** Answers a request that lacks the token. */
  refuse: Refusal;
}

/** Throws unless the token, which the user sets in `variable`, is good enough for listening on `host`. */
export function checkToken(host: string, token: string | undefined, variable: string): void {
  if (token === undefined ? isLoopback(host) : token.length >= LEAST_TOKEN) return;
  const why = token === undefined ? `--host ${host} would let others in.` : 'The access token is too short.';
  throw new InputError(`${why} Set ${variable} to a secret of at least ${LEAST_TOKEN} characters.`);
}

const same = (a = '', b = '') => timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));
const hostOf = (c: Context) => c.req.header('host') ?? '';
const isRead = (c: Context) => c.req.method === 'GET' || c.req.method === 'HEAD';

/** A browser sends a host's cookies to all of its ports, so each server names its own. */
const cookieOf = (c: Context) => `tenfold-${/:(\d+)$/.exec(hostOf(c))?.[1] ?? 'default'}`;

/** The path and query of an address, less any token, so that no redirect leaves this site. */
function within(address: string): string {
  const url = URL.parse(address, 'http://localhost') ?? new URL('http://localhost');
  if (url.searchParams.has('token')) url.searchParams.delete('token');
  const path = url.pathname.replace(/^[/\\]*/, '/');
  return [SIGN_IN, SIGN_OUT].includes(path) ? '/' : path + url.search;
}

const loopbackNames: MiddlewareHandler = async (c, next) =>
  isLoopback(hostOf(c).replace(/:\d+$/, '')) ? next() : c.text('This host name is not served.', 403);

/** Browsers name their origin in every request that changes something. Other programs name none. */
const ownOrigin: MiddlewareHandler = async (c, next) => {
  const origin = c.req.header('origin');
  const isOwn = !origin || origin.replace(/^https?:\/\//, '') === hostOf(c);
  return isOwn ? next() : c.text('Requests from other sites are refused.', 403);
};

/** The token comes as a bearer token, or once in a form or as `?token=`, which a cookie stands for until Sign out. */
function withToken(token: string, refuse: Refusal): MiddlewareHandler {
  /** The hashes of the cookies that hold. */
  const signedIn = new LRUCache<string, true>({ max: MOST_SIGN_INS });
  const passOf = (c: Context) => sha256(getCookie(c, cookieOf(c)) ?? '');

  function signIn(c: Context, given: string, next: string) {
    if (!same(given.trim(), token)) return refuse(c, { next, wasWrong: true });
    const secure = c.req.header('origin')?.startsWith('https:') || c.req.header('x-forwarded-proto') === 'https';
    const pass = randomUUID();
    signedIn.delete(passOf(c));
    signedIn.set(sha256(pass), true);
    setCookie(c, cookieOf(c), pass, { httpOnly: true, sameSite: 'Lax', secure });
    return c.redirect(next, 303);
  }

  return async (c, next) => {
    if (same(c.req.header('authorization'), `Bearer ${token}`)) return next();
    if (c.req.method === 'POST' && c.req.path === SIGN_IN) {
      const form = new URLSearchParams(await c.req.text());
      return signIn(c, form.get('token') ?? '', within(form.get('next') ?? '/'));
    }
    if (c.req.method === 'POST' && c.req.path === SIGN_OUT) {
      signedIn.delete(passOf(c));
      deleteCookie(c, cookieOf(c));
      return c.redirect('/', 303);
    }
    // What was posted cannot be asked for again, so the reader goes back to the page that posted it.
    const page = within(isRead(c) ? c.req.url : (c.req.header('referer') ?? '/'));
    const linked = isRead(c) ? c.req.query('token') : undefined;
    if (linked !== undefined) return signIn(c, linked, page);
    const isSignedIn = signedIn.get(passOf(c)) && (isRead(c) || c.req.header('origin'));
    if (!isSignedIn) return refuse(c, { next: page, wasWrong: false });
    return c.req.path === SIGN_IN ? c.redirect('/', 303) : next();
  };
}

export function guard({ token, isLocal, refuse }: Access): MiddlewareHandler {
  return every(...(isLocal ? [loopbackNames] : []), ownOrigin, ...(token ? [withToken(token, refuse)] : []));
}
