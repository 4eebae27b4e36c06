// docs/options.md, from the declarations. `npm run docs` writes it.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format } from 'prettier';
import { AUGMENTER_ENTRIES } from '../../src/augmenters/index.js';
import { flagsOf } from '../../src/cli/flags.js';
import type { TaskName } from '../../src/data/tasks/task.js';
import { MODELS } from '../../src/models/index.js';
import { OPTIONS } from '../../src/runs/options/index.js';

export const OPTIONS_PAGE = 'docs/options.md';

const code = (text: string) => `\`${text}\``;
const sentence = (text: string) => text[0].toUpperCase() + text.slice(1);
const table = (header: string[], rows: string[][]) =>
  [header, header.map(() => '-'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function catalogue(entries: [string, { summary: string; tasks: TaskName[] }][]): string {
  const rows = entries.map(([name, { summary, tasks }]) => [code(name), summary, tasks.map(code).join(', ')]);
  return table(['Name', 'What it is', 'Tasks'], rows);
}

export function optionsPage(): Promise<string> {
  const options = Object.entries({ ...OPTIONS.run, ...OPTIONS.augment }).map(([key, declared]) => {
    const takers = Object.entries(OPTIONS).filter(([, all]) => key in all);
    return [code(flagsOf(key, declared)), takers.length > 1 ? 'both' : code(takers[0][0]), sentence(declared.help)];
  });
  const parts = [
    '<!-- `npm run docs` writes this page from the declarations in src/. -->',
    '# Options of `run` and `augment`',
    '```\ntenfold run train.csv --test test.csv --model svm,blend --seeds 3\n```',
    'A [grid](grids.md) and [the library](commands.md#as-a-library) take the same options in camel case, so `--per-class` is ' +
      '`perClass` there. [Commands](commands.md#choosing-methods) says what each effort trains, and `--help` lists the options of any other command.',
    table(['Option', 'Command', 'Meaning'], options),
    '## Models',
    catalogue(Object.entries(MODELS)),
    '## Augmenters',
    catalogue(AUGMENTER_ENTRIES),
  ];
  return format(parts.join('\n\n'), { parser: 'markdown' });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(OPTIONS_PAGE, await optionsPage());
