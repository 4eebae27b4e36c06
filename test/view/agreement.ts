// A page says what the terminal and --json say.
import { expect, test } from '@jest/globals';
import type { RunResult } from '../../src/client/tenfold.js';
import type { Options } from '../../src/runs/options/index.js';
import { headlineLines } from '../../src/runs/report/headline.js';
import { DATA, FILES } from '../support/data.js';
import { Project } from '../support/project.js';
import type { Site } from './site.js';

const PHONE = { width: 390, height: 720 };
const LONG_NAME = 'a_name_that_goes_on_'.repeat(5);

export function agreementTests(site: Site): void {
  let project: Project | undefined;

  /** Tiny models, trained in this process into the team's store. */
  const tiny = () => (project ??= new Project(site.path('tiny'), site.team.stack.env));

  const train = (file: string, options: Options) => tiny().train(file, { model: ['svm'], ...options });
  const compare = (a: RunResult, b: RunResult) => site.open(`/compare?run=${a.run}&run=${b.run}`);

  test.each(Object.entries(FILES))('each figure of a %s model is that of --json', async (task, files) => {
    const { run } = await tiny().train(files.train, { test: files.test, dev: files.dev, name: `walk ${task}` });
    const json = JSON.parse((await site.folder.run('report', run, '--json')).stdout) as Required<RunResult>;
    const score = json.score.mean.toFixed(1);
    await site.open(`/runs/${run}`);
    const card = await site.text('#verdict');
    for (const line of headlineLines(json)) expect(card).toContain(line.replace(/^Next: /, ''));
    expect(card).toContain(score);
    expect(card).toContain(`${json.score.low.toFixed(1)} to ${json.score.high.toFixed(1)}`);

    const [{ byLabel, byType = [] }] = json.results;
    const tables = await site.page.locator('[aria-label^="Scores by"]').all();
    const names = await Promise.all(tables.map((table) => table.getAttribute('aria-label')));
    const shown = (await Promise.all(names.map((name) => site.table(name!)))).flat();
    const figures = [...byLabel, ...byType].map(({ label, f1, precision, recall, support }) => [
      label,
      ...[f1, precision, recall].map((figure) => figure.toFixed(1)),
      String(support),
    ]);
    expect(shown.sort()).toEqual(figures.sort());

    await site.open(`/?q=${run}`);
    expect(await site.text('tbody')).toContain(score);
  });

  test('the score of a run with several seeds is that of the model that it ships', async () => {
    const { run, results, best } = await site.run('three');
    const { stdout } = await site.folder.run('evaluate', run, 'test.csv', '--json');
    const { accuracy } = JSON.parse(stdout) as { accuracy: number };
    expect(best.score!.mean).toBeCloseTo(accuracy);
    await site.open(`/runs/${run}`);
    expect(await site.text('#verdict')).toContain(`accuracy is ${accuracy.toFixed(1)}`);
    expect(await site.text('#verdict')).not.toMatch(/--seeds|FILE|TEXTS|may be wrong/);
    const marked = (await site.table('Results')).findIndex((row) => row.join().includes('your model'));
    expect(results[marked].augmenter).toBe(best.augmenter);
  });

  test('a target is a setting that differs, a flat curve has an axis, and silence has a reason', async () => {
    const rows = DATA['train.csv'].split('\n').slice(1, -1);
    tiny().write({
      'easy.csv': ['text,label', ...[1, 2, 3].flatMap((i) => rows.map((row) => `${i} ${row}`))].join('\n'),
    });
    const withTarget = (targetAccuracy: number) =>
      train('train.csv', { dev: 'easy.csv', targetAccuracy, register: 'shy' });
    const low = await withTarget(70);
    const high = await withTarget(90);
    await compare(low, high);
    expect(await site.table('What differs')).toEqual([['Target accuracy', '70%', '90%']]);

    await site.open(`/runs/${high.run}`);
    const ticks = await site.texts('#curves [aria-label="y-axis tick label"] text');
    expect(new Set(ticks).size).toBeGreaterThan(2);

    await site.open('/models/shy');
    await site.page.getByLabel('Try a text').fill('zebra');
    await site.leave(() => site.page.keyboard.press('Enter'));
    expect(await site.text('#answer')).toContain('It gives no answer');
  });

  test('joint models are compared on their entities too', async () => {
    const { train: file, test } = FILES.joint;
    const a = await tiny().train(file, { test });
    const b = await tiny().train(file, { test, shots: [1] });
    await compare(a, b);
    const [[, ...cells]] = await site.table('Scores');
    expect(cells.slice(0, 2)).toEqual([a, b].map(({ score }) => `your model ${score!.mean.toFixed(1)}`));
    expect(await site.text()).toContain('exact match');
  });

  test('test rows that are training rows count nowhere, and a refused model does not claim its name', async () => {
    tiny().write({
      'overlap.csv': DATA['test.csv'] + DATA['train.csv'].split('\n')[1],
      'shifted.csv': DATA['train.csv'].replace(/,(refund|log_in)$/gm, (_, label) =>
        label === 'refund' ? ',log_in' : ',refund',
      ),
    });
    await train('train.csv', { test: 'test.csv', register: 'kept' });
    const { run, rows } = await train('shifted.csv', { test: 'overlap.csv', register: 'kept' });
    await site.open(`/runs/${run}`);
    const counts = (await site.text()).match(/\d+(?= (test rows|rows of the test file))/g);
    expect(new Set(counts)).toEqual(new Set([String(rows)]));
    expect(await site.text('#verdict')).toMatch(/When the run finished: .*(stays|not promoted)/);
  });

  test('long class names and tags fit a phone', async () => {
    tiny().write({ 'long.csv': DATA['train.csv'].replaceAll(',refund', `,${LONG_NAME}`) });
    const { run } = await train('long.csv', { tag: [LONG_NAME] });
    await site.page.setViewportSize(PHONE);
    for (const path of [`/runs/${run}`, `/?q=${run}`]) {
      await site.open(path);
      expect(await site.text()).toContain(LONG_NAME);
      expect(await site.page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.width);
    }
  });
}
