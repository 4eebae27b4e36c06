// What becomes of texts and answers, whatever the model makes of them. The encoder is a tiny one.
import { existsSync, readdirSync, renameSync, rmSync, utimesSync } from 'node:fs';

import { beforeEach, expect, test } from '@jest/globals';
import { range } from '../../src/base/collections.js';
import { hashOf } from '../../src/base/hash.js';
import { readSettings, type Settings } from '../../src/base/settings.js';
import {
  findSuspects,
  openSession,
  suggestTexts,
  takeAnswers,
  type LabellingOptions,
} from '../../src/client/labelling.js';
import { readDataset } from '../../src/formats/dataset.js';
import type { Example } from '../../src/data/example.js';
import { rowId, textId, type Answer } from '../../src/labelling/answer.js';
import { checkedAnnotations } from '../../src/labelling/checked-answer.js';
import { ActiveLearner } from '../../src/labelling/active-learner.js';
import { HOLD_MS, Holds } from '../../src/labelling/holds.js';
import { LabelledOutput } from '../../src/labelling/labelled-file.js';
import { encodersFor, poolOf, readSources } from '../../src/labelling/pool.js';
import { releasing } from '../../src/nn/program.js';
import { servicesFor } from '../../src/runs/services.js';
import { findGarbage, removeGarbage } from '../../src/runs/garbage.js';
import { DATA } from '../support/data.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const POOL = DATA['texts.txt'].trim().split('\n');
const STAMP = { kind: 'labelled', by: 'ada', at: '' } as const;

let project: Project;
let settings: Settings;

beforeEach(() => {
  project = new Project(scratch());
  settings = readSettings({ ...project.env, TENFOLD_HOME: project.at('.tenfold'), TENFOLD_USER: 'ada' });
});

const next = (file: string | undefined, output: string, options: LabellingOptions = {}) =>
  suggestTexts(file && project.at(file), {
    settings,
    unlabelled: project.at('texts.txt'),
    output: project.at(output),
    next: 10,
    ...options,
  });
const take = (file: string, answers: string) =>
  takeAnswers(project.at(file), { settings, answers: project.at(answers) });
const textsOf = ({ texts }: { texts: { text: string }[] }) => texts.map(({ text }) => text).sort();
const rowsIn = async (name: string) => (await readDataset(project.at(name))).examples;

test('no text is offered twice, nor one that is in the file or the test file, however it is spelt', async () => {
  const others = ['Where is my PARCEL?', 'where is my order!', 'Is my parcel late?', ''];
  project.write({ 'texts.txt': [...POOL, ...others].join('\n') });
  expect(textsOf(await next('train.csv', 'next.csv', { test: project.at('test.csv') }))).toEqual(POOL.toSorted());
});

test.each([
  ['train.csv', 'next.xlsx', undefined],
  ['train.csv', 'next.jsonl', 'doccano'],
  ['train.conll', 'next.conll', undefined],
  ['train.sets.jsonl', 'next.jsonl', undefined],
  ['train.joint.jsonl', 'next.yml', undefined],
])('suggestions for %s in %s are not the rows of the user', async (file, output, to) => {
  const written = await next(file, output, { to });
  const rows = await rowsIn(output);
  expect(textsOf({ texts: rows })).toEqual(textsOf(written));
  expect(rows.map(({ origin }) => origin)).toEqual(POOL.map(() => 'suggested'));
});

test('Label Studio gets them as predictions, which are no answers', async () => {
  const { texts } = await next('train.csv', 'next.json', { to: 'label-studio' });
  expect((JSON.parse(project.read('next.json')) as unknown[])[0]).toMatchObject({
    data: { text: texts[0].text },
    annotations: [],
    predictions: [{ result: [{ value: { choices: [texts[0].suggested] } }] }],
  });
  await expect(take('train.csv', 'next.json')).rejects.toThrow('no row has an answer');
});

test('an output that is an input, or that cannot hold the task, is refused', async () => {
  await expect(next('train.csv', 'train.csv', { force: true })).rejects.toThrow('never overwritten');
  await expect(next('train.conll', 'next.csv')).rejects.toThrow('entities cannot be written as csv');
});

test('a row with several labels, or with an intent and mentions, is suspected too', async () => {
  const verdictOn = async (file: string, row: Omit<Example, 'id' | 'origin'>) => {
    project.write({ [file]: `${project.read(file)}${JSON.stringify(row)}\n` });
    const { suspects } = await findSuspects(project.at(file), { settings, count: 3 });
    return suspects.find(({ text }) => text === row.text);
  };
  const text = 'I cannot reset my password';
  expect(await verdictOn('train.sets.jsonl', { text, labels: [] })).toMatchObject({ label: [], suggested: ['log_in'] });
  const tagged = ({ text, label }: Pick<Example, 'text' | 'label'>) => ({
    ...{ text, label },
    spans: Array.from(text.matchAll(/money/g), ({ index }) => ({ start: index, end: index + 5, type: 'thing' })),
  });
  project.write({
    'joint.jsonl': (await rowsIn('train.csv')).map((row) => `${JSON.stringify(tagged(row))}\n`).join(''),
  });
  const wrong = tagged({ text: 'please refund my money back', label: 'log_in' });
  const { spans } = wrong;
  const joint = await verdictOn('joint.jsonl', wrong);
  expect(joint).toMatchObject({ label: 'log_in', suggested: 'refund', spans, suggestedSpans: spans });
});

test('names alone are enough', async () => {
  project.write({ 'names.txt': 'refund\nparcel\n' });
  const { texts } = await next(undefined, 'next.csv', { labelNames: project.at('names.txt') });
  expect(texts).toHaveLength(POOL.length);
  for (const { suggested } of texts) expect(['refund', 'parcel']).toContain(suggested);
  const sets = await next(undefined, 'next.jsonl', { labelNames: project.at('names.txt'), task: 'multi-label' });
  expect(sets.texts).toHaveLength(POOL.length);
  for (const { suggested } of sets.texts) expect([['refund'], ['parcel']]).toContainEqual(suggested);
});

test("checked rows become the user's own, and outlast gc and an edit of the file", async () => {
  await next('train.csv', 'next.csv');
  project.write({ 'next.csv': `text,label\n${POOL[0]},track_parcel\n${POOL[1]},refund\n${POOL[2]},\n` });
  expect(await take('train.csv', 'next.csv')).toMatchObject({ path: project.at('train.labelled.csv'), added: 2 });
  expect(project.read('train.csv')).toBe(DATA['train.csv']);
  expect(project.read('train.labelled.csv')).toContain(DATA['train.csv']);
  expect((await rowsIn('train.labelled.csv')).slice(12)).toEqual(
    expect.arrayContaining([expect.objectContaining({ text: POOL[1], label: 'refund', origin: 'user' })]),
  );
  expect(project.refs<Answer>('answers').map(({ by }) => by)).toEqual(['ada', 'ada']);

  await removeGarbage(project.store, await findGarbage(project.store));
  project.write({ 'edited.csv': DATA['train.csv'].replace('track my order', 'track it') });
  rmSync(project.at('train.csv'));
  expect(textsOf(await next('edited.csv', 'more.csv'))).toEqual(POOL.slice(2).sort());
  // Other rows are another job, although they have the same classes.
  expect(textsOf(await next('test.csv', 'other.csv'))).toEqual(POOL.toSorted());
});

const FILMS = ['a dull film', 'a fine film'];
const HOTELS = ['a dull hotel', 'a fine hotel'];
const answersTo = (texts: string[]) => `text,label\n${texts.map((text) => `${text},refund\n`).join('')}`;
const textsIn = async (path: string) => (await readDataset(path)).examples.map(({ text }) => text);

test.each([
  ['files that overlap', 'train.csv', 'copy.csv', false],
  ['one file with two results', 'train.csv', 'train.csv', true],
  ['the same names', undefined, undefined, false],
])('two jobs with %s keep their own answers', async (_, first, second, hasOutput) => {
  project.write({ 'copy.csv': DATA['train.csv'], 'names.txt': 'refund\nparcel\n' });
  const run = async (file: string | undefined, name: string, texts: string[]) => {
    project.write({ [`${name}.txt`]: texts.join('\n'), [`${name}-checked.csv`]: answersTo(texts) });
    const options = { settings, labelNames: file ? undefined : project.at('names.txt') };
    const output = hasOutput ? project.at(`${name}.csv`) : undefined;
    const pool = { ...options, unlabelled: project.at(`${name}.txt`) };
    if (output) await (await openSession(project.at(file!), { ...pool, output })).close();
    await next(file, `${name}-next.csv`, pool);
    const answers = project.at(`${name}-checked.csv`);
    return (await takeAnswers(file && project.at(file), { ...options, answers, output })).path;
  };
  const paths = [await run(first, 'films', FILMS), await run(second, 'hotels', HOTELS)];
  const added = async (path: string) => (await textsIn(path)).filter((text) => /film|hotel/.test(text)).sort();
  expect(await Promise.all(paths.map(added))).toEqual([FILMS, HOTELS]);
});

test('answers that an earlier release stored open with their own job, and with no other', async () => {
  const { task, rows } = await readSources(project.at('train.csv'), {}, () => undefined);
  const record = { task, marks: rows.map(rowId).sort() };
  const id = hashOf(record).slice(0, 12);
  await project.store.createRef(`labelling/${id}`, record);
  const answer: Answer = { ...STAMP, id: textId(POOL[0]), text: POOL[0], label: 'refund' };
  await project.store.createRef(`answers/${id}/${answer.id}-1`, answer);

  project.write({ 'copy.csv': DATA['train.csv'], 'hotels.txt': HOTELS.join('\n'), 'hotels.csv': answersTo(HOTELS) });
  await next('copy.csv', 'other.csv', { unlabelled: project.at('hotels.txt') });
  expect(await take('copy.csv', 'hotels.csv')).toMatchObject({ added: 2 });
  expect(textsOf(await next('train.csv', 'next.csv'))).toEqual(POOL.slice(1).sort());
  project.write({ 'next.csv': answersTo([POOL[1]]) });
  expect((await textsIn((await take('train.csv', 'next.csv')).path)).slice(12)).toEqual(POOL.slice(0, 2));
});

test.each([
  ['goes on from it', 'train.labelled.csv'],
  ['moves it over the file', 'train.csv'],
  ['writes over it', 'train.csv'],
])('a row stays deleted from the result when the user %s', async (how, file) => {
  project.write({ 'first.csv': answersTo(FILMS), 'second.csv': answersTo([...FILMS, ...HOTELS]) });
  await take('train.csv', 'first.csv');
  project.write({ 'train.labelled.csv': project.read('train.labelled.csv').replace(`${FILMS[1]},refund\n`, '') });
  if (how.startsWith('moves')) renameSync(project.at('train.labelled.csv'), project.at(file));
  for (const force of [how.startsWith('writes'), false]) {
    const { path } = await takeAnswers(project.at(file), { settings, answers: project.at('second.csv'), force });
    expect((await textsIn(path)).slice(12).sort()).toEqual([FILMS[0], ...HOTELS].sort());
  }
});

test('a result in another format says which rows it lacks', async () => {
  const row = (text: string, end: number) => `${JSON.stringify({ text, spans: [{ start: 3, end, label: 'city' }] })}\n`;
  project.write({
    'spans.jsonl': row('to Bonn', 7) + row('to Oslo', 7) + row('to Rome', 70),
    'new.jsonl': row('to Graz', 7),
  });
  const options = { settings, answers: project.at('new.jsonl'), output: project.at('out.json') };
  expect((await takeAnswers(project.at('spans.jsonl'), options)).notes).toEqual([
    'Left out 1 row because a span is broken.',
  ]);
});

test('corrections take the place of their rows, and only confirmed texts are added', async () => {
  const sources = await readSources(project.at('train.csv'), {}, () => undefined);
  const [first, second, third] = sources.rows;
  const answers: Answer[] = [
    { ...first, ...STAMP, id: rowId(first), corrects: true, label: 'refund' },
    { ...second, ...STAMP, id: rowId(second), corrects: true, kind: 'off-topic' },
    { ...third, ...STAMP, id: rowId(third), corrects: true, kind: 'skipped' },
    { ...STAMP, id: 'a', text: '=1+1, "twice"', label: 'sums' },
    { ...STAMP, id: 'b', text: 'passed over', kind: 'skipped' },
  ];
  const output = new LabelledOutput(sources, {}, { cache: settings.cache }, project.at('train.labelled.csv'));
  expect(await output.write(answers)).toMatchObject({ added: 1, corrected: 2 });
  const pairs = (rows: { text: string; label?: string }[]) => rows.map(({ text, label }) => [text, label]);
  expect(pairs(await rowsIn('train.labelled.csv'))).toEqual(pairs([answers[0], ...sources.rows.slice(2), answers[3]]));
  expect(project.read('train.labelled.off-topic.txt')).toBe(`${second.text}\n`);

  await output.write([]);
  expect(project.read('train.labelled.csv')).toBe(DATA['train.csv']);
  expect(existsSync(project.at('train.labelled.off-topic.txt'))).toBe(false);
  project.write({ 'train.labelled.csv': 'my own edits' });
  await expect(output.write(answers)).rejects.toThrow('has changed since');
});

test('only random texts measure the model, which never learns from them or chooses them', async () => {
  const sources = await readSources(project.at('train.csv'), {}, () => undefined);
  const pool = range(50).map((i) => ({ id: textId(`refund ${i}`), text: `please refund my money ${i}` }));
  const material = poolOf(sources, await encodersFor(servicesFor(settings), sources.task, sources.rows), pool);
  await releasing(new ActiveLearner(material), async (coach) => {
    await coach.readPool();
    const { chosen, random } = await coach.advise(await coach.learn([]), 50);
    expect(random.map(({ id }) => id)).toEqual(pool.slice(0, 10).map(({ id }) => id));
    expect(chosen.map(({ id }) => id).sort()).toEqual(
      pool
        .slice(10)
        .map(({ id }) => id)
        .sort(),
    );

    const hard = chosen.slice(0, 20).map((offer): Answer => ({ ...offer, ...STAMP, label: 'refund' }));
    expect((await coach.advise(await coach.learn(hard), 1)).estimate).toBeUndefined();
    const drawn = random.map((offer, i): Answer => ({
      ...offer,
      ...STAMP,
      label: i < 7 ? 'refund' : 'log_in',
      random: true,
    }));
    const lesson = await coach.learn([...hard, ...drawn]);
    expect(lesson.taught).toHaveLength(sources.rows.length + sources.names.length + hard.length);
    expect((await coach.advise(lesson, 1)).estimate).toMatchObject({ mean: 70, rows: 10 });
  });
});

test('of many who ask for a text one gets it, and another only once the hold has run out', async () => {
  const race = () => Promise.all(range(6).map((i) => new Holds(project.store, 'job').take('text', `seat ${i}`)));
  const first = await race();
  expect(first.filter(Boolean)).toHaveLength(1);
  expect(await race()).toEqual(first);
  const folder = '.tenfold/store/holds/job';
  const past = new Date(Date.now() - 2 * HOLD_MS);
  for (const name of readdirSync(project.at(folder))) utimesSync(project.at(`${folder}/${name}`), past, past);
  expect(await new Holds(project.store, 'job').take('text', 'late')).toBe(true);
  expect(await race()).not.toContain(true);
});

test('an answer is spelt as the known labels are, and a bad one is refused', () => {
  const names = { labels: ['refund'], types: ['city'] };
  const subject = { text: 'to Bonn' };
  expect(checkedAnnotations('classification', { label: ' Refund ', spans: [] }, subject, names)).toEqual({
    label: 'refund',
  });
  for (const label of ['', 'a\nb', 7, undefined])
    expect(() => checkedAnnotations('classification', { label }, subject, names)).toThrow(/name has|Choose/);
  const city = (start: number, end: number) => ({ start, end, type: 'city' });
  for (const spans of [[city(3, 8)], [city(-1, 2)], [city(3, 3)], [city(0, 4), city(3, 7)]])
    expect(() => checkedAnnotations('ner', { spans }, subject, names)).toThrow('Mentions must');
});

test('check prints suspects as JSON, and label suggests the command that confirms its texts', async () => {
  project.write({ 'train.csv': `${DATA['train.csv']}please refund my money back,log_in\n` });
  expect(await project.json('check', 'train.csv', '--suspects', '1')).toMatchObject({
    examples: 13,
    suspects: [{ id: '14', text: 'please refund my money back', label: 'log_in', suggested: 'refund' }],
  });
  const { stderr } = await project.run(
    'label',
    'train.csv',
    '--unlabelled',
    'texts.txt',
    '--next',
    '2',
    '-o',
    'next.csv',
  );
  expect((await project.follow(stderr, 'checked every one')).stdout).toBe(
    'Wrote train.labelled.csv, with 2 new rows.\n',
  );
});

test('the new class that one text of a group got is suggested for the others', async () => {
  const session = await openSession(project.at('train.csv'), { settings, unlabelled: project.at('texts.txt') });
  try {
    const group = session.parts.material.pool.slice(0, 3).map((text) => ({ ...text, guess: { label: 'refund' } }));
    session.news.groups = [group];
    const ada = { seat: 'one', name: 'ada' };
    const ids = group.map(({ id }) => id);
    const first = await session.ask(ada, ids);
    await session.answer(ada, first!.id, 'labelled', { label: 'weather' });
    expect(await session.ask(ada, ids)).toMatchObject({ id: ids[1], guess: { label: 'weather' } });
  } finally {
    await session.close();
  }
});
