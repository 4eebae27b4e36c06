import { describe, expect, test } from '@jest/globals';
import { ordersFor, requestsFor } from '../../src/augmenters/large-model/counts.js';
import { trustInLabels } from '../../src/augmenters/large-model/label-noise.js';
import { lineWriter, type Subject } from '../../src/augmenters/large-model/markup.js';
import { promptsFor } from '../../src/augmenters/large-model/prompts.js';
import { candidatesIn } from '../../src/augmenters/large-model/replies.js';
import { range, sum } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { writePrompts } from '../../src/client/prompts.js';
import { labelsIn, POOL, USER, type Example } from '../../src/data/example.js';
import type { TaskName } from '../../src/data/tasks/task.js';
import { floats, toUnitRows } from '../../src/nn/values.js';
import type { Options } from '../../src/runs/options/index.js';
import { DATA } from '../support/data.js';
import { Project } from '../support/project.js';
import { labelled } from '../support/rows.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();

const subjectOf = (task: TaskName, rows: Example[]): Subject => ({
  task,
  rows,
  classes: new Map(labelsIn(rows).map((label) => [label, {}])),
});
const DESK = subjectOf(
  'classification',
  labelled([
    ['track_parcel', ['where is it']],
    ['Refund', ['pay me']],
    ['7', ['seven']],
  ]),
);
const read = (text: string, subject = DESK, finished = true) => candidatesIn({ text, finished }, subject);

describe('replies', () => {
  test.each([
    'Sure! Here you are:\n\n```text\n## track_parcel\n- one\n- -3 degrees\n\n## Refund\n- two\n```\nHope that helps.',
    '**1. Track parcel (2 texts):**\r\n1. "one"\r\n2) -3 degrees\r\n### refund\r\n* two\r\nLet me know if you want more.',
    'Here they are.\ntrack_parcel\none\n-3 degrees\nRefund (continued)\ntwo',
    'A remark\n```\n## track_parcel\none\n-3 degrees\n```\nThe second batch.\n```\n## Refund\ntwo\n```\nDone.',
  ])('%j gives its rows and none of its chatter', (reply) => {
    expect(read(reply).map(({ label, text, fault }) => [label, text, fault])).toEqual([
      ['track_parcel', 'one', undefined],
      ['track_parcel', '-3 degrees', undefined],
      ['Refund', 'two', undefined],
    ]);
  });

  test('rows under an unknown heading get no other class, and near misses get none', () => {
    expect(read('## Refund\n- a\n## cancel\n- b\n## None of these\n- c\n## 7\n- d')).toMatchObject([
      { label: 'Refund' },
      { text: 'b', fault: 'unknown label' },
      { text: 'c', nearMiss: true },
      { label: '7' },
    ]);
  });

  test('a reply that was cut off loses no whole row, and adds no half one', () => {
    const finished = (reply: string) => read(reply, DESK, false).map((each) => each.finished);
    expect(['- one\n- tw', '- one\n- two\n', '- one\n## track_pa'].map((end) => finished(`## Refund\n${end}`))).toEqual(
      [[true, false], [true, true], [true]],
    );
  });

  test('several labels, and mentions with their roles, read back as the prompts show them', () => {
    const sets = subjectOf('multi-label', [{ id: '1', origin: USER, text: 'a => b', labels: ['card', 'new, pin'] }]);
    const spans = [{ start: 3, end: 7, type: 'City', role: 'to' }];
    const trips = subjectOf('joint', [{ id: '1', origin: USER, text: 'to Bonn.', label: 'fly', spans }]);
    for (const subject of [sets, trips]) {
      const [{ id, origin, label, ...row }] = subject.rows;
      expect(read(`## ${label ?? 'card'}\n- ${lineWriter(subject)(subject.rows[0])}`, subject)).toMatchObject([row]);
    }
    expect(read('- hi => none\n- yo => other', sets)).toMatchObject([{ labels: [] }, { fault: 'unknown label' }]);
  });
});

test('77 classes take at most 10 prompts, each of which names them all and is no reply itself', () => {
  const rows = labelled(
    range(77).map((i) => [
      `class_${i}x`,
      range(5).map((k) => `I have a question about the matter number ${i}, part ${k}`),
    ]),
  );
  const subject = subjectOf('classification', rows);
  const prompts = promptsFor(subject, ordersFor(rows), 1, true);
  expect(prompts.length).toBeLessThanOrEqual(10);
  for (const { text } of prompts) expect(labelsIn(rows).filter((label) => !text.includes(label))).toEqual([]);
  expect(
    sum(
      requestsFor([{ label: 'a', count: 1_001 }], rows)
        .flat()
        .map(({ count }) => count),
    ),
  ).toBe(1_001);
});

describe('the filter', () => {
  /** Rows around five centres, a teacher that is right on about two thirds of them, and a share of changed labels. */
  function written(change: (label: number, random: Random) => number) {
    const random = new Random('rows');
    const labels = [...'abcde'];
    const truth = range(400).map((i) => i % 5);
    const near = (noise: number, scale: number) =>
      floats(
        truth.flatMap((own) => range(5).map((k) => scale * (Number(k === own) + noise * random.normal()))),
        [400, 5],
      );
    const given = truth.map((own) => change(own, random));
    const rows = given.map((k) => ({ text: '', label: labels[k], finished: true }));
    const { rate, right } = trustInLabels(
      rows,
      { labels, tags: [], scores: { logits: near(0.65, 2.4) } },
      toUnitRows(near(0.3, 1)),
    );
    const kept = range(400).filter((i) => right[i] >= 0.5);
    return { rate, kept: kept.length, wrong: kept.filter((i) => given[i] !== truth[i]).length };
  }

  test('keeps the hard rows of a good writer', () => {
    expect(written((label) => label).kept).toBeGreaterThan(395);
  });

  test('measures a careless one, and keeps few of its wrong labels', () => {
    const { rate, kept, wrong } = written((label, random) =>
      random.float() < 0.3 ? (label + 1 + random.int(4)) % 5 : label,
    );
    expect(rate).toBeCloseTo(0.3, 1);
    expect([kept > 250, wrong < 0.06 * kept]).toEqual([true, true]);
  });

  test('does not let rows whose labels are all shifted vouch for each other', () => {
    expect(written((label) => (label + 1) % 5).kept).toBeLessThan(40);
  });
});

describe('a file as the generator', () => {
  const REPLIES = [
    '## refund\n- my money back now please\n- refund this order',
    '## track_parcel\n- where is my parcel today',
  ]
    .map((reply) => ['Sure!', '```', reply, '```\n'].join('\n'))
    .join('');
  const SVM: Options = { model: ['svm'], effort: 'quick' };

  test('prompts hold no personal value, and train and augment take the same rows from the replies', async () => {
    const project = new Project(scratch()).write({
      'replies.md': REPLIES,
      'train.csv': `${DATA['train.csv']}write to zq.wombat@post.test,log_in\n`,
    });
    const { settings } = project.runner.own;
    await writePrompts(project.at('train.csv'), { output: project.at('prompts.md') }, 'next', {}, settings);
    expect(project.read('prompts.md')).toContain('write to ');
    expect(project.read('prompts.md')).not.toContain('wombat');

    const generator = project.at('replies.md');
    const { newRows, results } = await project.train('train.csv', { ...SVM, generator });
    const { written, provenancePath } = await project.augment('train.csv', { effort: 'quick', generator });
    expect([newRows, results.length]).toEqual([{ written: 3, kept: written }, 1]);
    expect(project.runner.computed('filterWritten')).toHaveLength(1);
    expect(project.read(provenancePath)).toContain('lambada');
  });

  test('a test row among its rows is not scored, and no row of the training file is', async () => {
    const project = new Project(scratch());
    const generator = project.write({ 'rows.csv': DATA['test.csv'].split('\n').slice(0, 2).join('\n') }).at('rows.csv');
    const result = await project.train('train.csv', { ...SVM, generator, test: 'test.csv' });
    expect(result.overlap).toBe(result.newRows!.kept);
    expect(await project.train('train.csv', { ...SVM, generator, shots: [3] })).toMatchObject({
      scoredOn: 'cross-validation',
    });
    await expect(project.compare('train.csv', { ...SVM, generator })).rejects.toThrow('needs --test');
    await expect(project.train('train.csv', { ...SVM, generator, register: 'desk' })).rejects.toThrow('needs --test');
  });

  test('its out-of-scope rows are near misses, and no class', async () => {
    const project = new Project(scratch()).write({
      'rows.csv': 'text,label\nrefund this order,refund\nsing a song,oos\n',
    });
    const { newRows } = await project.train('train.csv', { ...SVM, generator: project.at('rows.csv') });
    const [{ result }] = project.runner.computed('screenWritten');
    expect(newRows!.written).toBe(1);
    expect(await project.store.getJson(result.nearMisses as string)).toMatchObject([{ text: 'sing a song' }]);
  });

  test('unlabelled texts are learnt from too, as labelled by a teacher that knows its rows', async () => {
    const project = new Project(scratch()).write({
      'replies.md': REPLIES,
      'pool.txt': 'my parcel is lost\nmoney back\n',
    });
    const options = { ...SVM, generator: project.at('replies.md'), unlabelled: 'pool.txt' };
    const { newRows } = await project.train('train.csv', options);
    const [{ inputs, result }] = project.runner.computed('teachTexts');
    const added = await project.store.getJson<Example[]>(result.added as string);
    expect(inputs.names).toBe(project.runner.computed('filterWritten')[0].result.added);
    expect(added.filter(({ origin }) => origin === POOL)).toHaveLength(2);
    expect(added.filter(({ trusted }) => trusted)).toHaveLength(newRows!.kept);
    expect(project.runner.computed('train').map((call) => call.inputs.added)).toContain(result.added);
  });

  test('the range of a score without its rows reaches higher than that of a model without them', async () => {
    const project = new Project(scratch()).write({ 'replies.md': REPLIES });
    const { score: without } = await project.train('train.csv', SVM);
    const { score } = await project.train('train.csv', { ...SVM, generator: project.at('replies.md') });
    expect(score).toEqual({ ...without, high: expect.closeTo(without!.high + 0.4 * (100 - without!.high)) });
  });

  test('one with no row is refused', async () => {
    const project = new Project(scratch()).write({ 'replies.md': 'Sorry, I cannot help with that.' });
    await expect(project.train('train.csv', { ...SVM, generator: project.at('replies.md') })).rejects.toThrow(
      'has no row',
    );
  });
});
