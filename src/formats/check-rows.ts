import { groupBy } from '../base/collections.js';
import { formatCount, listed, place, quoted } from '../base/messages.js';
import { foldedText, textKey } from '../data/example.js';
import { LIMITS } from '../data/limits.js';
import type { ProblemList } from '../data/problems.js';
import { TASKS } from '../data/tasks/index.js';
import { findPersonalData } from '../privacy/personal-patterns.js';
import type { Dataset } from './dataset.js';

const PERSONAL = {
  email: 'an e-mail address',
  phone: 'a phone number',
  card: 'a card number',
  account: 'an account number',
  password: 'a password',
  pin: 'a PIN',
  cvv: "a card's security code",
  passport: 'a passport number',
  'birth-date': 'a date of birth',
};

/** The position of the first example with each text. */
export type TextIndex = Map<string, number>;

export function checkDuplicates({ examples, file }: Dataset, problems: ProblemList): TextIndex {
  const index: TextIndex = new Map();
  const annotation = (i: number): string =>
    examples[i].labels?.toSorted().join(', ') ??
    examples[i].label ??
    JSON.stringify(
      examples[i].spans?.map(({ start, end, type }) => [textKey(examples[i].text.slice(start, end)), type]),
    );
  examples.forEach(({ text, label, labels }, i) => {
    const key = textKey(text);
    const first = index.get(key);
    if (first === undefined) return void index.set(key, i);
    const same = (): string => `${quoted(text)} is also at line ${file.rowOf[first].line}`;
    if (annotation(i) === annotation(first)) return problems.add('warning', 'duplicate', file.rowOf[i], same);
    problems.add('warning', 'conflicting-labels', file.rowOf[i], () =>
      (labels ?? label) === undefined
        ? `${same()}, with other mentions`
        : `${same()}, labelled ${quoted(annotation(first))} there and ${quoted(annotation(i))} here`,
    );
  });
  return index;
}

export function checkOverlap(
  dataset: Dataset,
  other: Dataset,
  index: TextIndex,
  kind: string,
  problems: ProblemList,
): void {
  dataset.examples.forEach(({ text }, i) => {
    const first = index.get(textKey(text));
    if (first === undefined) return;
    const { file = other.path, line } = other.file.rowOf[first];
    problems.add('warning', kind, dataset.file.rowOf[i], () => `${quoted(text)} also occurs at ${place(file, line)}`);
  });
}

const lengthOf = (text: string) => `a text has ${formatCount(text.length)} characters`;

export function checkLengths({ examples, file }: Dataset, problems: ProblemList): void {
  const advice = `over the limit of ${formatCount(LIMITS.textCharacters)}; shorten or split it`;
  examples.forEach(({ text }, i) => {
    if (text.length > LIMITS.textCharacters)
      problems.add('error', 'text-too-long', file.rowOf[i], () => `${lengthOf(text)}, ${advice}`);
  });
}

/** What only matters in the rows that a model learns from and a large model is shown. */
export function checkTrainingTexts({ examples, file }: Dataset, problems: ProblemList): void {
  examples.forEach(({ text }, i) => {
    if (text.length > LIMITS.textCharacters) return;
    const row = file.rowOf[i];
    if (text.length > LIMITS.longTextCharacters)
      problems.add('warning', 'long-text', row, () => `${lengthOf(text)}; a classifier goes by the start of it`);
    for (const { kind } of findPersonalData(text)) {
      problems.add(
        'note',
        `personal-${kind}`,
        row,
        () => `a text holds ${PERSONAL[kind]}; a large model would see a made-up one`,
      );
    }
  });
}

export function checkSpelling({ task, file }: Dataset, problems: ProblemList): void {
  const areClasses = TASKS[task].annotations[0] === 'labels';
  const firstRows = new Map<string, (typeof file.rows)[number]>();
  for (const row of file.rows) {
    const names = areClasses ? row.labels : row.spans?.map(({ type }) => type);
    for (const name of names ?? []) if (!firstRows.has(name)) firstRows.set(name, row);
  }
  const looseKey = (name: string) => foldedText(name).replace(/[ _-](?=\p{L})|\.0?$|^0+(?=\d)/gu, '');
  for (const names of groupBy(firstRows.keys(), looseKey).values()) {
    if (names.length === 1) continue;
    const question = `are the labels ${listed(names)} one? They stay distinct, so spell them alike if they are`;
    problems.add('warning', 'similar-labels', firstRows.get(names[1])!, () => question);
  }
  for (const [name, row] of areClasses ? firstRows : []) {
    const parts = name.split(/[,;|#+]/).map((part) => part.trim());
    if (parts.length === 1 || !parts.every((part) => firstRows.has(part))) continue;
    problems.add(
      'warning',
      'joined-labels',
      row,
      () => `${quoted(name)} looks like several labels; it counts as one class`,
    );
  }
}
