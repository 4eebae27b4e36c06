import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { Worker } from '@temporalio/worker';
import { RUN_VERSION } from '../../src/base/step.js';
import { installRuntime } from '../../src/workers/runtime.js';

type Recorded = { workflowId: string; history: unknown }[];

const recorded = gunzipSync(readFileSync(`test/fixtures/histories/${RUN_VERSION}.json.gz`)).toString();

async function failures(json: string): Promise<string[]> {
  installRuntime();
  const options = { workflowBundle: { codePath: 'dist/workflows/bundle.js' } };
  const failed: string[] = [];
  for await (const { workflowId, error } of Worker.runReplayHistories(options, JSON.parse(json) as Recorded)) {
    if (error) failed.push(`${workflowId}: ${error.message}`);
  }
  return failed;
}

// If this fails, an unfinished run cannot go on after the upgrade. Raise RUN_VERSION, and: npm run record:histories
test('the recorded histories replay', async () => {
  for (const name of [
    'packageWorkflow',
    'fineTune',
    'ask',
    'applyRule',
    'discard',
    'recordCell',
    'filterSentences',
    'planScheduledRun',
    'register',
  ])
    expect(recorded).toContain(`"${name}"`);
  expect(await failures(recorded)).toEqual([]);
});

test('a history that the workflows would not make does not', async () => {
  expect(await failures(recorded.replaceAll('"train"', '"other"'))).toContainEqual(
    expect.stringMatching(/nondeterminism/i),
  );
});
