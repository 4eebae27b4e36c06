// docs/options.md, from the declarations. `npm run docs` writes it.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format } from 'prettier';
import { AUGMENTER_ENTRIES } from '../../src/augmenters/index.js';
import { groupBy } from '../../src/base/collections.js';
import { flagsOf } from '../../src/cli/flags.js';
import type { TaskName } from '../../src/data/tasks/task.js';
import { MODELS } from '../../src/models/index.js';
import { OPTIONS } from '../../src/runs/options/index.js';

export const OPTIONS_PAGE = 'docs/options.md';

const code = (text: string) => `\`${text}\``;
const sentence = (text: string) => text[0].toUpperCase() + text.slice(1);
const table = (header: string[], rows: string[][]) =>
  [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function catalogue(entries: [string, { summary: string; tasks: TaskName[] }][]): string {
  const alike = groupBy(entries, ([name, { summary }]) => name + summary);
  const rows = Array.from(alike.values(), (group) => {
    const [[name, { summary }]] = group;
    return [code(name), summary, group.flatMap(([, { tasks }]) => tasks).join(', ')];
  });
  return table(['Name', 'What it is', 'Tasks'], rows);
}

export function optionsPage(): Promise<string> {
  const options = Object.entries({ ...OPTIONS.run, ...OPTIONS.augment }).map(([key, declared]) => {
    const takers = Object.keys(OPTIONS).filter((name) => key in OPTIONS[name as keyof typeof OPTIONS]);
    const only = takers.length < Object.keys(OPTIONS).length ? `. Only for ${takers.map(code).join(' and ')}` : '';
    return [code(flagsOf(key, declared)), sentence(declared.help) + only];
  });
  const parts = [
    '<!-- `npm run docs` writes this page from the declarations in src/. -->',
    '# Options of `train`, `run` and `augment`',
    '```sh\ntenfold train requests.csv --model svm --shots 5 --dry-run\n```',
    'A [grid](compare.md#grids) and [the library](reference.md#the-library) take the same options in camel case, so `--per-class` is ' +
      '`perClass` there. `--help` lists the options of any other command.',
    table(['Option', 'Meaning'], options),
    '## Models',
    catalogue(Object.entries(MODELS)),
    '## Augmenters',
    'An augmenter is a way to add rows to yours.',
    catalogue(AUGMENTER_ENTRIES),
  ];
  return format(parts.join('\n\n'), { parser: 'markdown' });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(OPTIONS_PAGE, await optionsPage());
