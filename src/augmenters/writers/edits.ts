// Candidates that stay in the language of the user's rows, whichever it is.
import type { BlobId } from '../../base/hash.js';
import type { ModelRef } from '../../base/pretrained.js';
import type { StepContext } from '../../base/step.js';
import { underEachLabel, type Tagged } from '../../data/example.js';
import { Bert } from '../../nn/architectures/bert.js';
import { negationTest } from '../lambada/screen.js';
import { RULES } from '../rules/functions.js';
import { loadMap, loadSources } from '../stored-rows.js';
import type { Candidate } from './generate.js';
import { cbert } from './masked-edits.js';

const SWAPS = 8;

/** Rows with mentions get other mentions of the same types. Others get a word refilled by the masked `editor`. */
export async function editRows(
  { editor, seed, ...inputs }: { train: BlobId; wanted: BlobId; editor?: ModelRef; seed: number },
  { blobs, locate, job }: StepContext,
) {
  const rows = await loadSources(blobs, inputs.train);
  const wanted = await loadMap<number>(blobs, inputs.wanted);
  let candidates: Candidate[];
  if (editor) {
    const changesNegation = negationTest(rows);
    const edits = await cbert(
      new Bert(await locate(editor, 'encoder')),
      { rows: underEachLabel(rows), wanted, seed },
      job,
    );
    candidates = edits.filter((edit) => !changesNegation(edit));
  } else {
    const labels = new Map(rows.map(({ id, label }) => [id, label]));
    const tagged = rows.filter(({ spans }) => spans) as Tagged[];
    const { added } = RULES.mr(tagged, { p: 1, copies: SWAPS, seed });
    candidates = added.map(({ text, source }) => ({ text, source, label: labels.get(source!)!, finished: true }));
  }
  return { candidates: await blobs.putJson(candidates) };
}
