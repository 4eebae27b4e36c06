/**
 * A spreadsheet runs a CSV cell that starts with = + - or @. Such a text is written after an apostrophe (OWASP, "CSV
 * Injection") and read without it. One that has apostrophes there already gets one more, so the two are exact inverses.
 */
const FORMULA_START = /^'*\s*[=+\-@＝＋－＠]/;

/** A spreadsheet may split at another separator than the file's, and run what follows it. */
export const NEEDS_QUOTES = /[\r\n]|[,;\t|]\s*[=+\-@]/;

export function escapeFormula(text: string): string {
  return FORMULA_START.test(text) ? `'${text}` : text;
}

export function unescapeFormula(text: string): string {
  return text.startsWith("'") && FORMULA_START.test(text) ? text.slice(1) : text;
}

/** Labels are never altered, so `-1`, `+` and `@home` must pass. This finds one that computes or calls something. */
export function isFormula(label: string): boolean {
  return /^\s*(=\s*[\w"'(+@$-]|[+\-@].*[(|!])/s.test(label);
}
