// One file, so that all of view's tests share their servers, browser and store. The first group needs the store empty
// and no worker, and the last stops Temporal.
import { describe } from '@jest/globals';
import { launchBrowser } from '../support/browser.js';
import { Team } from '../support/team.js';
import { accessTests } from './access.js';
import { agreementTests } from './agreement.js';
import { compareTests } from './compare.js';
import { listTests } from './lists.js';
import { aloneTests, waitingTests } from './live.js';
import { outageTests } from './outage.js';
import { reviewTests } from './review.js';
import { runPageTests } from './run-page.js';
import { Site } from './site.js';

// What it needs is named here, where support/needs.ts looks for it.
const site = new Site((folder) => Team.start(folder), launchBrowser);

describe('before any worker', () => waitingTests(site));
describe("a run's page", () => runPageTests(site));
describe('comparing', () => compareTests(site));
describe('lists and models', () => listTests(site));
describe('reviewing', () => reviewTests(site));
describe('one source for each figure', () => agreementTests(site));
describe('access', () => accessTests(site));
describe('without standing workers', () => aloneTests(site));
describe('with Temporal down', () => outageTests(site));
