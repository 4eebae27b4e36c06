// Reviewing new rows by keyboard, with each choice saved in place.
import { fetchPage, fieldsOf, notify, update } from './page.js';

/** One at a time, so that a quick second press undoes the first. */
let saving = Promise.resolve();
/** Why each form's last choice was not saved. */
const unsaved = new Map<HTMLFormElement, string>();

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

async function save(form: HTMLFormElement, body = fieldsOf(form)): Promise<void> {
  body.set('inPlace', 'true');
  try {
    const parts = await fetchPage(form.action, { method: 'POST', body });
    unsaved.delete(form);
    update(form.closest('li')!.id, parts);
    update('tally', parts);
  } catch (error) {
    unsaved.set(form, (error as Error).message);
    if (form.matches('.correct')) form.reset();
  }
  showUnsaved();
}

/** Past the end of a page it goes to the next, unless a choice would be left unsaved. */
function move(from: HTMLElement | null, step: number): void {
  const rows = rowsShown();
  const next = rows[from ? rows.indexOf(from) + step : 0];
  if (next) return next.focus();
  const link = document.querySelector<HTMLAnchorElement>(`[rel=${step > 0 ? 'next' : 'prev'}]`);
  void saving.then(() => link && unsaved.size === 0 && location.assign(`${link.href}#${step > 0 ? 'first' : 'last'}`));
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
  const act = isLeaving ? () => row.focus() : KEYS[event.key];
  if (!act || (!isLeaving && target.matches('input, select')) || (!row && event.key.startsWith('Arrow'))) return;
  event.preventDefault();
  act(row);
}

export function reviewInPlace(): void {
  document.addEventListener('keydown', onKey);
  document.addEventListener('submit', (event) => {
    const form = event.target as HTMLFormElement;
    if (!form.matches('.review')) return;
    event.preventDefault();
    saving = saving.then(() => save(form));
  });
  document.addEventListener('change', ({ target }) => {
    const form = (target as Element).closest<HTMLFormElement>('.review');
    if (!form) return;
    // The label is read now, as the answer to an earlier choice may set it back.
    const body = fieldsOf(form);
    saving = saving.then(() => save(form, body));
  });
  if (location.hash === '#first') rowsShown().at(0)?.focus();
  if (location.hash === '#last') rowsShown().at(-1)?.focus();
}
