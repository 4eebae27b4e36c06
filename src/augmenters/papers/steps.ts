import type { BlobId } from '../../base/hash.js';
import type { ModelRef } from '../../base/pretrained.js';
import type { StepContext } from '../../base/step.js';
import { Bert } from '../../nn/architectures/bert.js';
import { shortfallNote } from '../account.js';
import { loadMap, loadSources, saveAdded } from '../stored-rows.js';
import type { Candidate } from '../writers/generate.js';
import { cbert, type EditInput } from '../writers/masked-edits.js';
import { cvae } from './cvae.js';
import { eda, edaNotes } from './eda.js';
import { keepSound } from './rival.js';

interface Inputs {
  train: BlobId;
  wanted: BlobId;
  seed: number;
}

/** A step that keeps the valid ones among the candidates that `write` makes. */
function rivalStep<Own>(
  origin: string,
  write: (input: EditInput, own: Own, context: StepContext) => Candidate[] | Promise<Candidate[]>,
  notesOn: (input: EditInput) => string[] = () => [],
) {
  return async (inputs: Inputs & Own, context: StepContext) => {
    const { blobs } = context;
    const rows = await loadSources(blobs, inputs.train);
    const input = { rows, wanted: await loadMap<number>(blobs, inputs.wanted), seed: inputs.seed };
    const { kept, classes, dropped } = keepSound(origin, await write(input, inputs, context), input);
    return saveAdded(blobs, kept, { classes, notes: [...shortfallNote(classes), ...notesOn(input)] }, dropped);
  };
}

export const edaRows = rivalStep<{ p: number }>('eda', (input, { p }) => eda(input, p), edaNotes);

export const cvaeRows = rivalStep<object>('cvae', (input, _, { job }) => cvae(input, job));

export const cbertRows = rivalStep<{ model: ModelRef }>('cbert', async (input, { model }, { locate, job }) =>
  cbert(new Bert(await locate(model, 'encoder')), input, job),
);
