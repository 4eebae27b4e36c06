/** Control characters, line separators, and the marks that reverse the direction of what follows. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const NAMED: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** A user's text on one line, with nothing in it that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (mark) => NAMED[mark] ?? `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The start of a user's text in quotes, for a message. */
export function quoted(text: string): string {
  return `"${printable(text.length > 60 ? `${text.slice(0, 59).replace(/\p{Cs}$/u, '')}…` : text)}"`;
}

/** The first few of a user's names, for a message. */
export function listed(names: readonly string[], most = 8): string {
  const rest = names.length > most ? ` and ${names.length - most} more` : '';
  return names.slice(0, most).map(quoted).join(', ') + rest;
}
