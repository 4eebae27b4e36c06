import { printable } from '../base/messages.js';
import type { Explained } from '../inference/model-types.js';
import { shortened } from '../inference/nearest-rows.js';

/** What `--explain` prints under a prediction. */
export function explanationLines({ text, because }: Explained): string[] {
  if (!because) return [];
  const words = because.words.map(({ start, end, weight }) => `${text.slice(start, end)} (${weight.toPrecision(2)})`);
  const rows = because.rows.map((row) => `  like   ${row.label ?? row.labels!.join(', ')}: ${shortened(row.text)}`);
  return [`  words  ${words.join(', ') || 'none by itself'}`, ...rows].map(printable);
}
