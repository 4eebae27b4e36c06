// The pages that train the default models, with their real weights. Their figures are the floors of all four tasks.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Folder } from '../support/cli.js';
import { judging, mockEndpoint } from '../support/endpoint.js';
import { scratchFolders } from '../support/scratch.js';
import { disagreements } from './figures.js';
import { follow, withExamples } from './follow.js';
import { ON_REAL_MODELS } from './pages.js';

const scratch = scratchFolders();
let largeModel: Awaited<ReturnType<typeof mockEndpoint>>;
/** One for all pages, so that each model is trained once. */
let folder: Folder;

beforeAll(async () => {
  largeModel = await mockEndpoint(judging(() => ({ label: 'shipping_cost' })));
  folder = withExamples(new Folder(scratch(), { OPENAI_BASE_URL: largeModel.url, OPENAI_API_KEY: 'for-the-mock' }));
});
afterAll(() => largeModel.close());

test.each(ON_REAL_MODELS)('%s prints what it shows', async (page) => {
  const outputs = await follow(page, folder);
  expect(outputs).not.toEqual([]);
  expect(disagreements(outputs)).toEqual([]);
});
