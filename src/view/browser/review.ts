// Reviewing new rows by keyboard, with each choice saved in place.
import { fetchPage, fieldsOf, notify, update } from './page.js';

/** With a choice's number, it lets the server tell which of two choices was made later. */
const PAGE = crypto.getRandomValues(new Uint32Array(2)).join('-');
let choices = 0;
/** One at a time, so that the last answer shows them all. */
let saving = Promise.resolve();
/** The choices that have no answer yet. */
const pending = new Set<{ row: HTMLElement; send: () => Promise<Document | Error> }>();
/** The last answer about each row that has more to come. */
const answers = new Map<HTMLElement, Document>();
/** Why each form's last choice was not saved. */
const unsaved = new Map<HTMLFormElement, string>();

/** The list whose label is being chosen by keyboard, and the label that it had. */
let browsing: { list: HTMLSelectElement; before: string } | undefined;

const rowsShown = () => [...document.querySelectorAll<HTMLElement>('#rows .row')];

function showUnsaved(): void {
  const forms = [...unsaved.keys()];
  for (const row of rowsShown())
    row.classList.toggle(
      'unsaved',
      forms.some((form) => row.contains(form)),
    );
  const count = unsaved.size === 1 ? '1 choice was' : `${unsaved.size} choices were`;
  notify('review', unsaved.size > 0 ? `${count} not saved. ${[...unsaved.values()].at(-1)}` : undefined);
}

/** Shows a row as it is saved. While it had choices pending, that would have taken them off its controls. */
function settle(row: HTMLElement): void {
  const answer = answers.get(row);
  answers.delete(row);
  row.ariaBusy = null;
  if (answer) {
    update(row.id, answer);
    // A list that has the focus is not updated, yet must know what to go back to.
    const saved = answer.querySelector('select')?.value;
    for (const option of row.querySelectorAll('option')) option.defaultSelected = option.value === saved;
  }
  for (const form of row.querySelectorAll('form')) if (unsaved.has(form)) form.reset();
  const rejecting = row.querySelector<HTMLInputElement>('[name=rejected]')!;
  rejecting.value = String(!row.matches('.rejected'));
}

function save(form: HTMLFormElement): void {
  const row = form.closest('li')!;
  const body = fieldsOf(form);
  body.set('inPlace', PAGE);
  body.set('number', String(++choices));
  // A quick second press undoes the first.
  const rejecting = form.querySelector<HTMLInputElement>('[name=rejected]');
  if (rejecting) rejecting.value = String(rejecting.value !== 'true');
  let sent: Promise<Document | Error> | undefined;
  const request = { method: 'POST', body, keepalive: true };
  const choice = { row, send: () => (sent ??= fetchPage(form.action, request).catch((error: Error) => error)) };
  pending.add(choice);
  row.ariaBusy = 'true';
  saving = saving.then(async () => {
    const answer = await choice.send();
    pending.delete(choice);
    if (answer instanceof Error) unsaved.set(form, answer.message);
    else {
      unsaved.delete(form);
      answers.set(row, answer);
      update('tally', answer);
    }
    if (![...pending].some((other) => other.row === row)) settle(row);
    showUnsaved();
  });
}

/** Leaves or downloads once every choice is saved, and not if one could not be. */
async function onceSaved(leave: () => void): Promise<void> {
  while (pending.size > 0) await saving;
  if (unsaved.size === 0) leave();
}

function holdBack(event: Event, again: () => void): void {
  if (pending.size === 0) return;
  event.preventDefault();
  void onceSaved(again);
}

/** Back, a reload and closing the tab cannot be held back. What is sent by then outlives the page. */
function sendPending(): void {
  for (const { send } of pending) void send();
}

/** Past the end of a page it goes to the next, unless a choice would be left unsaved. */
function move(from: HTMLElement | null, step: number): void {
  const rows = rowsShown();
  const next = rows[from ? rows.indexOf(from) + step : 0];
  if (next) return next.focus();
  const link = document.querySelector<HTMLAnchorElement>(`[rel=${step > 0 ? 'next' : 'prev'}]`);
  if (link) void onceSaved(() => location.assign(`${link.href}#${step > 0 ? 'first' : 'last'}`));
}

/** Every key changes a list, so its label is saved only on leaving it. */
function stopBrowsing(keeps: boolean): void {
  if (!browsing) return;
  const { list, before } = browsing;
  browsing = undefined;
  if (!keeps) list.value = before;
  if (list.value !== before) save(list.form!);
}

const KEYS: Record<string, ((row: HTMLElement | null) => void) | undefined> = {
  j: (row) => move(row, 1),
  k: (row) => move(row, -1),
  ArrowDown: (row) => move(row, 1),
  ArrowUp: (row) => move(row, -1),
  x: (row) => row?.querySelector<HTMLFormElement>('.reject')?.requestSubmit(),
  c: (row) => row?.querySelector<HTMLElement>('select, summary')?.focus(),
};

function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || rowsShown().length === 0) return;
  const target = event.target as HTMLElement;
  const row = target.closest<HTMLElement>('.row');
  const isLeaving = row && target.matches('select') && ['Enter', 'Escape'].includes(event.key);
  if (row && target instanceof HTMLSelectElement) browsing ??= { list: target, before: target.value };
  if (isLeaving) stopBrowsing(event.key === 'Enter');
  const act = isLeaving ? () => row.focus() : KEYS[event.key];
  if (!act || (!isLeaving && target.matches('input, select')) || (!row && event.key.startsWith('Arrow'))) return;
  event.preventDefault();
  act(row);
}

export function reviewInPlace(): void {
  document.addEventListener('keydown', onKey);
  document.addEventListener('submit', (event) => {
    const form = event.target as HTMLFormElement;
    if (!form.matches('.review')) return holdBack(event, () => form.requestSubmit());
    event.preventDefault();
    save(form);
  });
  document.addEventListener('change', ({ target }) => {
    const form = (target as Element).closest<HTMLFormElement>('.review');
    if (form && target !== browsing?.list) save(form);
  });
  for (const type of ['focusout', 'pointerdown']) document.addEventListener(type, () => stopBrowsing(true));
  document.addEventListener('click', (event) => {
    const link = (event.target as Element).closest('a');
    if (event.ctrlKey || event.metaKey || event.shiftKey) sendPending();
    else if (link) holdBack(event, () => link.click());
  });
  addEventListener('beforeunload', sendPending);
  addEventListener('pagehide', sendPending);
  // A page that the browser kept for Back lacks the choices made since.
  addEventListener('pageshow', ({ persisted }) => persisted && rowsShown().length > 0 && location.reload());
  if (location.hash === '#first') rowsShown().at(0)?.focus();
  if (location.hash === '#last') rowsShown().at(-1)?.focus();
}
