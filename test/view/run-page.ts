import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { htmlCommand } from '../../src/cli/html-report.js';
import { methodTitle } from '../../src/pipelines/cells.js';
import { readOutcome, saveOutcome } from '../../src/runs/records.js';
import { LABEL, type Site } from './site.js';

const countIn = (headings: string, word: string) => Number(new RegExp(`${word}: (\\d+)`).exec(headings)![1]);

export function runPageTests(site: Site): void {
  test('it opens on the mistakes of the best, and counts the rows as the scores do', async () => {
    const { run, best, results, rows } = await site.run('five');
    await site.open(`/runs/${run}`);
    expect(await site.text('.verdict')).toMatch(/eda (helped|hurt|made no clear difference to) svm/);
    expect(await site.text('#mistakes h2')).toBe(`Mistakes of ${methodTitle(best)}`);
    expect((await site.table('Scores by class')).map(([label]) => label)).toContain(LABEL);
    const { accuracy } = results.find(({ augmenter }) => augmenter === best.augmenter)!;
    expect(100 * (1 - countIn(await site.text('h3'), 'wrong') / rows)).toBeCloseTo(accuracy.mean);
    expect((await site.texts('[aria-label$="gets wrong"] li'))[0]).toMatch(/^.+ Should be .+ Predicted .+$/);

    await site.page.getByLabel('Method').selectOption({ label: 'svm with eda' });
    await site.leave(() => site.page.getByRole('button', { name: 'Show' }).press('Enter'));
    const headings = await site.text('h3');
    const net = countIn(headings, 'fixed') - countIn(headings, 'broke');
    expect((100 * net) / rows).toBeCloseTo(results[1].comparison!.difference);
  });

  test('a size that takes the whole file says so, with no spread that was not measured', async () => {
    await site.open(`/runs/${(await site.run('grid')).run}`);
    expect(await site.text('.verdict')).toContain('at all 8 rows a class');
    const sizes = await site.texts('[aria-label="Score by training size"] [aria-label="x-axis tick label"] text');
    expect(sizes).toEqual(['3', 'all 8']);
    const plain = (await site.table('Results')).filter((row) => row[2].startsWith('none'));
    expect(plain.map((row) => [row[0], row[5].includes('±')])).toEqual([
      ['3', true],
      ['all 8', false],
    ]);
  });

  test('long settings leave the verdicts in view, names stay whole, and print hides no row', async () => {
    const { run, ...report } = await site.run('grid');
    const record = await site.copy(run, 'long settings', true);
    const variant = { generator: 'an-organisation/a-language-model-of-360M-parameters-instruct', perClass: 100 };
    const lengthen = (_: string, value: unknown) => (JSON.stringify(value) === '{"p":0.1}' ? variant : value);
    const lengthened = <T>(value: T) => JSON.parse(JSON.stringify(value, lengthen)) as T;
    await site.store.setRef(`runs/${record.id}`, lengthened(record));
    const outcome = { ...(await readOutcome(site.store, run)), report: await site.store.putJson(lengthened(report)) };
    await saveOutcome(site.store, record.id, { ...outcome, state: 'finished' });

    const { page } = site;
    await site.open(`/runs/${record.id}?result=3`);
    const overflowing = (selector: string, side: 'Width' | 'Height') =>
      page.evaluate(
        `[...document.querySelectorAll('${selector}')].filter((e) => e.scroll${side} > e.client${side} + 1).length`,
      );
    for (const width of [390, 1280]) {
      await page.setViewportSize({ width, height: 720 });
      expect(await overflowing('html, [aria-label="Results"]', 'Width')).toBe(0);
      const name = page.locator('[aria-label="Scores by class"] .text', { hasText: 'reschedule_delivery' });
      expect((await name.boundingBox())!.height).toBeLessThan(30);
    }
    expect((await page.getByLabel('Method').boundingBox())!.width).toBeGreaterThan(600);
    expect(await overflowing('.scroll', 'Height')).toBeGreaterThan(0);
    await page.emulateMedia({ media: 'print' });
    expect(await overflowing('.scroll', 'Height')).toBe(0);
    await page.emulateMedia({ media: null });
  });

  test('gains by class of partial results are taken on the seeds that both methods have', async () => {
    const { run } = await site.run('three');
    const { id } = await site.copy(run, 'partial');
    await site.store.delete(`cells/${id}/0-1-1-0`);
    const gains = async () => {
      await site.open(`/runs/${id}?result=1`);
      return (await site.table('Scores by class')).map(([label, , gain]) => [label, gain]);
    };
    const unequal = await gains();
    await site.store.delete(`cells/${id}/0-1-0-0`);
    expect(unequal).toHaveLength(8);
    expect(unequal).toEqual(await gains());
  });

  test('the report is one file that loads nothing, has the best, and owns up to its quotes', async () => {
    const { run, best, verdictOn } = await site.run('five');
    const stdout = await site.printed(() => htmlCommand(run, site.path('report.html'), {}));
    expect(stdout).toContain('It quotes test rows');
    expect(site.folder.read('report.html')).not.toMatch(/<script|(src|href)="(?!data:)/);
    await site.page.goto(pathToFileURL(site.path('report.html')).href);
    const titles = [best, verdictOn!].map((method) => `Mistakes of ${methodTitle(method)}`);
    expect(await site.texts('.method h2')).toEqual([...new Set(titles)]);
    expect(await site.text()).toContain(LABEL);
  });
}
