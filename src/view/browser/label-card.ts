// Draws a draft. The user's words only ever become text nodes.
import { overlap, type Choice, type Draft } from './label-draft.js';
import type { Annotations, Range } from './label-turn.js';

export const byId = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** A part of the text, in which each word can be selected. */
function wordsIn({ question: { text, tokens }, selected }: Draft, part: Range): (Node | string)[] {
  const nodes: (Node | string)[] = [];
  let at = part.start;
  for (const token of tokens.filter((each) => overlap(each, part))) {
    const start = Math.max(token.start, part.start);
    const end = Math.min(token.end, part.end);
    const word = element(
      'span',
      selected && overlap(selected, { start, end }) ? 'word selected' : 'word',
      text.slice(start, end),
    );
    Object.assign(word.dataset, { start, end });
    nodes.push(text.slice(at, start), word);
    at = end;
  }
  return [...nodes, text.slice(at, part.end)];
}

function markedText(draft: Draft): (Node | string)[] {
  const { spans, question, turn } = draft;
  const parts = spans.flatMap((span, i) => {
    const mark = element('mark', '', ...wordsIn(draft, span), element('small', '', span.type));
    mark.style.setProperty('--hue', String(260 + (360 * turn.types.indexOf(span.type)) / turn.types.length));
    return [...wordsIn(draft, { start: spans[i - 1]?.end ?? 0, end: span.start }), mark];
  });
  return [...parts, ...wordsIn(draft, { start: spans.at(-1)?.end ?? 0, end: question.text.length })];
}

function inWords(text: string, { label, labels = [], spans = [] }: Annotations): string {
  const mentions = spans.map(({ start, end, type }) => `${text.slice(start, end)} (${type})`);
  return [label ?? [], labels, mentions].flat().join(', ') || 'nothing';
}

function hintFor({ question: { text, inFile }, turn, selected }: Draft): string {
  return [
    inFile && `Your file says: ${inWords(text, inFile)}. Skip keeps that.`,
    turn.labelsPerRow === 'many' && 'A number turns its label on or off.',
    turn.hasSpans && !selected && 'Select words or a mention with the mouse, or with ← → and Shift.',
    selected &&
      'Choose a type for the selection. Shift with ← or → makes it longer or shorter, X removes it, and Esc lets go.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** `active` is the choice that Enter takes while a name is being typed. */
export function draw(draft: Draft, choices: readonly Choice[], active?: number): void {
  const button = (choice: Choice, i: number) => {
    const { name, isNew } = choice;
    const digit = active === undefined && draft.keyOf(choice, i);
    const key = digit ? [element('kbd', '', digit)] : [];
    const made = element(
      'button',
      i === active ? 'active' : '',
      ...key,
      isNew ? 'New: ' : '',
      element('bdi', '', name),
    );
    made.dataset.choice = String(i);
    made.setAttribute('aria-pressed', String(draft.isChosen(name)));
    made.toggleAttribute('disabled', draft.choosesType && !draft.selected);
    return made;
  };
  const remove = element('button', '', element('kbd', '', 'X'), 'Remove');
  remove.dataset.action = 'remove';
  const isOnMention = draft.spans.some((span) => draft.selected && overlap(span, draft.selected));
  byId('subject').replaceChildren(...(draft.turn.hasSpans ? markedText(draft) : [draft.question.text]));
  if (byId('subject').dataset.id !== draft.question.id) {
    byId('subject').scrollTop = 0;
    byId('subject').scrollIntoView({ block: 'nearest' });
  }
  byId('subject').dataset.id = draft.question.id;
  byId('hint').textContent = hintFor(draft);
  byId('choices').replaceChildren(...choices.map(button), ...(isOnMention ? [remove] : []));
  const search = byId<HTMLInputElement>('search');
  search.placeholder = `Press / to type another ${draft.choosesType ? 'type' : 'label'}, or a new one`;
}

const rangeOf = ({ dataset }: HTMLElement): Range => ({ start: Number(dataset.start), end: Number(dataset.end) });

/** The words that the mouse has dragged over, or else the one that it has clicked. */
export function wordsUnder(target: Element): Range[] {
  const words = [...byId('subject').querySelectorAll<HTMLElement>('.word')];
  const selection = getSelection();
  if (selection && !selection.isCollapsed) {
    const dragged = selection.getRangeAt(0);
    // A drag that ends at a word's very edge has not touched it.
    const isTouched = ({ firstChild: letters }: HTMLElement) =>
      dragged.intersectsNode(letters!) &&
      !(dragged.endContainer === letters && dragged.endOffset === 0) &&
      !(dragged.startContainer === letters && dragged.startOffset === letters.textContent!.length);
    return words.filter(isTouched).map(rangeOf);
  }
  const word = target.closest<HTMLElement>('.word') ?? target.closest('mark')?.querySelector<HTMLElement>('.word');
  return word ? [rangeOf(word)] : [];
}
