import { expect, test } from '@jest/globals';
import { signed } from '../../src/runs/report/result-columns.js';
import type { Site } from './site.js';

export function compareTests(site: Site): void {
  const open = (a: string, b: string) => site.open(`/compare?run=${a}&run=${b}`);

  test('runs of two sizes are paired by method, on the seed and rows that both scored', async () => {
    const [a, b] = await Promise.all([site.run('three'), site.run('five')]);
    await open(a.run, b.run);
    expect(await site.table('What differs')).toEqual([
      ['Trained on', '24 rows', '40 rows'],
      ['Shots', '3', '5'],
      ['Seeds', '1, 2', '1'],
      ['Offered to', 'desk@staging', 'desk@production'],
    ]);
    expect(await site.table('What they share')).toContainEqual(['Files', 'rows.csv, test.csv']);
    const scores = await site.table('Scores');
    expect(scores[0].slice(1, 3)).toEqual([
      expect.stringContaining('your model'),
      expect.stringContaining('your model'),
    ]);
    const difference = b.results[1].accuracy.mean - a.results[1].bySeed[0].accuracy;
    const [, first, second, shown, range, scope] = scores.find(([title]) => title === 'svm with eda')!;
    const [scoreOfA, scoreOfB] = [first, second].map((cell) => Number(/[\d.]+/.exec(cell)![0]));
    expect(scoreOfB - scoreOfA).toBeCloseTo(difference);
    expect([shown, scope]).toEqual([signed(difference), '100 rows, 1 seed']);
    const [low, high] = range.split(' to ').map(Number);
    expect(low < difference && difference < high).toBe(true);

    await site.leave(() => site.page.getByRole('link', { name: 'svm with eda', exact: true }).press('Enter'));
    const [better, worse] = (await site.text('h3')).match(/\d+/g)!.map(Number);
    expect(better - worse).toBeCloseTo(difference);
  });

  test('a grid and a single run share their equal settings and cells', async () => {
    await open((await site.run('grid')).run, (await site.run('three')).run);
    const differing = (await site.table('What differs')).map(([setting]) => setting);
    expect(differing).toEqual(['Grid', 'Files', 'Trained on', 'Shots', 'Chosen on', 'Offered to']);
    expect((await site.table('Scores')).slice(1).map(([title, , , difference]) => [title, difference])).toEqual([
      ['svm with none, 3 rows a class', '+0.0'],
      ['svm with eda (p 0.1), 3 rows a class', '+0.0'],
    ]);
    expect(await site.table('Only in A')).toHaveLength(1);
  });

  test("a failed run's finished cells count, and other rows are not tested", async () => {
    const { run } = await site.run('five');
    const record = await site.copy(run, 'half failed');
    await site.fail(record.id, '0-0-1-0');
    await site.endAsFailed(record.id);
    await open(record.id, run);
    expect((await site.table('Scores')).map((row) => [row[0], row[3]])).toEqual([['svm with none', '+0.0']]);

    // The same ids and labels, with other texts.
    const [sample] = record.specs[0].samples;
    const rows = await site.store.getJson<{ text: string }[]>(sample.test!);
    const other = await site.store.putJson(rows.map((row) => ({ ...row, text: `${row.text} again` })));
    const specs = [{ ...record.specs[0], samples: [{ ...sample, test: other }] }];
    await site.store.setRef(`runs/${record.id}`, { ...record, specs });
    await open(record.id, run);
    expect((await site.table('Scores'))[0][5]).toBe('different rows, so not tested');
    expect(await site.text('[aria-label="What differs"]')).toContain(
      '100 rows of the test file, but not the same ones',
    );
  });

  test('ticks outlast a search and paging, and one tick leads back to the list', async () => {
    const { page } = site;
    const { run } = await site.run('three');
    await site.pad(run, 50);
    await site.open(`/compare?run=${run}`);
    expect(await site.text('h1')).toBe('Runs');
    await site.open('/?q=desk+10+ada');
    await page.getByLabel(`Compare desk 10 ${run}`).press('Space');
    const compare = page.getByRole('button', { name: 'Compare' });
    expect(await compare.isDisabled()).toBe(true);
    await page.getByLabel('Search').fill('');
    await site.leave(() => page.keyboard.press('Enter'));
    expect(await page.getByLabel(`Compare desk 10 ${run}`).isChecked()).toBe(true);
    await site.leave(() => page.getByRole('link', { name: 'Next' }).press('Enter'));
    await page.getByRole('checkbox').last().press('Space');
    await site.leave(() => compare.press('Enter'));
    expect(await site.texts('.columns > section > h2')).toEqual(['A: desk 10', expect.stringMatching(/^B: old/)]);
  });
}
