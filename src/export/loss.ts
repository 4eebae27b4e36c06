// What a smaller export loses against the model that was scored.
import type { Example } from '../data/example.js';
import { TASKS } from '../data/tasks/index.js';
import type { ModelComparison } from '../evaluation/choose-model.js';
import { score } from '../evaluation/scores.js';
import { likeliest } from '../inference/answers.js';
import { openModel, type ModelSource } from '../models/load.js';
import { wasTrainedOn } from '../models/packed-model.js';
import { releasing } from '../nn/program.js';
import type { RunRecord } from '../runs/records.js';
import type { StoredSource } from '../runs/stored-model.js';
import type { Store } from '../store/store.js';

const MOST_ROWS = 5000;

export interface Probe {
  rows: Example[];
  split: 'test' | 'dev' | 'training';
}

export interface Loss {
  rows: number;
  split: Probe['split'];
  /** The headline scores. */
  whole: number;
  exported: number;
  /** The rows whose likeliest answers differ. */
  changed: number;
  /** Where it has one encoder of several, and no test row: that encoder beside them all, on the other held-out rows. */
  encoders?: ModelComparison;
}

/** The held-out rows that the model has not met, or else its training rows. */
export async function probeOf(store: Store, record: RunRecord, source: StoredSource): Promise<Probe | undefined> {
  const { final, samples } = record.specs.find(({ data }) => data === source.origin.findings.data) ?? {};
  if (!final || !samples) return undefined;
  const { test, dev } = samples.find(({ train, seed }) => train === final.train && seed === final.seed) ?? final;
  const heldOut = test ?? dev;
  const isSeen = wasTrainedOn(source);
  const unseen = heldOut ? (await store.getJson<Example[]>(heldOut)).filter(({ text }) => !isSeen(text)) : [];
  const split = unseen.length === 0 ? 'training' : test ? 'test' : 'dev';
  const all = split === 'training' ? await store.getJson<Example[]>(final.train) : unseen;
  if (all.length === 0) return undefined;
  const stride = Math.ceil(all.length / MOST_ROWS);
  return { rows: all.filter((_, i) => i % stride === 0), split };
}

export async function lossOn(probe: Probe, whole: ModelSource, narrow: ModelSource): Promise<Loss> {
  const { task } = whole;
  const { rows, split } = probe;
  const answersOf = async (source: ModelSource) =>
    releasing(await openModel(source), async (model) => likeliest(source, await model.infer(rows), rows));
  const before = await answersOf(whole);
  const after = await answersOf(narrow);
  const { headline } = TASKS[task];
  const isChanged = (row: Example, i: number) =>
    TASKS[task].confusionsIn({ ...row, ...before[i] } as Example, after[i]).length > 0;
  return {
    rows: rows.length,
    split,
    whole: score(task, rows, before)[headline]!,
    exported: score(task, rows, after)[headline]!,
    changed: rows.filter(isChanged).length,
  };
}
