import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { listCommand } from '../../src/cli/schedules.js';
import { Schedules } from '../../src/client/schedules.js';
import { TOKEN, type Site } from './site.js';

const PROGRESS = '[aria-label="Progress"]';

export function waitingTests(site: Site): void {
  let run: string;

  test('the empty list picks up a new run, which says what it waits for', async () => {
    expect(await site.text()).toContain('tenfold train rows.csv');
    ({ run } = await site.as('ada').submit(...site.job('three')));
    await site.leave(() => site.page.getByRole('link', { name: 'desk 10' }).click());
    expect(await site.text('#run-header')).toMatch(/waiting.*ada.*0 of 4 cells done.*No worker polls the CPU queue/);
  });

  test('a triggered schedule waits for a worker, and its times have their zone', async () => {
    const schedules = new Schedules(site.team.settings());
    const file = await site.team.put('rows.csv', site.folder.read('rows.csv'));
    // The page is open before the schedule is there, and no worker runs.
    await site.open('/schedules');
    await site.sees('No schedules yet');
    const timing = { cron: '30 3 1 1 *', timezone: 'Asia/Tokyo' };
    await schedules.create('yearly', file, { ...timing, model: ['svm'], augmenter: ['none'] });
    await site.sees('-01-01 03:30 Asia/Tokyo');
    expect(await site.printed(() => listCommand({}))).toContain('-01-01 03:30 Asia/Tokyo');
    await schedules.trigger('yearly');
    while (!(await schedules.list())[0].firing) await site.page.waitForTimeout(100);
    await site.open('/schedules?times=1');
    expect((await site.table('Schedules'))[0][2]).toBe('waiting');
    // Its firing then finds nothing to do.
    await schedules.delete('yearly');
    await site.sees('No schedules yet');
  });

  test('failed cells are not done, and Resume forgets them but not the start', async () => {
    const { page } = site;
    await site.open(`/runs/${run}`);
    const started = await page.locator('time').getAttribute('datetime');
    await page.getByRole('button', { name: 'Cancel' }).click();
    await page.getByRole('button', { name: 'Resume' }).waitFor();
    for (const cell of ['0-0-1-0', '0-1-1-0']) await site.fail(run, cell);
    await site.endAsFailed(run);
    await site.sees('2 cells of 4 failed');
    expect(await site.text(PROGRESS)).toBe('0 of 4 cells done, 2 failed 0%');

    let orders = 0;
    let answer = () => {};
    const isSeen = new Promise<void>((resolve) => (answer = resolve));
    await page.route('**/resume', async (route) => {
      orders++;
      await isSeen;
      await route.continue();
    });
    await page.getByRole('button', { name: 'Resume' }).dblclick();
    await page.getByRole('button', { name: 'Resuming…' }).press('Enter');
    answer();
    await page.getByRole('button', { name: 'Cancel' }).waitFor();
    await page.unrouteAll();
    expect(orders).toBe(1);
    expect(await site.text()).not.toMatch(/failed|was away/);
    expect(await page.locator('time').first().getAttribute('datetime')).toBe(started);
  });

  test('a worker finishes the resumed run, and what the reader has opened stays open', async () => {
    const summary = site.page.locator('#spec summary');
    await summary.press('Enter');
    await site.startWorker();
    await site.page.locator('.verdict').waitFor();
    expect(await site.page.locator('#spec[open] summary:focus').count()).toBe(1);
    expect(await site.page.locator(PROGRESS).count()).toBe(0);
    expect(await site.as('ada').status(run)).toMatchObject({ state: 'finished', owner: 'ada' });
  });
}

async function computeProcesses(parent: number): Promise<string[]> {
  const { stdout } = await promisify(execFile)('ps', ['-A', '-ww', '-o', 'ppid=,pid=,args=']);
  return stdout.split('\n').filter((line) => parseInt(line) === parent && line.includes('compute-main'));
}

export function aloneTests(site: Site): void {
  test('two orders to resume start one compute process, and a stopped view no longer vouches for a state', async () => {
    const record = await site.copy((await site.run('five')).run, 'alone');
    await site.store.setRef(`runs/${record.id}`, { ...record, generation: undefined });
    const { page } = site;
    const alone = await site.aloneView();
    await page.goto(`${alone.origin}/view.css?token=${TOKEN}`);
    try {
      const resume = () => alone.fetch(`/runs/${record.id}/resume`, { method: 'POST', redirect: 'manual' });
      expect((await Promise.all([resume(), resume()])).map(({ status }) => status)).toEqual([303, 303]);
      const seen = new Set<string>();
      while (!(await site.store.stat(`outcomes/${record.id}`))) {
        for (const line of await computeProcesses(alone.pid)) seen.add(line);
        await page.waitForTimeout(400);
      }
      expect(seen.size).toBe(1);
      expect(await site.as('ada').status(record.id)).toMatchObject({ state: 'finished' });

      const waiting = await site.copy(record.id, 'busy');
      await site.store.setRef(`runs/${waiting.id}`, { ...waiting, generation: 1 });
      await page.goto(`${alone.origin}/runs/${waiting.id}`);
      expect(await site.text('[data-passing]', page)).toBe('waiting');
    } finally {
      expect(JSON.stringify(await alone.stop())).not.toContain(TOKEN);
    }
    await site.sees(/does not answer.*as it was at/, page);
    expect(await site.text('[data-passing]', page)).toBe('unknown');
  });
}
