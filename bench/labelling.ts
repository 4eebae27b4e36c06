// Labelling, simulated: a data set's true labels stand in for the person. DATA is a folder with train and test files.
//   npx tsx bench/labelling.ts picks DATA SHOTS POOL ROUND [PYTHON]   four rounds of chosen and of random texts
//   npx tsx bench/labelling.ts suspects DATA SHOTS [PYTHON]           finding labels that were made wrong
//   npx tsx bench/labelling.ts page DATA POOL                         the page's delays and memory; needs dist/, Linux
// PYTHON has small-text and cleanlab, which then get the same vectors. SAMPLES=10 draws more than 3 samples,
// and SPLIT=dev scores the picks on the dev file.
import { measurePage } from './labelling/page.js';
import { simulatePicks } from './labelling/picks.js';
import { simulateSuspects } from './labelling/suspects.js';

const [what, data, ...rest] = process.argv.slice(2);
const [first, second, third] = rest.map(Number);
if (what === 'picks') await simulatePicks(data, { shots: first, pool: second, round: third }, rest.at(3));
else if (what === 'suspects') await simulateSuspects(data, first, rest.at(1));
else if (what === 'page') await measurePage(data, first);
else throw new Error('Choose picks, suspects or page.');
