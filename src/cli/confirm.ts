import { createInterface } from 'node:readline/promises';
import { printNote } from './output.js';

/** Asks, if there is a terminal to ask at. Otherwise only --yes agrees. */
export async function confirmed(question: string, { yes, json }: { yes?: boolean; json?: boolean }): Promise<boolean> {
  if (yes) return true;
  if (json || !process.stdin.isTTY) {
    printNote('Nothing was removed. To go ahead, add --yes.');
    return false;
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
