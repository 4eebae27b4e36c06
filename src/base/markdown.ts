/** Text that Markdown shows as it is, also in a table cell. */
export function markdownText(text: string): string {
  return text.replace(/[\\`*_[\]<>|&~$#!]|:(?=\/\/)/g, '\\$&').replace(/[\r\n]+/g, ' ');
}
