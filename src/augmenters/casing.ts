/** The replacement of a word, with its leading capital if it had one. */
export function casedLike(original: string, replacement: string): string {
  return /^\p{Lu}/u.test(original) ? replacement[0].toUpperCase() + replacement.slice(1) : replacement;
}
