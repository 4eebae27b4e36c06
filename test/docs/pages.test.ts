import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { disagreements } from './figures.js';
import { OPTIONS_PAGE, optionsPage } from './options-page.js';
import { blocksOf, pagesIn } from './pages.js';

const read = (page: string) => readFileSync(page, 'utf8');

/** As GitHub makes them of the headings. */
const anchorsOf = (page: string) =>
  Array.from(read(page).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('the page of options is what npm run docs writes', async () => {
  expect(read(OPTIONS_PAGE)).toBe(await optionsPage());
});

test('every link within the manual leads to a file, and to a heading of it', () => {
  const pages = ['.', 'docs', 'examples'].flatMap(pagesIn);
  const links = pages.flatMap((page) =>
    Array.from(read(page).matchAll(/\]\(([\w./-]+\.\w+|(?=#))(?:#([\w-]+))?\)/g), ([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(50);
  const isSound = ({ target, anchor }: (typeof links)[number]) =>
    existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
  expect(links.filter((link) => !isSound(link))).toEqual([]);
});

test('every command of the manual stands in a block that is run', () => {
  const blocks = ['README.md', ...pagesIn('docs')].flatMap(blocksOf).filter(({ language }) => language !== 'sh');
  expect(blocks.flatMap(({ lines }) => lines.filter((line) => line.startsWith('tenfold ')))).toEqual([]);
});

test.each([
  ['Its accuracy is 85.5 on 200 rows.', 0],
  ['Its accuracy is 88.0 on…', 0],
  ['Its accuracy is 91.0 on 200 rows.', 1],
  ['Its accuracy is 85.5 on 300 rows.', 1],
  ['Its F1 is 85.5 on 200 rows.', 1],
])('a page that shows "%s" has %i false lines', (line, count) => {
  expect(disagreements([{ shown: [line], printed: 'Its accuracy is 85.5 on 200 rows.\n' }])).toHaveLength(count);
});
