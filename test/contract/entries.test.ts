import { expect, test } from '@jest/globals';
import { AUGMENTERS } from '../../src/augmenters/index.js';
import { MODELS } from '../../src/models/index.js';
import * as core from '../../src/pipelines/steps/core.js';
import { STEPS, VERSIONS } from '../../src/pipelines/steps/index.js';
import { scratchFolders } from '../support/scratch.js';
import { compareRecordings, play, raiseTheVersion, readRecordings } from './recordings.js';
import { SCENARIOS } from './scenarios.js';

const scratch = scratchFolders();
const recordings = readRecordings();

test.each([...SCENARIOS.keys()])('%s keeps its contract, and gives the results of its versions', async (title) => {
  const now = await play(title, scratch());
  const advice = {
    same: '',
    outdated: 'It is new or has a new version. Run: npm run record',
    unversioned: raiseTheVersion(title, now),
  };
  expect(advice[compareRecordings(recordings[title], now)]).toBe('');
});

test('some scenario stands guard over every version', () => {
  const guarded = Object.values(recordings).flatMap(({ versions }) => Object.keys(versions));
  // What `weigh` gives is a timing.
  const steps = Object.keys(VERSIONS.steps)
    .filter((name) => name !== 'measureSize')
    .map((name) => `step ${name}`);
  const models = Object.entries(MODELS).flatMap(([name, entry]) => (entry.members ? [] : `model ${name}`));
  expect([...steps, ...models, 'rules'].filter((name) => !guarded.includes(name))).toEqual([]);
});

test('no two steps have one name', () => {
  const declared = [
    ...Object.values(core),
    ...Object.values(AUGMENTERS).flatMap((entries) => entries.flatMap(({ steps }) => steps)),
  ];
  expect(declared.filter((step) => STEPS[step.name] !== step)).toEqual([]);
});

test('rounding is no change, and a change needs another version', () => {
  const before = { versions: { 'step a': 1 }, inputs: 'x', rounded: true, rows: [...'abcdefghij'], numbers: [1, -4] };
  const stateOf = (now: object) => compareRecordings(before, { ...before, ...now });
  expect(stateOf({ numbers: [1.01, -4], rows: [...'abcdefghiz'] })).toBe('same');
  for (const changed of [{ numbers: [1.3, -4] }, { numbers: [NaN, -4] }, { rows: [...'abcdefgxyz'] }, { rows: [] }]) {
    expect(stateOf(changed)).toBe('unversioned');
    expect(stateOf({ ...changed, versions: { 'step a': 2 } })).toBe('outdated');
  }
});
