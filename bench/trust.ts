// Whether a run's promises hold, over many samples at --effort quick:
//   npx tsx bench/trust.ts DATA [--split dev]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { range } from '../src/base/collections.js';
import { evaluateModel } from '../src/client/models.js';
import { runner, sampleFiles } from './few-shot.js';

const {
  values: { split },
  positionals: [data],
} = parseArgs({ allowPositionals: true, options: { split: { type: 'string', default: 'test' } } });
const { settings } = runner.own;
const fixed = (value?: number) => Number(value?.toFixed(1));

const thresholds = [];
for (const i of range(10)) {
  const { train, test } = await sampleFiles(data, 'banking77', i + 1, split);
  const { run } = await runner.run(train, { effort: 'quick', targetAccuracy: 95 });
  const found = await evaluateModel(run, test, { settings, offTopic: join(data, 'out-of-scope', `${split}.txt`) });
  const { inScopeAnswered, accuracyOfAnswered, offTopicAnswered, calibrationError } = found;
  thresholds.push({
    answered: fixed(inScopeAnswered),
    right: fixed(accuracyOfAnswered),
    offTopic: fixed(offTopicAnswered),
    error: fixed(calibrationError),
  });
}
console.table(thresholds);

const intervals = [];
for (const set of ['banking77', 'reviews', 'ag-news', 'trec']) {
  for (const i of range(5)) {
    const { train, test } = await sampleFiles(data, set, i + 1, split);
    const { run, best } = await runner.run(train, { effort: 'quick' });
    const { low, high } = best.score!;
    const { accuracy } = await evaluateModel(run, test, { settings });
    intervals.push({
      set,
      low: fixed(low),
      high: fixed(high),
      accuracy: fixed(accuracy),
      holds: low <= accuracy && accuracy <= high,
    });
  }
}
console.table(intervals);
