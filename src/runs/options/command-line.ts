// The commands that Tenfold suggests, as they can be typed.
import { printable } from '../../base/messages.js';
import { flagOf } from '../../models/option.js';

function typed(word: string): string {
  if (/^[\w./:@,-]+$/.test(word)) return word;
  return process.platform === 'win32' ? `"${printable(word)}"` : `'${printable(word).replaceAll("'", "'\\''")}'`;
}

/** It has the options that have a value. */
export function commandLine(command: string, file: string | undefined, options: object): string {
  const flags = Object.entries(options).flatMap(([key, value]) =>
    value === undefined ? [] : value === true ? [flagOf(key)] : [flagOf(key), String(value)],
  );
  return ['tenfold', command, ...(file === undefined ? [] : [file]), ...flags].map(typed).join(' ');
}
