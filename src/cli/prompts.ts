import { relative } from 'node:path';
import { counted, printable } from '../base/messages.js';
import { writePrompts } from '../client/prompts.js';
import type { Options } from '../runs/options/index.js';
import { commandLine } from '../runs/options/command-line.js';
import { printJson, printNote } from './output.js';

export async function promptsCommand(
  file: string | undefined,
  { json, ...options }: Options & { json?: boolean },
): Promise<number> {
  const { output, force, perClass, ...shared } = options;
  const next = commandLine('train', file, { ...shared, generator: 'replies.md' });
  const result = await writePrompts(file, options, next, { note: printNote });
  if (json) printJson(result);
  else {
    console.log(`Wrote ${counted(result.prompts.length, 'prompt')} to ${printable(relative('', result.path))}.`);
    printNote(`Paste each into a chat, and save the replies in replies.md. Then: ${next}`);
  }
  return 0;
}
