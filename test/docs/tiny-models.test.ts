// The other pages, where every pretrained model is a tiny one. They show no figure that depends on such a model.
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';
import { Team } from '../support/team.js';
import { disagreements } from './figures.js';
import { follow, withExamples } from './follow.js';
import { blocksOf, ON_REAL_MODELS, pagesIn } from './pages.js';

const scratch = scratchFolders();
const FOR_TEAMS = 'docs/team.md';
const hasCommands = (page: string) => blocksOf(page).some(({ language }) => ['sh', 'js'].includes(language));
const pages = pagesIn('docs').filter((page) => hasCommands(page) && ![...ON_REAL_MODELS, FOR_TEAMS].includes(page));

test.each(pages)('%s prints what it shows', async (page) => {
  const project = withExamples(await new Project(scratch()).withTemporal());
  expect(disagreements(await follow(page, project))).toEqual([]);
});

test(`${FOR_TEAMS} prints what it shows`, async () => {
  const team = await Team.start(scratch(), { own: false });
  try {
    await team.put('requests.csv', readFileSync('examples/requests.csv', 'utf8'));
    await team.put('requests-test.csv', readFileSync('examples/requests-test.csv', 'utf8'));
    const project = withExamples(new Project(scratch(), { ...team.stack.env, TENFOLD_PROJECT: 'manual' }));
    expect(disagreements(await follow(FOR_TEAMS, project))).toEqual([]);
  } finally {
    await team.stop();
  }
});
