// A model that starts from 5 rows a class, is served with a fallback, and is retrained on what that answers:
//   MODEL=embedding SAMPLES=3 npx tsx bench/fallback.ts FOLDER
// The rest of the training split is the traffic, and the test split scores. The fallback is a mock that is right 9 times
// in 10, and otherwise names one of the three nearest classes. It needs dist/.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadModel, readDataset, readSettings, type Options } from '../src/api/index.js';
import { groupBy } from '../src/base/collections.js';
import { Random } from '../src/base/random.js';
import type { Example, Prediction } from '../src/data/example.js';
import { drawShots } from '../src/data/splits.js';
import { addTo, dot } from '../src/nn/values.js';
import { blankedHash, readFeedback, saveFeedback } from '../src/registry/feedback.js';
import { judging, mockEndpoint } from '../test/support/endpoint.js';
import { Runner } from '../test/support/runner.js';
import { openData, printFigures, SEEDS, splitOf } from './labelling/data.js';

const SHOTS = 5;
const RIGHT = 0.9;
const SIMILAR = 3;
const TEXTS_A_REQUEST = 20;
/** The model is retrained after so many texts of traffic, until the fallback has answered `DOUBTED`. */
const ROUNDS = [500, 1500, 3000, 5500, Infinity];
const TRAFFIC = 3000;
const DOUBTED = 1500;
const OPTIONS = {
  model: [process.env.MODEL ?? 'embedding'],
  targetAccuracy: Number(process.env.TARGET ?? 90),
} as Options;

const built = new URL('../dist/api/index.js', import.meta.url).href;
const { serveModel } = (await import(built)) as typeof import('../src/api/index.js');
const folder = process.argv[2];
const { examples, encoder } = await openData(folder);
const { examples: test } = await readDataset(splitOf(folder, process.env.SPLIT ?? 'test'));

async function similarClasses(): Promise<Map<string, string[]>> {
  const centres = new Map<string, Float32Array>();
  for (const [label, rows] of groupBy(examples, ({ label }) => label!)) {
    const [{ vector }, ...others] = await encoder.encode(rows.slice(0, 10));
    const total = vector.slice();
    for (const other of others) addTo(total, other.vector);
    const length = Math.sqrt(dot(total, total));
    centres.set(
      label,
      total.map((value) => value / length),
    );
  }
  const nearest = (centre: Float32Array) =>
    [...centres].sort((a, b) => dot(centre, b[1]) - dot(centre, a[1])).map(([label]) => label);
  return new Map(Array.from(centres, ([label, centre]) => [label, nearest(centre).slice(1, 1 + SIMILAR)]));
}

const similar = await similarClasses();
const truth = new Map(examples.map(({ text, label }) => [blankedHash(text), label!]));
const percent = (some: unknown[], all: unknown[]) => (100 * some.length) / all.length;

async function simulate(seed: number, home: string): Promise<Record<string, number>> {
  const settings = readSettings({ ...process.env, TENFOLD_HOME: home });
  const runner = new Runner(settings);
  const { store } = runner.own;
  const { train, rest } = drawShots(examples, 'classification', SHOTS, seed);
  const traffic = new Random(seed, 'traffic').shuffled(rest).map(({ text }) => text);
  const file = join(home, 'train.jsonl');
  writeFileSync(file, train.map(({ text, label }: Example) => `${JSON.stringify({ text, label })}\n`).join(''));
  function labelOf(text: string) {
    const random = new Random(seed, blankedHash(text));
    const label = truth.get(blankedHash(text))!;
    return random.int(1000) < 1000 * RIGHT ? label : random.pick(similar.get(label)!);
  }

  async function score(model: string) {
    const loaded = await loadModel(model, { settings });
    const predictions: Prediction[] = await loaded.predict(test.map(({ text }) => text));
    await loaded.release();
    const answered = predictions.filter(({ label }) => label !== null);
    const right = predictions.filter(({ label }, i) => label === test[i].label);
    const likeliest = predictions.filter(
      ({ probabilities, probability }, i) => probabilities![test[i].label!] === probability,
    );
    return { local: percent(answered, test), right: percent(right, answered), accuracy: percent(likeliest, test) };
  }

  const large = await mockEndpoint(judging((text) => ({ label: labelOf(text) })));
  const figures: Record<string, number> = {};
  let sent = 0;
  let asked = 0;
  await runner.train(file, { ...OPTIONS, register: 'desk' });
  for (const end of ROUNDS.map((each) => Math.min(each, traffic.length))) {
    const server = await serveModel('desk@production', { settings, port: 0, fallback: large.url, maxRequests: 10_000 });
    for (; sent < end && (asked < DOUBTED || sent < TRAFFIC); sent += TEXTS_A_REQUEST) {
      const body = JSON.stringify({ texts: traffic.slice(sent, sent + TEXTS_A_REQUEST) });
      asked +=
        (await (await fetch(`${server.url}/predict`, { method: 'POST', body })).text()).split('"fallback"').length - 1;
    }
    await server.close();
    const { run, registered } = await runner.train(file, { ...OPTIONS, register: 'desk' });
    console.error(`Seed ${seed}: ${sent} texts, ${asked} to the fallback, ${registered![0].reason}`);
    if (end === TRAFFIC) {
      const { local, right } = await score('desk@production');
      Object.assign(figures, { 'sent to the fallback': asked, 'answered locally': local, 'right of those': right });
      console.error(figures);
    }
    if (sent < TRAFFIC || (asked < DOUBTED && sent < traffic.length)) continue;
    figures['texts chosen by doubt'] = (await readFeedback(store, 'desk')).length;
    figures['accuracy with those'] = (await score(run)).accuracy;
    break;
  }
  large.close();

  // The same rows stay reserved, as the name is the same.
  for (const { key } of await store.list('feedback')) await store.delete(key);
  for (const text of traffic.slice(0, TRAFFIC))
    await saveFeedback(store, 'desk', { text, label: labelOf(text), source: 'fallback' });
  const { run } = await runner.train(file, { model: OPTIONS.model, register: 'desk@random' });
  return { ...figures, [`accuracy with ${TRAFFIC} random ones`]: (await score(run)).accuracy };
}

const bySeed = [];
for (const seed of SEEDS) {
  const home = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
  bySeed.push(await simulate(seed, home).finally(() => rmSync(home, { recursive: true })));
  console.error(bySeed.at(-1));
}
printFigures(bySeed);
