import { InputError } from '../../base/errors.js';
import { errorAt, listed, place } from '../../base/messages.js';

export type Role = 'text' | 'label';

/** A name in an earlier group outranks one in a later group. Two of one group are ambiguous. */
const USUAL_NAMES: Record<Role, string[][]> = {
  text: [
    'text texts texte texto testo tekst 文本 текст テキスト',
    'sentence sentences utterance utterances query question message review tweet comment phrase example examples ' +
      'document input request reviewtext commenttext tweettext messagetext questiontext satz frase',
    'content body description headline title sms prompt instruction feedback data',
  ].map((names) => names.split(' ')),
  label: [
    'label labels étiquette etiqueta 标签 ラベル',
    'class classes category categories intent intents target classification kategorie klasse catégorie categoria categoría cats ' +
      'annotation annotations',
    'sentiment topic tag tags emotion polarity labeltext labelname classname categoryname intentname y',
    'type rating output',
  ].map((names) => names.split(' ')),
};

export const SPLIT_NAME = /^(train(ing)?|dev|val(id(ation)?)?|test(ing)?|eval)([ _-]?(set|data))?$/i;

const BY_MODEL = /(^| )(preds?|predict(ed|ions?)|suggest(ed|ions?)|guess(ed)?|model|auto)( |$)/;
const ON_THE_WORK =
  /(^| )(approver|annotator|labell?er|reviewer|rater|worker|agent|user|author|by|status|split|at|date)s?( (id|name|email))?$/;

/** Whether a column holds a model's output, or says who annotated a row and when. It is never guessed for the label. */
export function isRemark(name: string): boolean {
  const words = name
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(/[\s_.-]+/g, ' ')
    .toLowerCase();
  return BY_MODEL.test(words) || ON_THE_WORK.test(words);
}

/** Case, padding and the marks between words do not matter in a column's name. */
export function nameKey(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_*:#\ufeff\u200b-]+/g, '');
}

/** The positions of the names that best fit the role, from its first `groupCount` groups of usual names. */
export function usualColumns(role: Role, names: readonly string[], groupCount = Infinity): number[] {
  const keys = names.map(nameKey);
  const groups = USUAL_NAMES[role]
    .slice(0, groupCount)
    .map((group) => keys.flatMap((key, i) => (group.includes(key) ? i : [])));
  return groups.find((found) => found.length > 0) ?? [];
}

export function namedColumn(name: string, names: readonly string[]): number | undefined {
  const exact = names.indexOf(name);
  const position = exact >= 0 ? exact : names.map(nameKey).indexOf(nameKey(name) || name);
  return position >= 0 ? position : undefined;
}

export class AbsentColumnError extends InputError {
  constructor(
    readonly role: Role,
    message: string,
  ) {
    super(message);
  }
}

/** The column that `--text-column` or `--label-column` gives, by name or by position. */
export function chosenColumn(path: string, role: Role, choice: string, names: readonly string[]): number {
  const column = namedColumn(choice, names) ?? (/^\d+$/.test(choice) ? Number(choice) - 1 : -1);
  if (column >= 0 && column < names.length) return column;
  const fault = `--${role}-column ${listed([choice])} is not among the columns ${listed(names, 20)}`;
  throw new AbsentColumnError(role, `${place(path)}: ${fault}`);
}

/** The same for `a,b`, unless one column has that name. */
export function chosenColumns(path: string, role: Role, choice: string, names: readonly string[]): number[] {
  return [...new Set(partsOf(choice, names).map((part) => chosenColumn(path, role, part, names)))];
}

export function partsOf(choice: string, names: readonly string[]): string[] {
  return namedColumn(choice, names) === undefined ? choice.split(',').map((part) => part.trim()) : [choice];
}

export const isByNumber = (choice = ''): boolean => /^\d+(, ?\d+)*$/.test(choice);

const holdsUsualText = (columns: number[], names: readonly string[]) =>
  usualColumns('text', names).every((column) => columns.includes(column));

/** The known columns. Some of them will do if no other is named as a text is. */
export function knownColumnsIn(names: readonly string[], known: readonly string[] = []): number[] | undefined {
  const found = known.flatMap((name) => namedColumn(name, names) ?? []);
  return found.length > 0 && (found.length === known.length || holdsUsualText(found, names)) ? found : undefined;
}

const TITLE_AND_BODY = [
  ['title', 'subject'],
  ['body', 'description', 'message'],
];

/** A title and its body, unless another column is as likely to hold the text. */
export function titleAndBody(names: readonly string[]): number[] | undefined {
  const found = TITLE_AND_BODY.map((group) => names.flatMap((name, i) => (group.includes(nameKey(name)) ? i : [])));
  return found.every(({ length }) => length === 1) && holdsUsualText(found.flat(), names) ? found.flat() : undefined;
}

export function unclearColumn(path: string, line: number, role: Role, names: readonly string[]): Error {
  const advice = `name it with --${role}-column${role === 'label' ? ', or several columns of 0 and 1 as a,b,c' : ''}`;
  return errorAt(path, line, `cannot tell which column holds the ${role} among ${listed(names, 20)}; ${advice}`);
}
