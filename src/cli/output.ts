import { printable } from '../base/messages.js';

import stringWidth from 'string-width';

const safe = (text: string) => text.split('\n').map(printable).join('\n');

/** JSON leaves some characters raw that a terminal obeys. */
export function printJson(value: unknown): void {
  console.log(safe(JSON.stringify(value, null, 2)));
}

/** The same on one line. */
export const jsonLine = (value: unknown) => printable(JSON.stringify(value));

export function printNote(message: string): void {
  console.error(safe(message));
}

export function printError({ message }: Error): void {
  printNote(message.replace(/^/gm, 'error: '));
}

/** Columns of text. Those whose `align` letter is `r` are set to the right. */
export function table(rows: string[][], align: string): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = cells[0].map((_, column) => cells.reduce((most, row) => Math.max(most, stringWidth(row[column])), 0));
  const pad = (cell: string, i: number) => {
    const gap = ' '.repeat(widths[i] - stringWidth(cell));
    return align[i] === 'r' ? gap + cell : cell + gap;
  };
  return cells.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** In local time, as 2026-01-31 09:05. */
export const when = (time: string) => new Date(time).toLocaleString('sv-SE').slice(0, 16);
