import { afterEach, expect, test } from '@jest/globals';
import { StepCache } from '../../src/activities/step-cache.js';
import { range } from '../../src/base/collections.js';
import { stepsIn, type StepContext } from '../../src/base/step.js';
import { askEach } from '../../src/llm/ask.js';
import type { Options } from '../../src/runs/options/index.js';
import { saveRun } from '../../src/runs/records.js';
import { capNote } from '../../src/runs/request-cap.js';
import { judging, mockEndpoint, saying, type Answer } from '../support/endpoint.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const closers: (() => void)[] = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

const echoing: Answer = (response, asked) => saying(`to ${asked.prompt}`)(response, asked);
const failing =
  (status: number, body = ''): Answer =>
  (response) =>
    response.writeHead(status, { 'retry-after-ms': '1' }).end(body);

async function asking(usual: Answer, script: Answer[] = []) {
  const server = await mockEndpoint(usual, script);
  closers.push(server.close);
  const project = new Project(scratch());
  async function ask({ prompts }: { prompts: string[] }, context: StepContext) {
    const { replies, requests } = await askEach({ url: server.url }, prompts, context);
    return { texts: await context.blobs.putJson(replies.map((reply) => reply?.text)), requests };
  }
  const step = stepsIn(() => Promise.resolve({ ask }))('ask', { version: 1, title: 'asking' });
  /** Each call is a worker of its own. */
  async function command(maxRequests?: number) {
    const record = await project.runner.plan('train', project.at('train.csv'), { model: ['svm'], maxRequests });
    await saveRun(project.store, record);
    async function take(...prompts: string[]) {
      const { texts } = await new StepCache(project.runner.own).once(step, { prompts }, { run: record.id });
      return project.store.getJson<(string | null)[]>(texts);
    }
    return { take, note: () => capNote(project.store, record) };
  }
  return { server, project, command };
}

test('a reply is paid for once, though its step fails, and a content filter loses only its own', async () => {
  const refusals: Record<string, Answer> = { rude: failing(400, 'content_filter'), odd: failing(404) };
  const { server, command } = await asking((...asked) => (refusals[asked[1].prompt] ?? echoing)(...asked));
  const { take, note } = await command();
  await expect(take('a', 'rude', 'odd')).rejects.toThrow('status 404');
  expect(await take('b', 'a', 'rude', 'b')).toEqual(['to b', 'to a', null, 'to b']);
  expect(server.requests.map(({ prompt }) => prompt).sort()).toEqual(['a', 'b', 'odd', 'rude']);
  expect(await note()).toBeUndefined();
});

test('the cap holds over steps, workers and retries, and a higher one asks only for the rest', async () => {
  const { server, command } = await asking(echoing, [failing(503), failing(429)]);
  const lists = ['a', 'b', 'c'].map((letter) => range(5).map((i) => letter + i));
  const capped = await command(8);
  const some = await Promise.all(lists.map((prompts) => capped.take(...prompts)));
  expect([server.requests.length, some.flat().filter(Boolean).length]).toEqual([8, 6]);
  expect(await capped.note()).toContain('after 8 requests');

  const { take } = await command(9);
  for (const prompts of lists) expect(await take(...prompts)).toEqual(prompts.map((prompt) => `to ${prompt}`));
  expect(server.requests).toHaveLength(17);
});

test('a model that only ever reasons stops the run', async () => {
  const { command } = await asking(saying('', 'length'));
  await expect((await command()).take('a')).rejects.toThrow('all its tokens on reasoning');
});

test('a dry run gives the use, and a command that the usual cap would cut short does not start', async () => {
  const { server, project } = await asking(judging(() => ({ label: 'refund' })));
  project.write({
    'pool.txt': range(1200)
      .map((i) => `${i} ${'parcel '.repeat(700)}\n`)
      .join(''),
  });
  const options = project.placed({ judge: server.url, unlabelled: 'pool.txt', augmenter: ['self-training'] });
  const { use, maxRequests } = await project.runner.dryRun(project.at('train.csv'), options, {}, 'augment');
  expect([use!.requests > 500, use!.tokens > use!.requests, maxRequests]).toEqual([true, true, 500]);
  await expect(project.runner.submit(project.at('train.csv'), options)).rejects.toThrow(/allow it: --max-requests \d+/);
  expect(server.requests).toEqual([]);
});

test('a provider judges by its name, and its key stays out of the record', async () => {
  const { server } = await asking(judging(() => ({ label: 'refund' })));
  const project = new Project(scratch(), { OPENAI_BASE_URL: server.url, OPENAI_API_KEY: 'sk-wombat' });
  const options: Options = {
    judge: 'openai:large',
    unlabelled: 'texts.txt',
    augmenter: ['self-training'],
    effort: 'quick',
  };
  const { run } = await project.augment('train.csv', options);
  expect(server.requests).toMatchObject([{ model: 'large', authorization: 'Bearer sk-wombat' }]);
  const record = JSON.stringify(await project.store.getRef(`runs/${run}`));
  expect([record.includes(server.url), record.includes('wombat')]).toEqual([true, false]);
});
