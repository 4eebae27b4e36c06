// The prompts of a large model, as a file for those who paste them into a chat.
import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { loadPrompts } from '../augmenters/large-model/step-code.js';
import { readSettings } from '../base/settings.js';
import { writeOutputs } from '../formats/output/file.js';
import { plannerFor } from '../registry/named-models.js';
import { parseOptions, type Options } from '../runs/options/index.js';
import { PROMPT_OPTIONS } from '../runs/options/prompts.js';
import { planRun } from '../runs/planning/plan.js';
import { servicesFor } from '../runs/services.js';
import type { Observer } from './events.js';

export interface PromptsResult {
  path: string;
  prompts: string[];
}

const instructions = (count: number, command: string) =>
  [
    '# Prompts for new rows',
    `Paste ${count > 1 ? `each of these ${count} prompts` : 'this prompt'} into a chat with a large model. They hold some of your rows.`,
    'Paste the replies, whole and in any order, into one file called replies.md. Then run:',
    `    ${command}`,
  ].join('\n\n');

/** A fence that no run of backticks in the text can close. */
function fenced(text: string): string {
  const fence = '`'.repeat(Math.max(3, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length + 1)));
  return `${fence}text\n${text}\n${fence}`;
}

/** Writes the prompts that `train` would send to an endpoint. `next` is the command that reads the replies. */
export async function writePrompts(
  file: string | undefined,
  given: Options,
  next: string,
  { note }: Observer = {},
  settings = readSettings(process.env),
): Promise<PromptsResult> {
  const { output = 'prompts.md', force, perClass, ...options } = parseOptions(PROMPT_OPTIONS, given) as Options;
  const own = servicesFor(settings);
  const store = own.store.sandbox();
  const { record } = await planRun('train', file, options, plannerFor({ ...own, store }, note));
  const [{ task, names, final }] = record.specs;
  const counts = Array.isArray(perClass) ? await store.putJson(perClass) : perClass;
  const { prompts } = await loadPrompts(store, {
    task,
    names,
    train: final!.train,
    seed: final!.seed,
    perClass: counts,
  });
  const sections = prompts.map(({ text }, i) => `## Prompt ${i + 1} of ${prompts.length}\n\n${fenced(text)}`);
  const page = `${[instructions(prompts.length, next), ...sections].join('\n\n')}\n`;
  const write = (draft: string) => writeFile(draft, page);
  await writeOutputs([{ path: output, write }], { inputs: record.inputs, force, cache: settings.cache });
  return { path: resolve(output), prompts: prompts.map(({ text }) => text) };
}
