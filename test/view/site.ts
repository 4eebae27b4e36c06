// What the tests of view share: a team's store, one server on it, one browser, and a few real runs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, jest } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import type { Browser, Page } from 'playwright-core';
import { range } from '../../src/base/collections.js';
import { sha256 } from '../../src/base/hash.js';
import { Tenfold, type RunResult } from '../../src/client/tenfold.js';
import type { Options } from '../../src/runs/options/index.js';
import { COMPUTED_BY } from '../../src/pipelines/steps/index.js';
import type { Store } from '../../src/store/store.js';
import { readOutcome, readRun, saveOutcome, saveRun, type RunRecord } from '../../src/runs/records.js';
import { startView, type RunningView } from '../support/browser.js';
import type { Folder } from '../support/cli.js';
import { scratchFolders } from '../support/scratch.js';
import type { Team } from '../support/team.js';

export const LABEL = '</option></title><img src=x onerror="alert(1)">';
export const TOKEN = 'a secret of some length';
export const MARKUP = '</span><script>alert(2)</script>';

/** The bundled rows, with markup in one class's name and texts. */
const hostile = (name: string) =>
  parse(readFileSync(join('examples', name), 'utf8')).map(([text, label]) =>
    label === 'track_parcel' ? [`${text} ${MARKUP}`, LABEL] : [text, label],
  );
const [header, ...held] = hostile('requests-test.csv');
const FILES = {
  'rows.csv': stringify(hostile('requests.csv')),
  'test.csv': stringify([header, ...held.filter((_, i) => i % 2 === 0)]),
  'dev.csv': stringify([header, ...held.filter((_, i) => i % 10 === 1)]),
  'recipes.conll': readFileSync('examples/recipes.conll', 'utf8'),
  'grid.yaml': JSON.stringify({
    data: { name: 'requests', train: 'rows.csv', dev: 'dev.csv', test: 'test.csv' },
    ...{ shots: [3, 10], seeds: 2, model: ['svm'], augmenter: [{ name: 'eda', p: [0.1] }] },
  }),
};

const SVM = { model: ['svm'], augmenter: ['eda'] } satisfies Options;
const RUNS = {
  three: { user: 'ada', options: { ...SVM, shots: [3], seeds: 2, name: 'desk 10', register: 'desk@staging' } },
  five: { user: 'ben', options: { ...SVM, shots: [5], name: 'desk 2', tag: [LABEL], register: 'desk' } },
  grid: { user: 'ben', options: { name: MARKUP } },
} satisfies Record<string, { user: string; options: Options }>;

export class Site {
  team!: Team;
  folder!: Folder;
  store!: Store;
  view!: RunningView;
  browser!: Browser;
  /** Signed in, and with nothing left from the last test. */
  page!: Page;
  private faults: string[] = [];
  private second?: Promise<RunningView>;
  private worker?: Promise<unknown>;
  private readonly runs = new Map<string, Promise<RunResult>>();

  constructor(startTeam: (folder: string) => Promise<Team>, launchBrowser: () => Promise<Browser>) {
    afterAll(() =>
      Promise.all([this.browser.close(), this.view.stop(), this.second?.then(({ stop }) => stop()), this.team.stop()]),
    );
    const scratch = scratchFolders();
    beforeAll(async () => {
      this.team = await startTeam(scratch());
      this.folder = this.team.member({ TENFOLD_USER: 'cleo' }).write(FILES);
      this.store = this.team.store();
      this.view = await startView(this.folder);
      this.browser = await launchBrowser();
      this.page = await this.openPage();
    });
    beforeEach(async () => {
      await this.page.evaluate('sessionStorage.clear()');
      await this.page.setViewportSize({ width: 1280, height: 720 });
    });
    afterEach(() => expect(this.faults.splice(0)).toEqual([]));
  }

  /** Another person's browser, at the address that `view` printed. */
  async openPage(url = this.view.url): Promise<Page> {
    const page = await this.browser.newPage({ ignoreHTTPSErrors: true });
    page.setDefaultTimeout(90_000);
    page.on('dialog', (dialog) => void this.faults.push(`dialog ${dialog.message()}`));
    page.on('pageerror', ({ message }) => void this.faults.push(message));
    page.on('request', (request) => {
      if (/^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url())) this.faults.push(request.url());
    });
    await page.goto(url);
    return page;
  }

  path = (name: string) => join(this.folder.path, name);
  as = (user: string) => new Tenfold({ ...this.team.settings(), user });
  open = (path: string, page = this.page) => page.goto(this.view.origin + path);
  startWorker = () => (this.worker ??= this.team.worker());

  /** A second server on the store, with a token of the user's, that has no team's Temporal and so does the work itself. */
  aloneView(): Promise<RunningView> {
    const env = { TEMPORAL_ADDRESS: '', TENFOLD_THREADS: '1', TENFOLD_VIEW_TOKEN: TOKEN };
    return (this.second ??= startView(this.team.member(env)));
  }

  /** What a command prints, when it is called in this process. */
  async printed(command: () => Promise<number>): Promise<string> {
    process.env.TENFOLD_HOME = this.team.settings().home;
    const spies = [jest.spyOn(console, 'log'), jest.spyOn(console, 'error')].map((spy) => spy.mockReturnValue());
    try {
      await command();
      return spies[0].mock.calls.join('\n');
    } finally {
      for (const spy of spies) spy.mockRestore();
    }
  }

  /** The arguments of one of the shared runs. */
  job(name: keyof typeof RUNS): [file: string, options: Options] {
    const { options } = RUNS[name];
    if (name === 'grid') return [this.path('grid.yaml'), options];
    return [this.path('rows.csv'), { ...options, test: this.path('test.csv') }];
  }

  /** It is made when first needed. */
  async run(name: keyof typeof RUNS): Promise<RunResult> {
    await this.startWorker();
    if (!this.runs.has(name)) this.runs.set(name, this.as(RUNS[name].user).run(...this.job(name)));
    return this.runs.get(name)!;
  }

  /** A run under another id, with its cells. It has ended only if `finished`. */
  async copy(run: string, name: string, finished = false): Promise<RunRecord> {
    const { store } = this;
    const original = await readRun(store, run);
    const specs = original.specs.map((spec) => ({ ...spec, register: undefined }));
    const record = { ...original, id: sha256(name).slice(0, 12), specs, options: { ...original.options, name } };
    if (finished) await store.setRef(`outcomes/${record.id}`, await readOutcome(store, run));
    for (const { key } of await store.list(`cells/${run}`))
      await store.setRef(key.replace(run, record.id), await store.getRef(key));
    await saveRun(store, record);
    return record;
  }

  /** Many old runs that never began. */
  async pad(run: string, count: number): Promise<void> {
    const record = { ...(await readRun(this.store, run)), started: '2020-01-01T00:00:00.000Z', owner: 'old' };
    const save = (i: number) => saveRun(this.store, { ...record, id: `abc${i}`, options: { name: `old ${i}` } });
    await Promise.all(range(count).map(save));
  }

  /** The texts of what matches, with their spacing tidied. No user's text may have become an element. */
  async texts(selector: string, page = this.page): Promise<string[]> {
    expect(await page.locator('main img, main script').count()).toBe(0);
    return (await page.locator(selector).allTextContents()).map((text) => text.replace(/\s+/g, ' ').trim());
  }

  text = async (selector = 'main', page = this.page) => (await this.texts(selector, page)).join('\n');

  /** The cells of a table's body. */
  async table(label: string): Promise<string[][]> {
    const width = await this.page.locator(`[aria-label="${label}"] th`).count();
    const cells = await this.texts(`[aria-label="${label}"] td`);
    return range(cells.length / width).map((row) => cells.slice(row * width, (row + 1) * width));
  }

  sees = (text: string | RegExp, page = this.page) => page.locator('body', { hasText: text }).waitFor();

  /** Does something that leads to another page, and waits for that. */
  async leave(act: () => Promise<unknown>, page = this.page): Promise<void> {
    await Promise.all([page.waitForEvent('load'), act()]);
  }

  async download(name: string): Promise<{ name: string; content: string }> {
    const link = this.page.getByRole('link', { name });
    const [file] = await Promise.all([this.page.waitForEvent('download'), link.click()]);
    return { name: file.suggestedFilename(), content: readFileSync(await file.path(), 'utf8') };
  }

  /** Writes the record of a cell that failed. */
  fail(run: string, cell: string): Promise<void> {
    const failure = { badInput: false, message: 'The generator was away.' };
    return this.store.setRef(`cells/${run}/${cell}`, { failure, computedBy: COMPUTED_BY });
  }

  endAsFailed(run: string): Promise<void> {
    return saveOutcome(this.store, run, { state: 'failed', badInput: false, message: 'Some cells failed.' });
  }
}
