import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import type { Browser, Page } from 'playwright-core';
import type { RunResult, Status } from '../../src/index.js';
import { launchBrowser, startView } from '../support/browser.js';
import { Folder } from '../support/cli.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const LABEL = '</option></title><img src=x onerror="alert(1)">';
const MARKUP = '</span><script>alert(2)</script>';
const hostile = (name: string) =>
  stringify(
    parse(readFileSync(join('examples', name), 'utf8')).map(([text, label]) =>
      label === 'track_parcel' ? [`${text} ${MARKUP}`, LABEL] : [text, label],
    ),
  );
const folder = new Folder(scratch()).write({
  'rows.csv': hostile('requests.csv'),
  'test.csv': hostile('requests-test.csv'),
});
const RUN = ['run', 'rows.csv', '--test', 'test.csv', '--model', 'svm', '--augmenter', 'eda'];
let browser: Browser;
let page: Page;
let view: Awaited<ReturnType<typeof startView>>;
let first: RunResult;
let faults: string[];

beforeAll(async () => {
  [browser, view] = await Promise.all([launchBrowser(), startView(folder)]);
});
afterAll(() => Promise.all([browser.close(), view.stop()]));
beforeEach(async () => {
  page = await browser.newPage();
  faults = [];
  page.setDefaultTimeout(60_000);
  page.on('dialog', (dialog) => void faults.push(`dialog ${dialog.message()}`));
  page.on('pageerror', ({ message }) => void faults.push(message));
  page.on(
    'request',
    (request) =>
      void (
        /^http/.test(request.url()) &&
        !request.url().startsWith('http://127.0.0.1:') &&
        faults.push(request.url())
      ),
  );
});
afterEach(async () => {
  await page.close();
  expect(faults).toEqual([]);
});

async function textOf(selector = 'main'): Promise<string> {
  expect(await page.locator('main img, main script').count()).toBe(0);
  return (await page.locator(selector).allTextContents()).join('\n');
}

async function download(name: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name }).click()]);
  return readFileSync(await file.path(), 'utf8');
}

test('an empty store says what to run', async () => {
  await page.goto(view.url);
  expect(await textOf()).toContain('tenfold run train.csv');
});

test('from the list to a run, a review by keyboard and the download, which later runs respect', async () => {
  first = await folder.json<RunResult>(...RUN, '--name', MARKUP, '--tag', LABEL, '--register', 'desk');
  await page.goto(view.url);
  await page.getByRole('link', { name: MARKUP, exact: true }).click();
  await page.waitForURL(`**/runs/${first.run}`);
  expect(await textOf('.verdict')).toMatch(/eda (helped|hurt|made no clear difference to) svm/);
  expect(await textOf('[aria-label="Results"]')).toContain(first.results[1].accuracy.mean.toFixed(1));
  expect(await textOf('[aria-label="Scores by Class"]')).toContain(LABEL);
  expect(await textOf('figure svg')).toContain('svm with eda');
  const [fixed, broken] = (await textOf('h3')).match(/(?<=(fixed|broke): )\d+/g)!.map(Number);
  expect((100 * (fixed - broken)) / first.rows).toBeCloseTo(first.results[1].comparison!.difference);

  await page.getByRole('link', { name: 'New rows' }).click();
  await page.getByLabel('Class', { exact: false }).first().selectOption({ label: LABEL });
  await page.getByRole('button', { name: 'Apply' }).click();
  await page.waitForURL(/class=%3C/);
  expect(await textOf('[aria-label="Your rows"]')).toContain(MARKUP);
  const [kept, rejected] = await page.locator('.row .grow > .text').allTextContents();
  for (const key of 'jxxjx') await page.keyboard.press(key);
  await page.locator('.row:nth-child(2).rejected').waitFor();
  await page.reload();
  expect(await textOf('.rejected .grow > .text')).toBe(rejected);

  const file = await download('Download reviewed file');
  expect(file.startsWith(folder.read('rows.csv'))).toBe(true);
  const added = parse(file.slice(folder.read('rows.csv').length)).map(([text]) => text);
  expect([added.length, added.includes(kept), added.includes(rejected)]).toEqual([
    first.results[1].added! - 1,
    true,
    false,
  ]);
  expect((JSON.parse(await download('its origins')) as { rows: unknown[] }).rows).toHaveLength(added.length);

  const second = await folder.json<RunResult>(...RUN);
  expect(second.results[1].added).toBe(added.length);
  await page.goto(view.url);
  for (const box of await page.getByRole('checkbox').all()) await box.check();
  await page.getByRole('button', { name: 'Compare' }).click();
  await page.waitForURL(/compare/);
  expect(await textOf('[aria-label="What differs"] td:first-child')).toBe('Rejected rows\nRegisters as');
  await page.goto(`${view.url}/?q=ALERT(2)&state=finished`);
  expect(await textOf('tbody .id')).toBe(first.run);
});

test('without the original file, the download says that it holds the new rows only', async () => {
  folder.write({ 'rows.csv': `${folder.read('rows.csv')}one more,${first.results[0].byLabel[1].label}\n` });
  await page.goto(`${view.url}/runs/${first.run}/rows`);
  expect(await textOf()).toContain('holds the new rows only');
  const link = page.getByRole('link', { name: 'Download the new rows only' });
  const [file] = await Promise.all([page.waitForEvent('download'), link.click()]);
  expect(file.suggestedFilename()).toBe('rows.new-rows-only.csv');
  const [header, ...rows] = parse(readFileSync(await file.path(), 'utf8'));
  expect([header, rows.length]).toEqual([['text', 'label'], first.results[1].added! - 1]);
});

test('a model answers a text, and the report is one file that loads nothing', async () => {
  await page.goto(`${view.url}/models/desk`);
  await page.getByLabel('Try a text').fill(`where is it ${MARKUP}`);
  await page.keyboard.press('Enter');
  await page.locator('#answer .step').first().waitFor();
  expect(await textOf('#answer .step:first-child')).toContain(LABEL);

  const { path } = await folder.json<{ path: string }>('report', '--html', first.run);
  expect(folder.read(path)).not.toMatch(/<script|(src|href)="(?!data:)/);
  await page.goto(pathToFileURL(join(folder.path, path)).href);
  expect([await textOf(), await page.locator('svg.plot').count()]).toEqual([expect.stringContaining(LABEL), 1]);
});

test('a live run updates, and is cancelled and resumed from its page', async () => {
  const command = folder.start(
    'run',
    'rows.csv',
    '--test',
    'test.csv',
    '--model',
    'svm',
    '--augmenter',
    'none',
    '--seeds',
    '400',
    '--name',
    'long',
  );
  while (!(await page.goto(view.url).then(() => page.getByRole('link', { name: 'long' }).count())))
    await page.waitForTimeout(200);
  await page.getByRole('link', { name: 'long' }).click();
  const done = async () => Number(/(\d+) of 400 cells/.exec((await page.locator('#live').textContent())!)![1]);
  const advance = async () => {
    for (const before = await done(); (await done()) === before;) await page.waitForTimeout(200);
  };
  await advance();
  await page.locator('[aria-label="Results"]').waitFor();
  await page.getByRole('button', { name: 'Cancel' }).click();
  expect(await command.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('was cancelled') });
  await page.getByRole('button', { name: 'Resume' }).click();
  await page.getByRole('button', { name: 'Cancel' }).waitFor();
  await advance();
  await page.getByRole('button', { name: 'Cancel' }).click();
  await page.getByRole('button', { name: 'Resume' }).waitFor();
  expect(await folder.json<Status>('status')).toMatchObject({ state: 'cancelled' });
});

test('other host names, other sites and other addresses are refused, unless a token opens them', async () => {
  const statusAs = (host: string) =>
    new Promise((resolve) => get(view.url, { headers: { host } }, (reply) => resolve(reply.resume().statusCode)));
  expect(await Promise.all(['localhost:1', 'tenfold.example', '127.0.0.1.example'].map(statusAs))).toEqual([
    200, 403, 403,
  ]);
  const post = async (headers: Record<string, string>) =>
    (await fetch(`${view.url}/runs/${first.run}/cancel`, { method: 'POST', headers, redirect: 'manual' })).status;
  expect([await post({ origin: 'http://tenfold.example' }), await post({}), await post({ origin: view.url })]).toEqual([
    403, 403, 303,
  ]);
  expect(await folder.run('view', '--host', '0.0.0.0')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('TENFOLD_VIEW_TOKEN'),
  });

  const token = 'a secret of some length';
  const locked = await startView(new Folder(folder.path, { TENFOLD_VIEW_TOKEN: token }));
  expect((await page.goto(`${locked.url}/runs/${first.run}`))!.status()).toBe(401);
  for (const [given, expected] of [
    ['a guess', '.error'],
    [token, '.verdict'],
  ]) {
    await page.getByLabel('Access token').fill(given);
    await page.keyboard.press('Enter');
    await page.locator(expected).waitFor();
  }
  expect(JSON.stringify(await locked.stop())).not.toContain(token);
});
