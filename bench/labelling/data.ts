import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { labelNameRows, labelNames } from '../../src/augmenters/label-names/names.js';
import { range, sum } from '../../src/base/collections.js';
import { readSettings } from '../../src/base/settings.js';
import { readDataset } from '../../src/formats/dataset.js';
import { labelsIn, type Example, type Text } from '../../src/data/example.js';
import { TextEncoder, type Encoded, type States } from '../../src/labelling/encoded.js';
import { learnerFor } from '../../src/labelling/learners/index.js';
import { encodersFor } from '../../src/labelling/pool.js';
import { engine } from '../../src/nn/engine.js';
import { bytesOf } from '../../src/nn/values.js';
import { servicesFor } from '../../src/runs/services.js';
import { TASKS } from '../../src/data/tasks/index.js';

export const SEEDS = range(Number(process.env.SAMPLES ?? 3)).map((i) => i + 1);

export const splitOf = (folder: string, name: string) =>
  join(
    folder,
    readdirSync(folder).find((file) => file.startsWith(`${name}.`))!,
  );

/** Reads each text once, and keeps the vectors in a temporary file for the next benchmark. */
class RememberingEncoder extends TextEncoder {
  path = '';
  private known?: Map<string, States[]>;

  protected override async read(texts: readonly Text[]): Promise<States[][]> {
    const known = (this.known ??= existsSync(this.path)
      ? (deserialize(readFileSync(this.path)) as never)
      : new Map<string, States[]>());
    const unread = texts.filter(({ text }) => !known.has(text));
    (await super.read(unread)).forEach((states, i) => known.set(unread[i].text, states));
    if (unread.length > 0) writeFileSync(this.path, serialize(known));
    return texts.map(({ text }) => known.get(text)!);
  }

  override release(): Promise<void> {
    return Promise.resolve();
  }
}

export async function openData(folder: string) {
  const settings = readSettings(process.env);
  engine.threads = settings.threads ?? engine.threads;
  const { task, examples } = await readDataset(splitOf(folder, 'train'));
  const choice = await encodersFor(servicesFor(settings), task, examples);
  const encoder = new RememberingEncoder(choice, learnerFor(task).readsWords);
  encoder.path = join(tmpdir(), `tenfold-bench-${basename(folder)}.vectors`);
  const namesOf = (rows: readonly Example[]) =>
    TASKS[task].labelled ? labelNameRows(task, labelNames(labelsIn(rows)), rows) : [];
  return { task, examples, choice, encoder, namesOf };
}

/** Rows as a peer gets them: their labels, and their vectors as float32 in base 64. */
export const forPeer = (rows: readonly (Example & Encoded)[]) => ({
  labels: rows.map(({ label }) => label),
  vectors: Buffer.concat(rows.map(({ features }) => bytesOf(features))).toString('base64'),
});

/** Each figure's mean over the seeds, then its values. */
export function printFigures(bySeed: readonly Record<string, number>[]): void {
  for (const name of Object.keys(bySeed[0])) {
    const values = bySeed.map((figures) => figures[name]);
    console.log(
      `${name}: ${(sum(values) / values.length).toFixed(1)} (${values.map((value) => value.toFixed(1)).join(', ')})`,
    );
  }
}
