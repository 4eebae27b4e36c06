import { readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { loadModel, readDataset, train, type TrainRow } from '../../src/api/index.js';
import type { TaskName } from '../../src/data/tasks/task.js';
import { FILES } from '../support/data.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const project = new Project(scratch());
const home = scratch();
const settings = { ...project.runner.own.settings, home };
const rowsOf = async (file: string, task: TaskName = 'classification'): Promise<TrainRow[]> =>
  (await readDataset(project.at(file), { task })).examples;

test.each(['classification', 'multi-label', 'joint'] as const)(
  'rows for %s give the model that their file does, and leave nothing behind',
  async (task) => {
    const { train: file, dev } = FILES[task];
    const { run, score } = await project.train(file, { dev, effort: 'quick' });
    const model = await train(await rowsOf(file, task), { dev: await rowsOf(dev, task), effort: 'quick', settings });
    const stored = await loadModel(run, { settings: project.runner.own.settings });
    const texts = ['where is my parcel', 'we fly to Bonn'];
    expect([model.task, model.score]).toEqual([task, score]);
    expect(await model.predict(texts)).toEqual(await stored.predict(texts));
    expect(readdirSync(home)).toEqual([]);
  },
);

test('offsets count UTF-16 units, and a saved tagger answers as it did', async () => {
  const rowOf = (before: string, city: string) => {
    const start = before.length;
    return { text: `${before}${city} on Monday`, spans: [{ start, end: start + city.length, type: 'city' as const }] };
  };
  const rows = ['Bonn', 'Bern', 'Oslo', 'Rome'].flatMap((city) => [
    rowOf('😀😀 we fly to ', city),
    rowOf('take the bus to ', city),
  ]);
  const model = await train(rows, { dev: [rowOf('they drive to ', 'Bonn')], model: ['bert-crf'], settings });
  const predictions = await model.predict([rows[0].text]);
  expect(predictions[0].spans).toMatchObject([{ ...rows[0].spans[0], text: 'Bonn' }]);
  await model.save(project.at('tagger'));
  expect(await (await loadModel(project.at('tagger'))).predict([rows[0].text])).toEqual(predictions);
});

test("it takes a large model's rows, names and other texts as values", async () => {
  const model = await train(await rowsOf('train.csv'), {
    ...{ model: ['svm'], effort: 'quick', settings },
    generator: [{ text: 'refund this order', label: 'refund' }],
    unlabelled: ['my parcel is lost'],
    offTopic: ['sing a song'],
    labelNames: { log_in: 'trouble with a password' },
    test: await rowsOf('test.csv'),
  });
  expect(model.newRows).toMatchObject({ written: 1, gain: expect.any(Number) });
  expect(model.trust!.outOfScope).toBeDefined();
});

test('a signal stops it within a step', async () => {
  const stopping = new AbortController();
  const fractions: number[] = [];
  function progress({ fraction }: { fraction?: number }): void {
    if (fraction && fractions.push(fraction)) stopping.abort(new Error('enough'));
  }
  await expect(train(await rowsOf('train.csv'), { settings, progress, signal: stopping.signal })).rejects.toThrow(
    'enough',
  );
  expect(fractions).toHaveLength(1);
});

test.each([
  ['train.csv', {}, 'rows must be an array'],
  [[{ text: 'a', label: 'x' }, { label: 'y' }], {}, 'rows:2: this row needs a text'],
  [[{ text: 'a', spans: [{ start: 0, end: 9, type: 'x' }] }], {}, 'rows:1'],
  [[{ text: 'a', label: 'x' }], { register: 'desk' }, 'register'],
])('%j with %j is refused', async (rows, options, message) => {
  await expect(train(rows as TrainRow[], { ...options, settings })).rejects.toThrow(message);
});
