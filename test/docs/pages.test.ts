import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { OPTIONS_PAGE, optionsPage } from './options-page.js';
import { pagesIn } from './pages.js';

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
  const pages = ['.', 'docs', 'docs/guides', 'examples'].flatMap(pagesIn);
  const links = pages.flatMap((page) =>
    Array.from(read(page).matchAll(/\]\(([\w./-]+\.\w+|(?=#))(?:#([\w-]+))?\)/g), ([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(100);
  const isSound = ({ target, anchor }: (typeof links)[number]) =>
    existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
  expect(links.filter((link) => !isSound(link))).toEqual([]);
});
