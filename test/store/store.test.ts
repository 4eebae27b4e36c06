import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, jest, test } from '@jest/globals';
import { StepCache } from '../../src/activities/step-cache.js';
import { writeAtomically } from '../../src/base/atomic-file.js';
import { range } from '../../src/base/collections.js';
import { readSettings } from '../../src/base/settings.js';
import { stepsIn, type Step, type StepContext, type StepResult } from '../../src/base/step.js';
import { servicesFor } from '../../src/runs/services.js';
import { folderBackend } from '../../src/store/folder-backend.js';
import { MissingBlobError, Store } from '../../src/store/store.js';
import { scratchFolders } from '../support/scratch.js';

const scratch = scratchFolders();
const bytes = (text: string) => Buffer.from(text);

function open() {
  const root = scratch();
  const backend = folderBackend(root);
  const store = new Store(backend);
  const corrupt = (id: string) => backend.write(`blobs/${id.slice(0, 2)}/${id}`, bytes('rot'));
  return {
    root,
    backend,
    store,
    corrupt,
    steps: new StepCache({ ...servicesFor(readSettings({ TENFOLD_HOME: root })), store }),
  };
}

const stepOf = <Result extends StepResult>(code: (context: StepContext) => Promise<Result>) =>
  stepsIn(() => Promise.resolve({ count: (_: object, context: StepContext): Promise<StepResult> => code(context) }))(
    'count',
    { version: 1, title: 'counting' },
  ) as Step<object, Result>;

test('a disk that fills during a write is named, and the old file stays', async () => {
  const { root, backend } = open();
  await backend.write('key', bytes('old'));
  async function* filling() {
    yield await Promise.resolve(bytes('new'));
    throw Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' });
  }
  await expect(writeAtomically(join(root, 'key'), filling())).rejects.toThrow(`The disk that holds ${root} is full`);
  expect([readdirSync(root), await backend.read('key')]).toEqual([['key'], bytes('old')]);
});

test('a corrupt blob is never returned, and storing it again mends it', async () => {
  const { store, corrupt } = open();
  const id = await store.putJson({ a: 1 });
  await corrupt(id);
  await expect(store.get(id)).rejects.toThrow(MissingBlobError);
  await store.putJson({ a: 1 });
  expect(await store.getJson(id)).toEqual({ a: 1 });
});

test('a reference of a later format is refused', async () => {
  const { root, store } = open();
  writeFileSync(join(root, 'ref'), '{"format":99,"value":1}');
  await expect(store.getRef('ref')).rejects.toThrow('later release');
});

describe('a step', () => {
  afterEach(() => void jest.restoreAllMocks());

  test('runs once for its inputs, and again if its result is corrupt or its version is new', async () => {
    const { store, steps, corrupt } = open();
    let count = 0;
    const step = stepOf(async () => ({ model: await store.putJson(++count) }));
    const run = (inputs: object) => steps.once(step, inputs, {});
    const first = await run({ a: 1, b: 2 });
    expect(await run({ b: 2, a: 1 })).toEqual(first);
    expect(await run({ a: 2, b: 2 })).not.toEqual(first);
    await corrupt(first.model);
    const remade = await run({ a: 1, b: 2 });
    expect([await store.getJson(remade.model), await run({ a: 1, b: 2 })]).toEqual([3, remade]);
    expect(await steps.find({ ...step, version: 2 }, { a: 1, b: 2 }, {})).toBeUndefined();
  });

  test('that races with itself has one result and one record', async () => {
    const { store, steps } = open();
    let count = 0;
    const step = stepOf(async () => ({ model: await store.putJson(count++) }));
    const results = await Promise.all(range(5).map(() => steps.once(step, {}, {})));
    expect(new Set(results.map(({ model }) => model)).size).toBe(1);
    expect(await store.list('steps')).toHaveLength(1);
  });

  test('gets its last checkpoint after a crash, and leaves none behind', async () => {
    const { root, steps } = open();
    let clock = 0;
    jest.spyOn(performance, 'now').mockImplementation(() => clock);
    const crashing = stepOf(async ({ job }) => {
      await job.restore();
      for (const name of ['first', 'second']) {
        clock += 60_000;
        await job.checkpoint(() => bytes(name));
      }
      await job.checkpoint(() => bytes('too soon'));
      throw new Error('crash');
    });
    await expect(steps.once(crashing, {}, {})).rejects.toThrow('crash');
    const resumed = stepOf(async ({ job }) => {
      expect(await job.restore()).toEqual(bytes('second'));
      return {};
    });
    await steps.once(resumed, {}, {});
    const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    expect(files).toHaveLength(1);
  });
});
