import { expect, test } from '@jest/globals';
import { createSchedule } from '../../src/registry/schedules.js';
import type { Site } from './site.js';

export function outageTests(site: Site): void {
  test('results and schedules still show, and an order says why it failed', async () => {
    const { id } = await site.copy((await site.run('five')).run, 'stranded');
    const timing = { cron: '@daily', timezone: 'UTC', paused: false };
    const methods = { models: [], augmenters: [] };
    const options = { register: 'desk', device: 'cpu' as const };
    await createSchedule(site.store, {
      name: 'nightly',
      command: 'train',
      ...timing,
      file: 's3://tenfold/rows.csv',
      options,
      methods,
    });
    await site.team.stopWorkers();
    for (const { key } of await site.store.list('workers')) await site.store.delete(key);
    await site.team.stack.killTemporal();

    const other = await site.openPage();
    expect(await (await site.open('/schedules', other))!.text()).toMatch(/nightly[^]*asking Temporal/);
    await site.open(`/runs/${id}`);
    expect(await site.table('Results')).toHaveLength(2);
    await site.page.getByRole('button', { name: 'Cancel' }).click();
    await site.sees('Cancel did not work. No Temporal server answers');
    await site.sees('No Temporal server answers', other);
    expect(await site.text('[aria-label="Schedules"] td:nth-child(3)', other)).toBe('unknown');
  });
}
