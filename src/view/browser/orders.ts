// Cancel and Resume take seconds. Their button says so meanwhile, and takes no second press.
import { fetchPage, notify, update } from './page.js';

async function send(form: HTMLFormElement): Promise<void> {
  const button = form.querySelector('button')!;
  const idle = button.textContent;
  form.ariaBusy = 'true';
  button.textContent = form.dataset.busy!;
  notify('order');
  const page = await fetchPage(form.action, { method: 'POST' })
    .then(() => fetchPage(location.href))
    .catch((error: Error) => notify('order', `${idle} did not work. ${error.message}`));
  form.ariaBusy = null;
  button.textContent = idle;
  if (page) update('main', page);
}

export function sendOrdersInPlace(): void {
  // By the second half of a double click, Resume may have turned into Cancel.
  document.addEventListener('click', (event) => {
    if (event.detail > 1 && (event.target as Element).closest('[data-busy]')) event.preventDefault();
  });
  document.addEventListener('submit', (event) => {
    const form = event.target as HTMLFormElement;
    if (!form.dataset.busy) return;
    event.preventDefault();
    if (!form.ariaBusy) void send(form);
  });
}
