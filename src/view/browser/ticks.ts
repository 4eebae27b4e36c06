// The two runs to compare. They stay ticked through searches, pages and updates, and a third takes the first's place.
import { UPDATED } from './page.js';

type Tick = { run: string; title: string };

const read = () => JSON.parse(sessionStorage.getItem('ticks') ?? '[]') as Tick[];

function show(): void {
  const list = document.getElementById('list');
  if (!list) return;
  const ticks = read();
  for (const box of list.querySelectorAll('input')) box.checked = ticks.some(({ run }) => run === box.value);
  const text = ticks.map(({ title }, i) => `${'AB'[i]}: ${title}`).join(', ');
  const ticked = document.getElementById('ticked')!;
  if (ticked.textContent !== text) ticked.textContent = text;
  const [clear, compare] = list.querySelectorAll('button');
  clear.hidden = ticks.length === 0;
  compare.disabled = ticks.length !== 2;
}

function save(ticks: Tick[]): void {
  sessionStorage.setItem('ticks', JSON.stringify(ticks.slice(-2)));
  show();
}

export function keepTicks(): void {
  const onList = (type: string, handle: (event: Event) => void) =>
    document.addEventListener(type, (event) => (event.target as Element).closest('#list') && handle(event));
  onList('change', ({ target }) => {
    const { value, checked, dataset } = target as HTMLInputElement;
    const others = read().filter(({ run }) => run !== value);
    save(checked ? [...others, { run: value, title: dataset.title! }] : others);
  });
  onList('reset', (event) => {
    event.preventDefault();
    save([]);
  });
  onList('submit', (event) => {
    event.preventDefault();
    location.assign(`/compare?${new URLSearchParams(read().map(({ run }) => ['run', run]))}`);
  });
  document.addEventListener(UPDATED, show);
  show();
}
