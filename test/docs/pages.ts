import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const pagesIn = (folder: string) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));

/** A page's fenced blocks, in order. */
export function blocksOf(page: string): { language: string; lines: string[] }[] {
  const blocks = readFileSync(page, 'utf8').matchAll(/^```(\w*)\n([^]*?)\n```$/gm);
  return Array.from(blocks, ([, language, body]) => ({ language, lines: body.split('\n') }));
}

export const ON_REAL_MODELS = [
  'README.md',
  ...['tutorial', 'large-models', 'deploy', 'serve', 'training', 'entities', 'labelling'].map(
    (name) => `docs/${name}.md`,
  ),
];
