// Records the results of the scenarios whose titles hold one of the given words, or of all: npm run record -- svm eda
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compareRecordings, play, raiseTheVersion, readRecordings, RECORDINGS } from './recordings.js';
import { SCENARIOS } from './scenarios.js';

const words = process.argv.slice(2);
const titles = [...SCENARIOS.keys()].filter(
  (title) => words.length === 0 || words.some((word) => title.includes(word)),
);
if (titles.length === 0) throw new Error(`No title holds that. There are:\n${[...SCENARIOS.keys()].join('\n')}`);

const recordings = readRecordings();
for (const title of titles) {
  const folder = mkdtempSync(join(tmpdir(), 'tenfold-record-'));
  try {
    const now = await play(title, folder);
    const state = compareRecordings(recordings[title], now);
    if (state === 'unversioned') throw new Error(raiseTheVersion(title, now));
    if (state === 'outdated') recordings[title] = now;
    console.log(`${state === 'same' ? 'unchanged' : 'recorded '} ${title}`);
  } catch (error) {
    console.error(`REFUSED   ${title}: ${(error as Error).message}`);
    process.exitCode = 1;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
// A line each, so that two people who record different entries do not conflict.
const lines = [...SCENARIOS.keys()].flatMap((title) =>
  title in recordings ? `"${title}": ${JSON.stringify(recordings[title])}` : [],
);
writeFileSync(RECORDINGS, `{\n${lines.join(',\n\n')}\n}\n`);
