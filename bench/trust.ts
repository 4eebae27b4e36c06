// Whether the promises of `tenfold train` hold, over several samples and with no test file:
//   npx tsx bench/trust.ts thresholds DATA
//   npx tsx bench/trust.ts intervals DATA SET [--written]
// `--written` adds the rows of DATA/written/SET as a generator.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { range } from '../src/base/collections.js';
import { evaluateModel } from '../src/client/models.js';
import { runner, sampleFiles } from './few-shot.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { split: { type: 'string', default: 'test' }, written: { type: 'boolean' } },
});
const [command, data, set] = positionals;
const { settings } = runner.own;
const fixed = (value?: number) => value?.toFixed(1);

async function thresholds() {
  const offTopic = join(data, 'out-of-scope', `${values.split}.txt`);
  for (const i of range(10)) {
    const { train, test } = await sampleFiles(data, 'banking77', i + 1, values.split);
    const { run } = await runner.train(train, { effort: 'quick', targetAccuracy: 95 });
    const found = await evaluateModel(run, test, { settings, offTopic });
    const [answered, right, other] = [found.inScopeAnswered, found.accuracyOfAnswered, found.offTopicAnswered].map(
      fixed,
    );
    console.log(
      `Sample ${i + 1}: ${answered}% answered, ${right}% of those right, ${other}% of off-topic texts answered`,
    );
  }
}

async function intervals() {
  const generator = values.written ? join(data, 'written', set, 'written.csv') : undefined;
  for (const i of range(5)) {
    const { train, test } = await sampleFiles(data, set, i + 1, values.split);
    const { run, score } = await runner.train(train, { generator });
    const { accuracy } = await evaluateModel(run, test, { settings });
    const { mean, low, high } = score!;
    const verdict = low <= accuracy && accuracy <= high ? 'holds' : 'misses';
    console.log(`Sample ${i + 1}: ${fixed(mean)} (${fixed(low)} to ${fixed(high)}) ${verdict} ${fixed(accuracy)}`);
  }
}

const commands: Record<string, () => Promise<void>> = { thresholds, intervals };
await commands[command]();
