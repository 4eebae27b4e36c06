// Asking the server for a part of a page, putting it in place, and telling the reader when that fails.
declare const morphdom: typeof import('morphdom').default;

export const UPDATED = 'tenfold:updated';

export function localiseTimes(within: ParentNode): void {
  for (const time of within.querySelectorAll('time')) {
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  }
}

const parsed = (text: string) => new DOMParser().parseFromString(text, 'text/html');

/** It throws an error that can be shown to the reader. */
export async function fetchText(url: string, request?: RequestInit): Promise<string> {
  let response: Response;
  let text: string;
  try {
    response = await fetch(url, request);
    text = await response.text();
  } catch {
    throw new Error('tenfold view does not answer. Is it still running?');
  }
  if (response.status === 401) throw new Error('You are no longer signed in. Reload the page to sign in.');
  if (response.ok) return text;
  throw new Error(parsed(text).getElementById('cause')?.textContent ?? `The server answered ${response.status}.`);
}

export async function fetchPage(url: string, request?: RequestInit): Promise<Document> {
  const page = parsed(await fetchText(url, request));
  localiseTimes(page);
  return page;
}

export const fieldsOf = (form: HTMLFormElement) =>
  new URLSearchParams(Array.from(new FormData(form), ([name, value]) => [name, value as string]));

const isEdited = (control: Element) => control.matches('.filters :is(input, select)[data-edited], select:focus');

document.addEventListener('input', ({ target }) => (target as Element).setAttribute('data-edited', ''));

/**
 * Makes the element of this id like the one in `page`. What the reader has opened, typed, scrolled or focused stays, and
 * so does a part that is `data-settled`, which a script of its own keeps.
 */
export function update(id: string, page: Document): void {
  const shown = document.getElementById(id);
  const fresh = page.getElementById(id);
  if (!shown || !fresh) return;
  const focused = document.activeElement as HTMLElement;
  morphdom(shown, fresh, {
    onBeforeElUpdated(from, to) {
      if (from instanceof HTMLDetailsElement) to.toggleAttribute('open', from.open);
      return !from.matches('[data-settled], [aria-busy]') && !isEdited(from) && !from.isEqualNode(to);
    },
  });
  // An element that is moved loses the focus.
  if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
  document.dispatchEvent(new Event(UPDATED));
}

/** Each topic has one notice, which stays in sight until it is called without a text. */
export function notify(topic: string, text?: string): void {
  const id = `notice-${topic}`;
  const shown = document.getElementById(id);
  if (!text) return shown?.remove();
  const notice = shown ?? document.getElementById('notices')!.appendChild(document.createElement('p'));
  notice.id = id;
  if (notice.textContent !== text) notice.textContent = text;
}
