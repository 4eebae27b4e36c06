// Tells a row that the user has deleted from a result from one that the result never had.
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { InputError } from '../base/errors.js';
import { hashOf } from '../base/hash.js';
import { readDataset } from '../formats/dataset.js';
import type { LabelOptions } from '../runs/options/labelling.js';
import type { Store } from '../store/store.js';
import { stampOf, type Answer } from './answer.js';
import type { Job } from './jobs.js';
import { knownIn, type Sources } from './pool.js';

const keyOf = (job: Job, path: string) => `labelling/${job.id}-${hashOf([hostname(), resolve(path)]).slice(0, 12)}`;
const newRows = (answers: readonly Answer[]) => answers.filter(({ corrects }) => !corrects);

/** Notes which answers the job's result accounts for. */
export function recordWritten(store: Store, job: Job, answers: readonly Answer[]): Promise<void> {
  return store.setRef(keyOf(job, job.result), { written: newRows(answers).map(stampOf) });
}

/** A result that has been ruined says nothing of single rows. */
async function textsIn(path: string, { task }: Sources, options: LabelOptions) {
  try {
    return knownIn((await readDataset(path, { ...options, format: options.to, task })).file.rows);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** The stamps of the answers that were written to a result, and that it or the file that was made of it now lacks. */
export async function deletedAnswers(
  store: Store,
  job: Job,
  answers: readonly Answer[],
  sources: Sources,
  options: LabelOptions,
): Promise<Set<string>> {
  const { dataset } = sources;
  const isKnown = knownIn(dataset?.file.rows ?? []);
  const labelled = newRows(answers)
    .filter(({ kind }) => kind === 'labelled')
    .sort((a, b) => a.at.localeCompare(b.at));
  const lacking = async (path: string): Promise<Answer[]> => {
    const stamps = new Set((await store.getRef<{ written: string[] }>(keyOf(job, path)))?.written);
    const written = labelled.filter((answer) => stamps.has(stampOf(answer)));
    const missing = written.filter(({ text }) => !isKnown(text));
    if (written.length === 0 || (dataset && path === resolve(dataset.path))) return missing;
    const isCopy = 2 * missing.length <= written.length;
    if (!existsSync(path)) return isCopy ? missing : [];
    const has = path === resolve(job.result) ? await textsIn(path, sources, options) : undefined;
    // A copy may be older than the latest answers.
    const copied = isCopy ? written.findLast(({ text }) => isKnown(text))!.at : '';
    return missing.filter(({ text, at }) => has?.(text) === false || at <= copied);
  };
  return new Set((await Promise.all(job.results.map(lacking))).flat().map(stampOf));
}
