import { groupBy } from '../../base/collections.js';
import type { BlobId } from '../../base/hash.js';
import { counted } from '../../base/messages.js';
import type { ModelRef } from '../../base/pretrained.js';
import type { StepContext } from '../../base/step.js';
import type { Mention, Tagged } from '../../data/example.js';
import { emissionsByText } from '../../inference/decoders.js';
import { tagShares } from '../../inference/viterbi.js';
import { openLanguageModel } from '../../nn/architectures/open-language-model.js';
import type { Dropped } from '../account.js';
import type { Logits } from '../entry.js';
import { shardsOf } from '../lambada/counts.js';
import { loadList, loadLogits, loadShards, loadSources, saveAdded } from '../stored-rows.js';
import type { Candidate } from '../writers/generate.js';
import { candidateSentences, type Sentence } from './candidates.js';
import { SENTENCE, sentenceCounts } from './counts.js';
import { labelSentences } from './filter.js';
import { inlineLines } from './inline-tags.js';
import { newMentions } from './new-mentions.js';

interface Known {
  train: BlobId;
  /** The names of `--mentions`. */
  listed?: BlobId;
  seed: number;
}

export async function listMentions(inputs: Known & { generator: ModelRef }, { blobs, locate, job }: StepContext) {
  const rows = await loadSources<Tagged>(blobs, inputs.train);
  const listed = await loadList<Mention>(blobs, inputs.listed);
  const model = openLanguageModel(await locate(inputs.generator, 'generator'));
  return { mentions: await blobs.putJson(await newMentions(model, { rows, listed, seed: inputs.seed }, job.progress)) };
}

export async function planSentences({ train, share }: { train: BlobId; share?: number }, { blobs }: StepContext) {
  const rows = await loadSources<Tagged>(blobs, train);
  const shards = shardsOf(new Map([[SENTENCE.label, sentenceCounts(rows, share).written]]));
  return { lines: await blobs.putJson(inlineLines(rows)), orders: await blobs.putJson(shards), shards: shards.length };
}

export async function gatherSentences(
  inputs: Known & { invented: BlobId; shards: BlobId[]; unlabelled?: BlobId; share?: number },
  { blobs }: StepContext,
) {
  const rows = await loadSources<Tagged>(blobs, inputs.train);
  const invented = await loadList<Mention>(blobs, inputs.invented);
  const written = await loadShards<Candidate>(blobs, inputs.shards);
  const { sentences, dropped } = candidateSentences({
    rows,
    listed: await loadList<Mention>(blobs, inputs.listed),
    invented,
    written,

    unlabelled: await loadList<string>(blobs, inputs.unlabelled),
    counts: sentenceCounts(rows, inputs.share),
    seed: inputs.seed,
  });
  return {
    sentences: await blobs.putJson(sentences),
    rejected: await blobs.putJson(dropped),
    invented: invented.length,
    written: written.length,
  };
}

export async function filterSentences(
  inputs: { sentences: BlobId; rejected: BlobId; logits: Logits; names: number; written: number },
  { blobs }: StepContext,
) {
  const sentences = await blobs.getJson<Sentence[]>(inputs.sentences);
  const outputs = await loadLogits(blobs, inputs.logits);
  const shares = emissionsByText(outputs, sentences).map(({ emissions }) =>
    tagShares(emissions, outputs.scores.transitions!),
  );
  const { kept, dropped: doubted } = labelSentences(sentences, shares, outputs.tags);

  const dropped = [...(await blobs.getJson<Dropped[]>(inputs.rejected)), ...doubted];
  const swapped = kept.filter(({ source }) => source).length;
  const real = kept.filter(({ origin }) => origin !== 'lambada').length;
  const reasons = [...groupBy(dropped, ({ reason }) => reason)].map(([reason, { length }]) => `${length} ${reason}`);
  const notes = [
    `The generator made up ${counted(inputs.names, 'name')}. ${counted(swapped, 'sentence')} are yours with other mentions.`,
    `It wrote ${counted(inputs.written, 'sentence')}, of which ${kept.length - swapped - real} were kept.`,
    ...(real > 0 ? [`${counted(real, 'unlabelled text')} were tagged.`] : []),
    ...(reasons.length > 0 ? [`Dropped: ${reasons.join(', ')}.`] : []),
  ];
  return saveAdded(blobs, kept, { notes }, dropped);
}
