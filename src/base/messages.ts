import { InputError } from './errors.js';

/** Control characters, line separators, and the marks that reverse the direction of what follows. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const NAMED: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Characters that take no room, or show as nothing. */
const INVISIBLE = /(?!\s)\p{Cc}|[\p{DI}\u2800]/gu;
/** Those among them that give an emoji or a letter its shape, with the character that they follow. */
const SHAPED = /(?:[^\p{ASCII}\p{sc=Latin}\p{DI}](?:\p{VS}|\u200c|\u200d|[\u{e0020}-\u{e007f}])+|\ufe0f\u20e3)/u;
const STRAY = new RegExp(`(${SHAPED.source})|${INVISIBLE.source}`, 'gu');

/** Without the invisible characters that shape nothing. */
export const visible = (text: string) => text.replace(STRAY, '$1');

const escaped = (mark: string) => NAMED[mark] ?? `\\u${mark.codePointAt(0)!.toString(16).padStart(4, '0')}`;

/** A user's text on one line, with nothing in it that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, escaped);
}

/** The start of a user's text in quotes, for a message. Invisible characters are spelt out. */
export function quoted(text: string): string {
  const start = printable(text.length > 60 ? `${text.slice(0, 59).replace(/\p{Cs}$/u, '')}…` : text);
  return `"${start.replace(STRAY, (mark, shaped?: string) => shaped ?? escaped(mark))}"`;
}

/** The first few of a user's names, for a message. */
export function listed(names: readonly string[], most = 8): string {
  const rest = names.length > most ? ` and ${names.length - most} more` : '';
  return names.slice(0, most).map(quoted).join(', ') + rest;
}

/** A length of time, no more exactly than a forecast deserves. */
export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.max(1, Math.round(seconds))} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Text that Markdown shows as it is, also in a table cell. */
export function markdownText(text: string): string {
  return text.replace(/[\\`*_[\]<>|&~$#!]|:(?=\/\/)/g, '\\$&').replace(/[\r\n]+/g, ' ');
}

export function place(path: string, line?: number): string {
  return printable(line === undefined ? path : `${path}:${line}`);
}

export function errorAt(path: string, line: number | undefined, message: string): InputError {
  return new InputError(`${place(path, line)}: ${message}`);
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}
