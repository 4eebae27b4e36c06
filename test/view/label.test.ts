// The page of `tenfold label`, in a real browser. The encoder is a tiny one.
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import type { Browser, Page } from 'playwright-core';
import { BUCKET } from '../../infra/stack.js';
import { range } from '../../src/base/collections.js';
import { readDataset } from '../../src/formats/dataset.js';
import type { Answer } from '../../src/labelling/answer.js';
import { HOLD_MS } from '../../src/labelling/holds.js';
import { launchBrowser, startServer, type RunningView } from '../support/browser.js';
import { DATA } from '../support/data.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';
import { sharedStack } from '../support/servers.js';

const TOKEN = 'a secret of some length';
const MARKUP = '<img src=x onerror=alert(1)>';
const POOL = range(30).map(
  (i) => `${['refund my order', 'my parcel is late', 'reset my account'][i % 3]} ${i} ${MARKUP}`,
);

let browser: Browser;
const servers: RunningView[] = [];
const faults: string[] = [];

afterAll(() => browser.close());
const scratch = scratchFolders();
beforeAll(async () => void (browser = await launchBrowser()));
afterEach(async () => {
  await Promise.all([
    ...browser.contexts().map((context) => context.close()),
    ...servers.splice(0).map((each) => each.stop()),
  ]);
  expect(faults.splice(0)).toEqual([]);
});

/** A person at the page. */
class Labeller {
  private constructor(readonly page: Page) {}

  static async at({ url }: RunningView): Promise<Labeller> {
    const page = await browser.newPage();
    page.setDefaultTimeout(300_000);
    page.on('dialog', (dialog) => void faults.push(`dialog ${dialog.message()}`));
    page.on('pageerror', ({ message }) => void faults.push(message));
    await page.goto(url);
    return new Labeller(page);
  }

  /** The text in hand, once there is one. */
  async text(): Promise<string> {
    await this.page.locator('#labeller:not([aria-busy]) #subject').waitFor();
    return (await this.page.textContent('#subject'))!;
  }

  /** Presses keys, or types longer words, and returns the text that they were for. */
  async keys(...keys: string[]): Promise<string> {
    const text = await this.text();
    for (const key of keys) await (/^[A-Z]/.test(key) ? this.page.keyboard.press(key) : this.page.keyboard.type(key));
    await this.page.locator('#labeller:not([aria-busy])').waitFor();
    return text;
  }

  suggested = () => this.page.locator('#choices [aria-pressed=true] bdi').allTextContents();
  choices = () => this.page.locator('#choices bdi').allTextContents();
  sees = (text: string | RegExp) => this.page.locator('body', { hasText: text }).waitFor();
}

async function serve(project: Project, file: string, ...flags: string[]): Promise<RunningView> {
  servers.push(await startServer(project, 'label', file, '--unlabelled', 'pool.txt', ...flags));
  return servers.at(-1)!;
}

const addedTo = async (project: Project, name: string, own: number) =>
  (await readDataset(project.at(name))).examples.slice(own);

test('every key does its job, and no answer is lost when the server is killed', async () => {
  const wrong = `${DATA['train.csv']}please refund my money back,log_in\n`;
  const project = new Project(scratch()).write({ 'train.csv': wrong, 'pool.txt': POOL.join('\n') });
  const server = await serve(project, 'train.csv');
  const ada = await Labeller.at(server);
  await ada.text();
  const [likeliest] = await ada.suggested();
  const accepted = await ada.keys('Enter');
  const [, second] = await ada.choices();
  const numbered = await ada.keys('2');
  const typed = await ada.keys('/', 'track par', 'Enter');
  const created = await ada.keys('n', `new ${MARKUP}`, 'Enter');
  const suggestion = await ada.suggested();
  const undone = await ada.keys('s');
  await ada.keys('u');
  expect([await ada.suggested(), suggestion.length]).toEqual([suggestion, 1]);
  await ada.keys('Enter');
  await ada.keys('u');
  expect(await ada.keys('s')).toBe(undone);
  const offTopic = await ada.keys('o');
  const answered = [accepted, numbered, typed, created, undone, offTopic];
  expect(new Set(answered).size).toBe(6);
  expect(POOL).toEqual(expect.arrayContaining(answered));

  process.kill(-server.pid, 'SIGKILL');
  const lost = await ada.keys('Enter');
  await ada.sees('Your answer may not be stored');
  expect(await ada.text()).toBe(lost);

  const again = await serve(project, 'train.csv');
  await ada.page.goto(again.url);
  await ada.sees(/4 labelled\s+of 30 texts\s+1 skipped\s*1 off-topic/);
  expect(answered).not.toContain(await ada.keys('u'));
  expect(await ada.keys('o')).toBe(offTopic);

  await ada.page.getByRole('button', { name: 'Check' }).click();
  await ada.sees('Your file says: log_in');
  expect(await ada.keys('Enter')).toBe('please refund my money back');
  expect(await ada.page.locator('main img').count()).toBe(0);

  expect(await again.stop()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('4 new rows, and 1 row corrected'),
  });
  expect(
    (await addedTo(project, 'train.labelled.csv', 12)).map(({ text, label, origin }) => [text, label, origin]),
  ).toEqual([
    ['please refund my money back', 'refund', 'user'],
    [accepted, likeliest, 'user'],
    [numbered, second, 'user'],
    [typed, 'track_parcel', 'user'],
    [created, `new ${MARKUP}`, 'user'],
  ]);
  expect(project.read('train.csv')).toBe(wrong);
  expect(project.read('train.labelled.off-topic.txt')).toBe(`${offTopic}\n`);
  expect(project.refs<Answer>('answers').filter(({ random }) => random)).toMatchObject([{ text: undone }]);
});

test('mentions are accepted, removed, added and given another type', async () => {
  const text = 'they drive to Oslo on Friday with the bus';
  const project = new Project(scratch()).write({ 'pool.txt': text });
  const server = await serve(project, 'train.conll');
  const ada = await Labeller.at(server);
  const { page } = ada;
  const word = (name: string) => page.locator('.word', { hasText: new RegExp(`^${name}$`) });
  const marks = () => page.locator('#subject mark').allTextContents();
  await ada.text();
  expect(await marks()).toEqual(['Oslocity', 'Fridayday']);

  await word('Friday').click();
  await ada.keys('x');
  await word('Oslo').click();
  await ada.keys('2');
  await word('the').hover({ position: { x: 1, y: 10 } });
  await page.mouse.down();
  await word('bus').hover();
  await page.mouse.up();
  await ada.keys('n', 'vehicle', 'Enter');
  await ada.keys('ArrowRight', 'Shift+ArrowRight', '1');
  await word('Oslo').click();
  await ada.keys('Shift+ArrowRight');
  expect(await marks()).toContain('Oslo onday');
  await ada.keys('Shift+ArrowLeft');
  expect(await marks()).toEqual(['they drivecity', 'Osloday', 'the busvehicle']);
  await ada.keys('Enter');
  await ada.sees('Every text has an answer.');

  await server.stop();
  const [row] = await addedTo(project, 'train.labelled.conll', 6);
  expect(row.spans!.map(({ start, end, type }) => row.text.slice(start, end) + type)).toEqual([
    'they drivecity',
    'Osloday',
    'the busvehicle',
  ]);
});

test('a digit stores the class of that name, and Accept stays in view below a long text', async () => {
  const stars = ['5', '2', '4', '1', '3'].flatMap((star) => [`${star} stars,${star}`, `I give it ${star},${star}`]);
  const project = new Project(scratch()).write({
    'stars.csv': ['text,label', ...stars].join('\n'),
    'pool.txt': ['good', 'bad'].map((word) => `it was ${word} `.repeat(600)).join('\n'),
  });
  const ada = await Labeller.at(await serve(project, 'stars.csv'));
  await ada.text();
  const accept = (await ada.page.locator('[data-action=accept]').boundingBox())!;
  expect(accept.y + accept.height).toBeLessThanOrEqual(ada.page.viewportSize()!.height);
  await ada.page.evaluate('subject.scrollTop = 500');
  await ada.keys('5');
  await ada.text();
  expect(await ada.page.evaluate('subject.scrollTop')).toBe(0);
  expect(project.refs('answers')).toMatchObject([{ label: '5' }]);
});

test('going on from the result of names alone keeps the tally, and asks no skipped text again', async () => {
  const project = new Project(scratch()).write({
    'names.txt': 'refund\nparcel\n',
    'pool.txt': POOL.slice(0, 4).join('\n'),
  });
  const first = await serve(project, '--label-names=names.txt');
  const ada = await Labeller.at(first);
  const answered = [await ada.keys('1'), await ada.keys('2'), await ada.keys('s')];
  await ada.text();
  await first.stop();
  await ada.page.goto((await serve(project, 'pool.labelled.jsonl')).url);
  await ada.sees(/2 labelled\s+of 4 texts\s+1 skipped/);
  expect(answered).not.toContain(await ada.keys('1'));
  await ada.sees('Every text has an answer.');
});

test('on a shared host, a text goes to a second browser once the hold of a killed server has expired', async () => {
  const project = new Project(scratch(), { TENFOLD_VIEW_TOKEN: TOKEN }).write({ 'pool.txt': POOL[0] });
  const visit = async (server: RunningView) =>
    Labeller.at({ ...server, url: `http://127.0.0.1:${new URL(server.url).port}/label?token=${TOKEN}` });
  const first = await serve(project, 'train.csv', '--host', '0.0.0.0');
  const text = await (await visit(first)).text();
  await (await visit(first)).sees('Others have the texts that are left.');
  process.kill(-first.pid, 'SIGKILL');
  const holds = project.at('.tenfold/store/holds');
  const past = new Date(Date.now() - HOLD_MS);
  for (const name of readdirSync(holds, { recursive: true, encoding: 'utf8' }))
    utimesSync(join(holds, name), past, past);
  const ben = await visit(await serve(project, 'train.csv', '--host', '0.0.0.0'));
  expect(await ben.text()).toBe(text);
});

test('a double click acts once', async () => {
  const project = new Project(scratch()).write({ 'pool.txt': POOL.join('\n') });
  const ada = await Labeller.at(await serve(project, 'train.csv'));
  const counts = [];
  for (const button of ['accept', 'skip', 'offTopic', 'undo'].map((name) => `[data-action=${name}]`)) {
    await ada.text();
    // The second click comes once the next text shows, as it does from a hand.
    await ada.page.click(button);
    await ada.text();
    await ada.page.dispatchEvent(button, 'click', { detail: 2 });
    await ada.text();
    counts.push(project.refs('answers').length);
  }
  expect(counts).toEqual([1, 2, 3, 2]);
});

test('an undone skip brings its mentions back, and the letters of a name are never keys', async () => {
  const project = new Project(scratch()).write({
    'pool.txt': ['they', 'we'].map((who) => `${who} drive to Oslo on Friday with the bus`).join('\n'),
  });
  const ada = await Labeller.at(await serve(project, 'train.conll'));
  const marks = () => ada.page.locator('#subject mark').allTextContents();
  await ada.keys('s');
  await ada.keys('u');
  await ada.keys('n', 'sort', 'Enter');
  expect(await marks()).toEqual(['Oslocity', 'Fridayday']);
  await ada.page.locator('.word', { hasText: 'bus' }).click();
  await ada.keys('Enter');
  expect(await marks()).toEqual(['Oslocity', 'Fridayday', 'bussort']);
  expect(project.refs('answers')).toEqual([]);
});

test('several labels are turned on and off, and an intent is chosen beside its mentions', async () => {
  const project = new Project(scratch()).write({ 'pool.txt': 'we fly to Bonn, please refund me' });
  const [sets, joint] = await Promise.all(
    ['train.sets.jsonl', 'train.joint.jsonl'].map((file) => serve(project, file)),
  );
  const ada = await Labeller.at(sets);
  await ada.text();
  const suggested = await ada.suggested();
  expect(suggested).toContain('refund');
  await ada.keys(String((await ada.choices()).indexOf('refund') + 1), 'n', 'travel', 'Enter', 'Enter');

  const ben = await Labeller.at(joint);
  await ben.keys('/', 'log', 'Enter');
  expect(await ben.suggested()).toEqual(['log_in']);
  await ben.keys('Enter');

  await Promise.all([sets.stop(), joint.stop()]);
  expect(await addedTo(project, 'train.sets.labelled.jsonl', -1)).toMatchObject([
    { labels: [...suggested.filter((label) => label !== 'refund'), 'travel'] },
  ]);
  expect(await addedTo(project, 'train.joint.labelled.jsonl', -1)).toMatchObject([
    { label: 'log_in', spans: [{ start: 10, end: 14, type: 'city' }] },
  ]);
});

test('people who share an S3 store never get the same text, and each answer has its author', async () => {
  const stack = await sharedStack(scratch());
  try {
    const homeOf = (user: string) =>
      new Project(scratch(), { ...stack.env, TENFOLD_STORE: `s3://${BUCKET}/labelling`, TENFOLD_USER: user }).write({
        'pool.txt': POOL.join('\n'),
      });
    const homes = ['ada', 'ben'].map(homeOf);
    const [first, second] = await Promise.all(homes.map((home) => serve(home, 'train.csv')));
    const people = await Promise.all([first, second, second].map((server) => Labeller.at(server)));
    const [ada, ben, cleo] = people;
    await cleo.page.getByLabel('Your name').fill('cleo');
    await Promise.all([cleo.page.waitForEvent('load'), cleo.page.keyboard.press('Enter')]);

    const texts = [];
    for (let round = 0; round < 3; round++)
      texts.push(...(await Promise.all(people.map((person) => person.keys('Enter')))));
    const inHand = await Promise.all(people.map((person) => person.text()));
    expect(new Set([...texts, ...inHand]).size).toBe(12);

    await ben.keys('u');
    expect(await ben.text()).toBe(texts[7]);
    await ada.sees('8 labelled');
    for (const tally of ['ada: 3', 'ben: 2', 'cleo: 3']) await ada.sees(tally);
    await Promise.all([first.stop(), second.stop()]);
    expect(homes[0].read('train.labelled.csv')).toBe(homes[1].read('train.labelled.csv'));
    const added = await addedTo(homes[0], 'train.labelled.csv', 12);
    expect(added.map(({ text }) => text).sort()).toEqual(texts.toSpliced(7, 1).sort());
  } finally {
    await stack.stop();
  }
});
