import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Hono } from 'hono';
import { STYLE } from './layout.js';

const SCRIPTS = new URL('./browser/', import.meta.url);

/** The style sheets, and every script of browser/ under /scripts. */
export function assetRoutes(): Hono {
  const app = new Hono();
  const script = (name: string, path: string | URL) => {
    const code = readFileSync(path, 'utf8');
    app.get(`/scripts/${name}`, (c) => c.body(code, 200, { 'content-type': 'text/javascript; charset=utf-8' }));
  };
  for (const name of readdirSync(SCRIPTS)) script(name, new URL(name, SCRIPTS));
  script('morphdom.js', createRequire(import.meta.url).resolve('morphdom/dist/morphdom-umd.min.js'));
  const style = (name: string, code: string) =>
    app.get(`/${name}`, (c) => c.body(code, 200, { 'content-type': 'text/css; charset=utf-8' }));
  style('label.css', readFileSync(new URL('../../templates/label.css', import.meta.url), 'utf8'));
  return style('view.css', STYLE);
}
