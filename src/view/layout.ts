import { readFileSync } from 'node:fs';
import { raw } from 'hono/html';
import { SIGN_OUT } from '../serve/guard.js';
import { html, type Markup, type Html } from './html.js';

export const STYLE = readFileSync(new URL('../../templates/view.css', import.meta.url), 'utf8');

export interface Page {
  title: string;
  section?: 'Label' | 'Runs' | 'Models' | 'Schedules';
  body: Markup;
}

const SECTIONS = { Runs: '/', Models: '/models', Schedules: '/schedules' };

function document(title: string, head: Html, body: Html): Html {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · Tenfold</title>
        <link rel="icon" href="data:," />
        ${head}
      </head>
      <body>
        ${body}
      </body>
    </html>`;
}

export function servedPage({ title, section, body }: Page, project?: string, isLabelling = false): Html {
  const sections = { ...(isLabelling && { Label: '/label' }), ...SECTIONS };
  const link = ([name, path]: [string, string]) =>
    html`<a href="${path}" aria-current="${name === section ? 'page' : 'false'}">${name}</a>`;
  return document(
    title,
    html`<link rel="stylesheet" href="/view.css" />
      <script src="/scripts/theme.js"></script>
      <script src="/scripts/morphdom.js" defer></script>
      <script src="/scripts/view.js" type="module"></script>`,
    html`<a class="skip" href="#main">Skip to the content</a>
      <header class="top">
        <a class="brand" href="/">Tenfold</a>${project && html`<span class="badge">${project}</span>`}
        <nav aria-label="Sections">${Object.entries(sections).map(link)}</nav>
        <button id="theme" type="button" aria-label="Switch between light and dark">◐</button>
        <form method="post" action="${SIGN_OUT}"><button>Sign out</button></form>
      </header>
      <main id="main">${body}</main>
      <div id="notices" role="alert"></div>`,
  );
}

/** One file that loads nothing and runs nothing. */
export function standalonePage({ title, body }: Page): Html {
  return document(
    title,
    html`<meta
        http-equiv="Content-Security-Policy"
        content="default-src 'none'; style-src 'unsafe-inline'; img-src data:"
      />${raw(`<style>${STYLE}</style>`)}`,
    html`<main>${body}</main>`,
  );
}
