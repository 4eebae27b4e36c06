import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import type { Page, Route } from 'playwright-core';
import { range } from '../../src/base/collections.js';
import type { Example } from '../../src/data/example.js';
import { plannerFor } from '../../src/registry/named-models.js';
import { readCell, saveCell } from '../../src/runs/cells.js';
import { planRun } from '../../src/runs/planning/plan.js';
import { saveRun } from '../../src/runs/records.js';
import { servicesFor } from '../../src/runs/services.js';
import { until } from '../support/cli.js';
import { LABEL, MARKUP, type Site } from './site.js';

const TEXTS = '.row .grow > .text';
const CELL = { data: 0, sample: 0, augmenter: 1, model: 0 };

const eventually = (moment: () => unknown) => until(moment, new Promise(() => undefined));

export function reviewTests(site: Site): void {
  const type = async (keys: string, page: Page = site.page) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const openRows = async (query = '') => site.open(`/runs/${(await site.run('five')).run}/rows${query}`);
  /** The label of each row that the download adds. */
  async function downloaded(): Promise<Map<string, string>> {
    const { content } = await site.download('Download reviewed file');
    const own = site.folder.read('rows.csv');
    expect(content.startsWith(own)).toBe(true);
    return new Map(parse(content.slice(own.length)) as [string, string][]);
  }

  test('a rejection and a correction reach the download and a later run, where they can be undone', async () => {
    await openRows(`?class=${encodeURIComponent(LABEL)}`);
    expect(await site.text('[aria-label="Your rows"]')).toContain(MARKUP);
    const [corrected, rejected] = await site.page.locator(TEXTS).allTextContents();
    const before = await downloaded();
    await type('jxxjxkcs');
    await site.page.keyboard.press('Enter');
    await site.sees('79 kept (1 corrected), 1 rejected');
    expect(await site.text('.row:focus .corrected')).toBe(`corrected from ${LABEL}`);
    const after = await downloaded();
    expect([after.size, after.get(corrected), after.has(rejected)]).toEqual([before.size - 1, 'shipping_cost', false]);
    const origins = JSON.parse((await site.download('its origins')).content) as { rows: Example[] };
    expect(origins.rows.find(({ text }) => text === corrected)).toMatchObject({ label: 'shipping_cost' });

    const [file, options] = site.job('five');
    const later = await site.as('ben').run(file, { ...options, name: 'later', register: undefined });
    const { augmentation } = (await readCell(site.store, later.run, CELL))!;
    const taught = await site.store.getJson<Example[]>(augmentation!.added);
    const reviewed = taught.filter(({ text }) => text === corrected || text === rejected);
    expect(reviewed).toMatchObject([{ text: corrected, label: 'shipping_cost' }]);

    await site.open(`/runs/${later.run}/rows?class=${encodeURIComponent(LABEL)}`);
    await site.page.getByRole('button', { name: 'Restore' }).click();
    await site.page.getByLabel('Label').first().selectOption({ label: LABEL });
    await site.sees('80 kept, 0 rejected');
    expect(await downloaded()).toEqual(before);
  });

  test('the keyboard keeps its place between pages, and an unsaved choice stays in sight', async () => {
    const { page } = site;
    await openRows();
    await page.locator('#row-49').focus();
    await site.leave(() => type('j'));
    expect(await page.locator('.row:focus').getAttribute('id')).toBe('row-50');
    await site.leave(() => type('k'));
    expect(await page.locator('.row:focus').getAttribute('id')).toBe('row-49');

    await page.route('**/review?*', (route) => route.abort(), { times: 1 });
    await type('xkx');
    await site.sees('1 rejected');
    expect(await site.text('#notices')).toMatch(/^1 choice was not saved/);
    expect((await page.locator('#notices').boundingBox())!.y).toBeGreaterThan(600);
    expect((await page.locator('#notices').boundingBox())!.y).toBeLessThan(720);
    expect(await page.locator('.unsaved').getAttribute('id')).toBe('row-49');
    await type('xjxx');
    await page.locator('#notice-review').waitFor({ state: 'detached' });
    await site.sees('0 rejected');
  });

  test('a label that is typed is saved once, and Escape takes it back', async () => {
    const { page } = site;
    await openRows('?class=change_address');
    const saves: Route[] = [];
    await page.route('**/review?*', (route) => (saves.push(route), route.continue()));
    const list = page.getByLabel('Label').first();
    await type('jcs');
    expect(await list.inputValue()).toBe('shipping_cost');
    await page.keyboard.press('Escape');
    expect([await list.inputValue(), saves.length]).toEqual(['change_address', 0]);
    await type('c');
    for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    await site.sees('(1 corrected)');
    expect(saves).toHaveLength(1);
    await list.selectOption('change_address');
    await site.sees('80 kept, 0 rejected');
    await page.unrouteAll();
  });

  test('after Back, the Class box names the rows that are shown', async () => {
    const { page } = site;
    await openRows('?class=change_address');
    await page.getByLabel('Class').selectOption('late_delivery');
    await site.leave(() => page.getByRole('search').getByRole('button').click());
    await page.goBack();
    expect(await page.getByLabel('Class').inputValue()).toBe('change_address');
  });

  test('Next skips no row when rows have left the list, though each save takes 2 s', async () => {
    const { page } = site;
    const address = `/runs/${(await site.run('five')).run}/rows/review`;
    const rejectAll = async (rejected: string) => {
      for (const row of range(55))
        await site.view.fetch(address, { method: 'POST', body: new URLSearchParams({ row: `${row}`, rejected }) });
    };
    await rejectAll('true');
    await openRows('?show=rejected');
    const first = await site.texts(TEXTS);
    await page.route('**/review?*', (route) => page.waitForTimeout(2_000).then(() => route.continue()));
    await type('jxjx');
    await site.sees('53 rejected');
    await page.unrouteAll();
    await site.leave(() => page.getByRole('link', { name: 'Next' }).click());
    expect(new Set([...first, ...(await site.texts(TEXTS))]).size).toBe(55);
    await rejectAll('false');
  });

  test('the rows of a run from names alone can be downloaded, and no name is called a row of the user', async () => {
    await site.startWorker();
    site.folder.write({ 'classes.txt': 'late delivery\nshipping cost\n' });
    const options = { labelNames: site.path('classes.txt'), test: undefined };
    const { run } = await site.as('ada').train(undefined, { ...options, model: ['svm'], augmenter: ['eda'] });
    await site.open(`/runs/${run}/rows`);
    expect(await site.text()).not.toMatch(/has changed|Your rows/);
    const { content } = await site.download('Download reviewed file');
    expect(content).toContain((await site.texts(TEXTS))[0]);
  });

  test('after Back, each row shows its own label', async () => {
    const { page } = site;
    const labels = () => page.evaluate<string[]>(`[...document.querySelectorAll('.row select')].map((e) => e.value)`);
    await openRows('?class=change_address');
    const made = await labels();
    await page.getByLabel('Label').nth(0).selectOption('shipping_cost');
    await page.getByLabel('Label').nth(1).selectOption('late_delivery');
    await site.sees('(2 corrected)');
    await openRows('?class=change_address&show=corrected');
    await page.getByLabel('Label').nth(0).selectOption('missing_parcel');
    await page.getByLabel('Label').nth(0).selectOption(made[0]);
    await site.sees('(1 corrected)');
    await site.open('/');
    await page.goBack();
    expect(await labels()).toEqual(['late_delivery']);
    await page.getByLabel('Label').selectOption(made[1]);
    await site.sees('80 kept, 0 rejected');
  });

  test('slow saves lose no tick, on going on, downloading or leaving, not even of a class with no row', async () => {
    const { page } = site;
    await site.startWorker();
    site.folder.write({
      'tickets.jsonl': readFileSync('examples/tickets.jsonl', 'utf8'),
      'held.jsonl': '{"text": "why this invoice", "labels": ["billing"]}\n',
      'names.csv': 'label,name\nbilling,bills\nzoo,animals\n',
    });
    const files = { test: site.path('held.jsonl'), labelNames: site.path('names.csv') };
    const { run } = await site
      .as('ada')
      .run(site.path('tickets.jsonl'), { ...files, model: ['svm'], augmenter: ['label-names'], seeds: 1 });
    const path = `/runs/${run}/rows`;
    await site.open(path);
    const row = page.locator('.row').first();
    const ticked = () =>
      page.evaluate<string[]>(`[...document.querySelector('.row').querySelectorAll(':checked')].map((e) => e.value)`);
    const box = (label: string) => row.locator(`[value="${label}"]`);
    const [own] = await ticked();
    const others = (await row.locator('.boxes bdi').allTextContents()).filter((label) => label !== own);
    const chosen = [own, others[0], others[1], 'zoo'].sort();

    const held: Route[] = [];
    await page.route('**/review?*', (route) => void held.push(route));
    await row.locator('summary').click();
    await box(others[0]).click();
    await box(others[1]).click();
    await eventually(() => held.length === 1);
    await held[0].continue();
    await eventually(() => held.length === 2);
    await box('zoo').click();
    const downloading = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Download reviewed file' }).click({ noWaitAfter: true });
    await held[1].continue();
    await eventually(() => held.length === 3);
    await held[2].continue();
    const lines = readFileSync(await (await downloading).path(), 'utf8')
      .trim()
      .split('\n');
    expect(lines.map((line) => (JSON.parse(line) as Example).labels!.toSorted())).toContainEqual(chosen);
    expect(await ticked()).toEqual(chosen);
    await page.unroute('**/review?*');

    // The server gets the first choice, and its answer never comes.
    await page.evaluate('{ const real = fetch; fetch = (...all) => (real(...all), new Promise(() => {})); }');
    for (const label of [others[0], others[1], 'zoo']) await box(label).click();
    await site.open('/');
    await eventually(async () => !(await (await site.view.fetch(path)).text()).includes('corrected from'));
  });

  test('a choice that arrives after a later one does not undo it', async () => {
    const address = `/runs/${(await site.run('five')).run}/rows/review`;
    const post = async (number: string, rejected: string) => {
      const body = new URLSearchParams({ row: '0', inPlace: 'a page', number, rejected });
      return (await site.view.fetch(address, { method: 'POST', body })).text();
    };
    await post('2', 'false');
    expect(await post('1', 'true')).toContain('0 rejected');
  });

  test('two reviewers at once lose none of their choices', async () => {
    await openRows('?class=late_delivery');
    const other = await site.openPage();
    await other.goto(site.page.url());
    await Promise.all([type('jxjjx'), type('jjxjjxjcc', other)]);
    await other.keyboard.press('Enter');
    await other.locator('.corrected').waitFor();
    await site.page.locator('.rejected').nth(1).waitFor();
    await other.close();
    await site.page.reload();
    expect(await site.text('#tally')).toMatch(/^76 kept \(1 corrected\), 4 rejected/);
  });

  test('entity types have colours of their own, and a later run counts and restores rejected sentences', async () => {
    await site.startWorker();
    const file = site.path('recipes.conll');
    const augment = (output: string) => site.as('ada').augment(file, { augmenter: ['mr'], output: site.path(output) });
    const first = await augment('first.conll');
    await site.open(`/runs/${first.run}/rows`);
    const colours = await site.page.evaluate<string[]>(
      `[...document.querySelectorAll('mark')].map((e) => e.lastChild.textContent + ':' + getComputedStyle(e).backgroundColor)`,
    );
    expect(new Set(colours).size).toBe(4);
    expect(new Set(colours.map((each) => each.split(':')[1])).size).toBe(4);
    await type('jx');
    await site.sees('1 rejected');
    const rejected = await site.text('.rejected .grow > .text');
    const second = await augment('second.conll');
    expect(second.written).toBe(first.written - 1);
    expect(second.notes).toContain('Left out 1 row that a review rejected.');

    // In a run the rule draws its rows afresh, so the page needs only the record of the cell.
    const planner = { ...servicesFor(site.team.settings()), note: () => undefined };
    const options = { model: ['bilstm-crf' as const], augmenter: ['mr' as const], test: site.path('held.conll') };
    site.folder.write({ 'held.conll': 'Add O\nsaffron B-ingredient\n' });
    const { record } = await planRun('run', file, options, plannerFor(planner));
    await saveRun(site.store, record);
    await saveCell(site.store, record.id, CELL, { rule: { p: 0.3, copies: 1 } });
    await site.open(`/runs/${record.id}/rows?show=rejected`);
    expect(await site.text(TEXTS)).toBe(rejected);
    await type('jx');
    await site.sees(`${first.written} kept, 0 rejected`);
  });

  test('without the original file, the download says that it holds the new rows only', async () => {
    const original = site.folder.read('rows.csv');
    await site.run('five');
    site.folder.write({ 'rows.csv': `${original}one more,late_delivery\n` });
    await openRows();
    const { name, content } = await site.download('Download the new rows only');
    site.folder.write({ 'rows.csv': original });
    expect(name).toBe('rows.new-rows-only.csv');
    expect(await site.text('#tally')).toMatch(new RegExp(`^${parse(content).length - 1} kept`));
  });
}
