import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { InputError } from '../../src/base/errors.js';
import { sha256 } from '../../src/base/hash.js';
import { ModelCache } from '../../src/nn/pretrained/model-cache.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const OLD = 'a'.repeat(40);
const NEW = 'b'.repeat(40);
const FILES = {
  'config.json': '{"model_type":"gpt2"}',
  'tokenizer.json': '{}',
  'model.safetensors': 'w'.repeat(100_000),
};
const closers: (() => void)[] = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

/** Serves `own/model` as the hub does: a large file's hash comes with a redirect. */
async function mockHub(files: Record<string, string> = FILES) {
  const state = { main: OLD, fault: '' as '' | 'corrupt' | 'cut', requests: [] as string[] };
  const server = createServer(({ url = '', method }, response) => {
    state.requests.push(`${method} ${url}`);
    const [, revision, file] = /^\/own\/model\/resolve\/(\w+)\/(.*)$/.exec(url) ?? [];
    if (url === '/large') {
      const body = files['model.safetensors'];
      response.setHeader('content-length', body.length);
      if (state.fault === 'cut') return response.write(body.slice(0, 500), () => response.destroy());
      return response.end(state.fault === 'corrupt' ? `x${body.slice(1)}` : body);
    }
    if (!(file in files)) return response.writeHead(file ? 404 : 401).end();
    response.setHeader('x-repo-commit', revision === 'main' ? state.main : revision);
    const body = files[file];
    if (file === 'model.safetensors')
      return response.writeHead(302, { location: '/large', 'x-linked-etag': `"${sha256(body)}"` }).end();
    response
      .writeHead(200, { etag: `W/"${createHash('sha1').update(`blob ${body.length}\0${body}`).digest('hex')}"` })
      .end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => server.close().closeAllConnections();
  closers.push(close);
  const root = scratch();
  const cache = new ModelCache(root, {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    patience: { tries: 2, firstPauseMs: 1 },
  });
  const get = async (name = 'own/model') => cache.fetch(await cache.pin(name, 'generator'), 'generator');
  return { state, close, root, cache, get };
}

test('a model is pinned to its commit, and then needs no network', async () => {
  const { state, close, get } = await mockHub();
  const folder = await get();
  expect(readFileSync(join(folder, 'model.safetensors'), 'utf8')).toBe(FILES['model.safetensors']);
  expect(
    state.requests.filter((request) => request.startsWith('GET /own')).every((request) => request.includes(OLD)),
  ).toBe(true);
  state.main = NEW;
  expect(await get()).toBe(folder);
  expect(await get(`own/model@${NEW}`)).toContain(NEW);
  close();
  expect(await get()).toBe(folder);
});

test.each(['corrupt', 'cut'] as const)(
  'a download that is always %s gives no model, and the next try succeeds',
  async (fault) => {
    const { state, root, get } = await mockHub();
    state.fault = fault;
    await expect(get()).rejects.toThrow(/cut short|damaged/);
    expect(readdirSync(root, { recursive: true }).join()).not.toContain('/model.safetensors');
    state.fault = '';
    expect(readdirSync(await get())).toContain('model.safetensors');
  },
);

test('downloads at once into one cache all get whole files, and a file cut short later is fetched again', async () => {
  const { get } = await mockHub();
  const [folder, ...others] = await Promise.all([get(), get(), get()]);
  expect(others).toEqual([folder, folder]);
  writeFileSync(join(folder, 'model.safetensors'), 'w');
  writeFileSync(join(folder, 'tenfold-files.json'), '{"con');
  expect(readFileSync(join(await get(), 'model.safetensors'))).toHaveLength(100_000);
  writeFileSync(join(folder, 'model.safetensors'), 'w');
  expect(readFileSync(join(await get(), 'model.safetensors'))).toHaveLength(100_000);
});

test('what a killed download left is deleted, and a download under way is not', async () => {
  const { get } = await mockHub();
  const folder = await get();
  for (const name of ['.old.tmp', '.new.tmp']) writeFileSync(join(folder, name), 'w');
  utimesSync(join(folder, '.old.tmp'), 0, 0);
  expect(readdirSync(await get()).filter((name) => name.endsWith('.tmp'))).toEqual(['.new.tmp']);
});

test.each([
  [{ 'config.json': '{"model_type":"t5"}' }, 'own/model has the architecture t5'],
  [
    { 'config.json': '{"model_type":"llama","rope_scaling":{"type":"dynamic","factor":8}}' },
    'variant of llama that is not supported: its rope_type',
  ],
  [{ '1_Pooling/config.json': '{"pooling_mode_max_tokens":true}' }, 'own/model pools by max_tokens'],
])('an unsupported model is refused by name before its weights are fetched: %j', async (files, message) => {
  const { state, get } = await mockHub({ ...FILES, ...files });
  await expect(get()).rejects.toThrow(message);
  expect(state.requests.join()).not.toContain('safetensors');
});

test('an unknown name is bad input, and a missing network is named', async () => {
  const { close, get } = await mockHub();
  await expect(get('own/typo')).rejects.toThrow(InputError);
  await expect(get('../no/such/folder')).rejects.toThrow('neither a folder nor');
  close();
  await expect(get()).rejects.toThrow(/not downloaded yet, and 127\.0\.0\.1:\d+ failed: it cannot be reached/);
});

test('a folder is known by its content', async () => {
  const { cache, get } = await mockHub();
  const folder = await get();
  const ref = await cache.pin(folder, 'generator');
  expect(await cache.fetch(ref, 'generator')).toBe(folder);
  writeFileSync(join(folder, 'model.safetensors'), 'other weights');
  await expect(cache.fetch(ref, 'generator')).rejects.toThrow('has changed');
  await expect(cache.pin(scratch(), 'generator')).rejects.toThrow('lacks config.json');
});

test('what release 0.3.0 downloaded serves its pins as it is, and a new pin fetches only what it lacks', async () => {
  const { state, cache, get } = await mockHub({ ...FILES, 'tokenizer_config.json': '{}' });
  const old = { name: 'own/model', revision: OLD };
  expect(readdirSync(await cache.fetch(old, 'generator'))).not.toContain('tokenizer_config.json');
  state.requests.length = 0;
  await cache.fetch(old, 'generator');
  expect(state.requests).toEqual([]);
  await get();
  expect(state.requests.filter((request) => request.startsWith('GET'))).toEqual([
    `GET /own/model/resolve/${OLD}/tokenizer_config.json`,
  ]);
});

test('a folder that release 0.3.0 pinned keeps its hash', async () => {
  const { cache, get } = await mockHub({ ...FILES, 'tokenizer_config.json': '{}' });
  const folder = await get();
  const revision = sha256(Object.values(FILES).join(''));
  expect(await cache.fetch({ name: folder, revision }, 'generator')).toBe(folder);
});

test('shards, a vocab.txt and the files of modules are fetched', async () => {
  const files = {
    'config.json': '{"model_type":"bert"}',
    'modules.json': JSON.stringify([{}, { type: 'sentence_transformers.models.Dense', path: '2_Dense' }]),
    '2_Dense/config.json': '{}',
    '2_Dense/model.safetensors': 'dense',
    'vocab.txt': '[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nwords',
    'model.safetensors.index.json': JSON.stringify({ weight_map: { a: '1.safetensors', b: '2.safetensors' } }),
    '1.safetensors': 'first',
    '2.safetensors': 'second',
  };
  const { cache } = await mockHub(files);
  const folder = await cache.fetch(await cache.pin('own/model', 'encoder'), 'encoder');
  for (const [file, content] of Object.entries(files)) expect(readFileSync(join(folder, file), 'utf8')).toBe(content);
});

test.each([
  ['byte_fallback', { 'tokenizer.json': '{"model":{"type":"Unigram","byte_fallback":true}}' }],
  [
    'do_lower_case',
    {
      'tokenizer.json': '{"normalizer":{"type":"BertNormalizer","lowercase":true}}',
      'tokenizer_config.json': '{"do_lower_case":false}',
    },
  ],
])('%s is refused before the weights are fetched, but an older pin still opens', async (setting, files) => {
  const { state, cache, get } = await mockHub({ ...FILES, ...files });
  await expect(get()).rejects.toThrow(setting);
  expect(state.requests.join()).not.toContain('safetensors');
  expect(await cache.fetch({ name: 'own/model', revision: OLD, whole: true }, 'generator')).toContain(OLD);
  await expect(get()).rejects.toThrow(setting);
});
