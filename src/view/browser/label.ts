// Labelling one text at a time. A text leaves the page only once its answer is stored.
import { byId, draw, wordsUnder } from './label-card.js';
import { Draft } from './label-draft.js';
import type { Turn } from './label-turn.js';
import { fetchText, notify } from './page.js';

const RETRY_MS = 400;
const RECENT_LABELS = 2;

let draft: Draft | undefined;
let isBusy = false;
let retry: ReturnType<typeof setTimeout> | undefined;
/** Texts that the reader has asked for, from the suspects or a group. */
let wanted: string[] = [];
let recent: string[] = [];
const typing = { active: 0, wantsNew: false };

const search = () => byId<HTMLInputElement>('search');
const choices = () => draft?.choices(search().value, typing.wantsNew) ?? [];

function redraw(): void {
  if (draft) draw(draft, choices(), search().value.trim() ? typing.active : undefined);
}

function stopTyping(): void {
  search().value = '';
  Object.assign(typing, { active: 0, wantsNew: false });
  byId('labeller').focus({ preventScroll: true });
}

function show(turn: Turn): void {
  draft = turn.question && new Draft(turn, turn.question, recent);
  byId('message').textContent = turn.message ?? '';
  byId('question').hidden = !draft;
  if (draft && document.activeElement !== search()) stopTyping();
  redraw();
}

/** A key that is pressed meanwhile does nothing, as it was meant for a text that the reader has not seen. */
async function send(path: string, fields: object = {}): Promise<void> {
  if (isBusy) return;
  isBusy = true;
  clearTimeout(retry);
  byId('labeller').setAttribute('aria-busy', 'true');
  let isOver;
  try {
    const body = JSON.stringify({ wanted, ...fields });
    const turn = JSON.parse(await fetchText(`/label/${path}`, { method: 'POST', body })) as Turn;
    isOver = turn.isOver;
    notify('label');
    show(turn);
  } catch (error) {
    notify(
      'label',
      `${path === 'answer' ? 'Your answer may not be stored; give it again. ' : ''}${(error as Error).message}`,
    );
  }
  isBusy = false;
  byId('labeller').removeAttribute('aria-busy');
  if (!draft && !isOver) retry = setTimeout(() => void send('next'), RETRY_MS);
}

function answer(kind: string): void {
  if (draft) void send('answer', { id: draft.question.id, kind, annotations: draft.annotations });
}

function choose(position: number): void {
  const choice = choices()[position];
  if (!draft || !choice || (draft.choosesType && !draft.selected)) return;
  if (search().value && !draft.choosesType) recent = [...new Set([choice.name, ...recent])].slice(0, RECENT_LABELS);
  const isComplete = draft.choose(choice.name);
  stopTyping();
  if (isComplete) answer('labelled');
}

function startTyping(wantsNew: boolean): void {
  typing.wantsNew = wantsNew;
  search().focus();
}

/** A digit that no choice has may start a name, as 1 does 12. */
function pressDigit(digit: string): void {
  const position = choices().findIndex((choice, i) => draft!.keyOf(choice, i) === digit);
  if (position >= 0) return choose(position);
  if (!draft?.choices(digit, false).some(({ name, isNew }) => !isNew && name.startsWith(digit))) return;
  search().value = digit;
  startTyping(false);
}

const ACTIONS: Record<string, (event: KeyboardEvent | MouseEvent) => void> = {
  accept: () => answer('labelled'),
  skip: () => answer('skipped'),
  offTopic: () => answer('off-topic'),
  undo: () => void send('undo'),
  type: () => startTyping(false),
  create: () => startTyping(true),
  remove: () => draft?.remove(),
  left: ({ shiftKey }) => draft?.turn.hasSpans && draft.move(-1, shiftKey),
  right: ({ shiftKey }) => draft?.turn.hasSpans && draft.move(1, shiftKey),
  letGo: () => draft && (draft.selected = undefined),
};

const KEYS: Record<string, string | undefined> = {
  ...{ enter: 'accept', s: 'skip', o: 'offTopic', u: 'undo', '/': 'type', n: 'create' },
  ...{ x: 'remove', delete: 'remove', backspace: 'remove', arrowleft: 'left', arrowright: 'right', escape: 'letGo' },
};

const TYPING_KEYS = ['/', 'n'];

function whileTyping({ key }: KeyboardEvent): (() => void) | undefined {
  const step = (by: number) => () => (typing.active = (typing.active + by + choices().length) % choices().length);
  const take = () => (search().value.trim() ? choose(typing.active) : stopTyping());
  return { Enter: take, Escape: stopTyping, ArrowDown: step(1), ArrowUp: step(-1) }[key];
}

function actionFor(event: KeyboardEvent): (() => void) | undefined {
  const target = event.target as HTMLElement;
  if (target === search()) return whileTyping(event);
  if (target.matches('input') || (event.key === 'Enter' && target.matches('a, button'))) return undefined;
  if (/^\d$/.test(event.key)) return () => pressDigit(event.key);
  const action = KEYS[event.key.toLowerCase()];
  return action ? () => ACTIONS[action](event) : undefined;
}

function onKey(event: KeyboardEvent): void {
  const act = event.ctrlKey || event.metaKey || event.altKey || event.isComposing ? undefined : actionFor(event);
  if (!act) return;
  event.preventDefault();
  // A key that is held down must not confirm text after text.
  if (event.repeat && !event.key.startsWith('Arrow')) return;
  // Were the start of a name dropped, its letters would act as keys.
  if (isBusy && !(event.target !== search() && TYPING_KEYS.includes(event.key.toLowerCase()))) return;
  act();
  redraw();
}

function onClick(event: MouseEvent): void {
  const button = (event.target as Element).closest<HTMLElement>('[data-action], [data-choice], [data-wanted]');
  if (!button) return;
  const { action, choice, wanted: ids } = button.dataset;
  // The second click of a double click would act on a text that the reader has not seen.
  const isIgnored = isBusy || event.detail > 1;
  if (action === 'create') return startTyping(true);
  byId('labeller').focus({ preventScroll: !ids });
  if (isIgnored) return;
  if (action) ACTIONS[action](event);
  if (choice) choose(Number(choice));
  if (ids) {
    wanted = ids.split(' ');
    void send('next');
  }
  redraw();
}

function onSelect(event: MouseEvent): void {
  const words = draft?.turn.hasSpans ? wordsUnder(event.target as Element) : [];
  if (!draft || words.length === 0) return;
  if (words.length > 1) draft.selected = { start: words[0].start, end: words[words.length - 1].end };
  else if (event.shiftKey) draft.extendTo(words[0]);
  else draft.select(words[0]);
  getSelection()?.removeAllRanges();
  if (search().value) search().focus();
  redraw();
}

export function labelInPlace(): void {
  if (!document.getElementById('labeller')) return;
  document.addEventListener('keydown', onKey);
  document.addEventListener('click', onClick);
  byId('labeller').addEventListener('mouseup', onSelect);
  search().addEventListener('input', () => {
    typing.active = 0;
    redraw();
  });
  void send('next');
}
