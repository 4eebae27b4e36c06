// What the pages gain with scripts: the theme, local times, live updates and reviewing by keyboard.
const LIVE_MS = 1_000;
const LIST_MS = 4_000;
const root = document.documentElement;
root.dataset.theme = localStorage.getItem('theme') ?? '';

function switchTheme(): void {
  const isDark = root.dataset.theme
    ? root.dataset.theme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  localStorage.setItem('theme', (root.dataset.theme = isDark ? 'light' : 'dark'));
}

function localiseTimes(): void {
  for (const time of document.querySelectorAll('time')) {
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  }
}

const CONTROLS = 'a, button, input, select, summary, [tabindex]';

/** Replaces an element by its like from `url`, and keeps the focus in its place. */
async function refresh(id: string, url = location.href): Promise<HTMLElement | undefined> {
  const response = await fetch(url);
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html').getElementById(id);
  const old = document.getElementById(id);
  if (!response.ok || !fresh || !old) return undefined;
  const focused = [...old.querySelectorAll(CONTROLS)].indexOf(document.activeElement!);
  old.replaceWith(fresh);
  fresh.querySelectorAll<HTMLElement>(CONTROLS)[focused]?.focus({ preventScroll: true });
  localiseTimes();
  return fresh;
}

async function keepFresh(): Promise<void> {
  const live = document.getElementById('live');
  try {
    if (document.hidden) return;
    if (live) {
      const fresh = await refresh('live', live.dataset.url);
      if (fresh && fresh.dataset.mark !== live.dataset.mark) await refresh('main');
    } else if (document.querySelector('#list[data-refresh]:not(:has(:checked))')) await refresh('list');
  } catch {
    // The server is away. The next turn tries again.
  } finally {
    setTimeout(() => void keepFresh(), live ? LIVE_MS : LIST_MS);
  }
}

/** One at a time, so that a quick second press undoes the first. */
let saving = Promise.resolve();

async function review(form: HTMLFormElement): Promise<void> {
  const [row, rejected] = form.querySelectorAll('input');
  const body = new URLSearchParams({ row: row.value, rejected: rejected.value });
  const response = await fetch(form.action, { method: 'POST', body, redirect: 'manual' }).catch(() => undefined);
  const saved = response?.type === 'opaqueredirect';
  document.getElementById('notice')!.textContent = saved ? '' : 'That was not saved. Is tenfold view still running?';
  if (!saved) return;
  const isRejected = form.closest('li')!.classList.toggle('rejected', rejected.value === 'true');
  rejected.value = String(!isRejected);
  form.querySelector('button')!.textContent = isRejected ? 'Restore' : 'Reject';
}

function onKey(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  const rows = [...document.querySelectorAll<HTMLElement>('#rows .row')];
  if (rows.length === 0 || event.ctrlKey || event.metaKey || event.altKey || target.matches('input, select')) return;
  const current = target.closest<HTMLElement>('.row');
  const step = ({ j: 1, k: -1, ...(current && { ArrowDown: 1, ArrowUp: -1 }) } as Record<string, number>)[event.key];
  if (event.key === 'x') current?.querySelector('form')?.requestSubmit();
  if (!step) return;
  event.preventDefault();
  const next = rows[current ? rows.indexOf(current) + step : 0];
  if (next) next.focus();
  else void saving.then(() => document.querySelector<HTMLElement>(`[rel=${step > 0 ? 'next' : 'prev'}]`)?.click());
}

document.addEventListener('keydown', onKey);
document.addEventListener('submit', (event) => {
  const form = event.target as HTMLFormElement;
  if (!form.matches('.review')) return;
  event.preventDefault();
  saving = saving.then(() => review(form));
});
document.addEventListener('DOMContentLoaded', () => {
  document.getElementById('theme')!.addEventListener('click', switchTheme);
  localiseTimes();
  setTimeout(() => void keepFresh(), LIVE_MS);
});
