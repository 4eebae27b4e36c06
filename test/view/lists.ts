import { basename } from 'node:path';
import { expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { RunIndex } from '../../src/view/run-index.js';
import { LABEL, MARKUP, type Site } from './site.js';

export function listTests(site: Site): void {
  const namesAt = async (query: string) => {
    await site.open(`/?${query}`);
    return site.texts('tbody a.strong');
  };

  test('search finds models and not folders, and every filter of the address shows', async () => {
    await Promise.all([site.run('three'), site.run('five'), site.run('grid')]);
    expect(await namesAt('q=ALERT(2)+svm')).toEqual([MARKUP]);
    expect(await namesAt('q=desk+eda&owner=ada&state=finished')).toEqual(['desk 10']);
    expect(await namesAt(`q=${basename(site.folder.path)}`)).toEqual([]);
    expect(await namesAt('owner=nobody&tag=gone')).toEqual([]);
    expect(await site.texts('select :checked')).toEqual(['Any', 'Any', 'nobody', 'gone']);
  });

  test('names sort by their numbers, and a tag keeps the order', async () => {
    const names = await namesAt('sort=title&state=finished');
    expect(names.filter((name) => name.startsWith('desk'))).toEqual(['desk 2', 'desk 10']);
    await site.leave(() => site.page.getByRole('link', { name: LABEL }).first().press('Enter'));
    expect(await site.texts('th a')).toContain('Run ↑');
    expect(await site.texts('tbody a.strong')).toEqual(['desk 2']);
  });

  test('the first list waits for the latest runs only, and says how many are to come', async () => {
    await site.pad((await site.run('three')).run, 20);
    const index = new RunIndex(site.store, new AbortController().signal);
    const { runs, unread } = await index.newest();
    expect([runs.length, unread]).toEqual([20, (await index.all()).runs.length - 20]);
    expect((await index.newest()).unread).toBe(0);
  });

  test('the try box starts on production, Back works, and a deleted run is no link', async () => {
    const { page, store } = site;
    const { run } = await site.run('three');
    await site.run('five');
    await site.open('/models/desk');
    expect(await site.text('select :checked')).toBe('Version 2, production');
    for (const text of [`where is it ${MARKUP}`, 'how much is postage']) {
      await page.getByLabel('Try a text').fill(text);
      await site.leave(() => page.keyboard.press('Enter'));
    }
    await page.goBack();
    expect(await site.text('#answer .step:first-of-type')).toContain(LABEL);
    expect(await page.getByLabel('Try a text').inputValue()).toBe(`where is it ${MARKUP}`);
    expect(page.url()).not.toContain('where');

    const record = await store.getRef(`runs/${run}`);
    await store.delete(`runs/${run}`);
    await page.reload();
    await store.setRef(`runs/${run}`, record);
    expect(await site.texts('[aria-label="Versions"] a')).toHaveLength(1);
    expect((await site.table('Versions'))[1][3]).toBe(`${run} (deleted)`);
  });

  test('Tab reaches every control of a page, and each shows the focus', async () => {
    const { page } = site;
    const controls = 'a, button, input:not([type=hidden]), select, summary, [tabindex="0"]';
    const focusable = `[...document.querySelectorAll('${controls}')].filter((e) => e.checkVisibility() && !e.disabled)`;
    for (const path of ['/?q=desk+2+ben&state=finished', `/runs/${(await site.run('five')).run}`]) {
      await site.open(path);
      await page.evaluate(`window.missed = new Set(${focusable});
        addEventListener('focusin', ({ target }) => getComputedStyle(target).outlineStyle !== 'none' && missed.delete(target))`);
      for (const key of range(await page.evaluate('missed.size')).map(() => 'Tab')) await page.keyboard.press(key);
      expect(await page.evaluate('[...missed].map((e) => e.outerHTML)')).toEqual([]);
    }
  });
}
