// Keeps the page's `data-every` element up to date, and says so when it cannot.
import { fetchPage, notify, update } from './page.js';

const IDLE_MS = 1_000;
/** A server that takes longer is as good as away. */
const PATIENCE_MS = 60_000;

const livePart = () => document.querySelector<HTMLElement>('[data-every]');
const load = (url: string) => fetchPage(url, { signal: AbortSignal.timeout(PATIENCE_MS) });

/** A new mark means that the rest of the page has changed too. */
async function refresh({ id, dataset }: HTMLElement): Promise<void> {
  const page = await load(dataset.url ?? location.href);
  if (page.getElementById(id)?.dataset.mark === dataset.mark) update(id, page);
  else update('main', await load(location.href));
}

export function keepLive(): void {
  let known = new Date();
  const look = async () => {
    const part = livePart();
    if (part && !document.hidden) {
      const trouble = await refresh(part).catch((error: Error) => error.message);
      if (!trouble) known = new Date();
      document.body.classList.toggle('stale', Boolean(trouble));
      notify('live', trouble ? `${trouble} This page is as it was at ${known.toLocaleTimeString()}.` : undefined);
      if (trouble) for (const badge of document.querySelectorAll('[data-passing]')) badge.textContent = 'unknown';
    }
    setTimeout(() => void look(), Number(livePart()?.dataset.every) || IDLE_MS);
  };
  setTimeout(() => void look(), Number(livePart()?.dataset.every ?? IDLE_MS));
}
