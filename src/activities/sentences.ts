// The steps that `lambada` has only for entities.
import { candidateSentences } from '../augmenters/entities/candidates.js';
import { SENTENCE, sentenceCounts } from '../augmenters/entities/counts.js';
import { labelSentences } from '../augmenters/entities/filter.js';
import { newMentions } from '../augmenters/entities/new-mentions.js';
import { shardsOf } from '../augmenters/lambada/counts.js';
import type { Candidate } from '../augmenters/lambada/generate.js';
import { groupBy } from '../base/collections.js';
import type { Mention, Tagged } from '../data/example.js';
import { counted } from '../data/problems.js';
import { tagSetOf } from '../models/taggers/tag-set.js';
import type { Tagger } from '../models/taggers/tagger.js';
import { openLanguageModel } from '../nn/architectures/open-language-model.js';
import { releasing } from '../nn/program.js';
import type { ModelRef } from '../spec/pretrained.js';
import type { Augmentation, BlobId, Training } from '../spec/run-spec.js';
import { loadList, loadSources, saveAdded } from './stored-rows.js';
import type { Trainer } from './trainer.js';
import type { Workbench } from './workbench.js';

export interface SentenceFiltering {
  judge: Training;
  /** The user's names, and the generator's. */
  listed?: BlobId;
  invented: BlobId;
  shards: BlobId[];
  unlabelled?: BlobId;
  share?: number;
  seed: number;
}

export function sentenceActivities({ store, steps, models, announce }: Workbench, trainer: Trainer) {
  return {
    planSentences: (inputs: { train: BlobId; share?: number }) =>
      steps.once('planGeneration', inputs, async () => {
        const { written } = sentenceCounts(await store.getJson<Tagged[]>(inputs.train), inputs.share);
        const shards = shardsOf(new Map([[SENTENCE.label, Math.ceil(written / 2)]]), 'lambada');
        return { orders: await store.putJson(shards), shards: shards.length };
      }),

    listMentions: (inputs: { train: BlobId; listed?: BlobId; generator: ModelRef; seed: number }) =>
      steps.once('listMentions', inputs, async (job) => {
        const [rows, listed] = [
          await loadSources<Tagged>(store, inputs.train),
          await loadList<Mention>(store, inputs.listed),
        ];
        const model = openLanguageModel(await models.fetch(inputs.generator, 'generator'));
        return {
          mentions: await store.putJson(await newMentions(model, { rows, listed, seed: inputs.seed }, job.progress)),
        };
      }),

    filterSentences(inputs: SentenceFiltering): Promise<Augmentation> {
      const { judge, seed } = inputs;
      const trainJudge = () => {
        announce('training the judge for');
        return trainer.train(judge);
      };
      return steps.onceAfter('filterSentences', inputs, trainJudge, async (job, members) => {
        announce('filtering for');
        const rows = await loadSources<Tagged>(store, judge.train);
        const [listed, invented] = [
          await loadList<Mention>(store, inputs.listed),
          await store.getJson<Mention[]>(inputs.invented),
        ];
        const written = (await Promise.all(inputs.shards.map((shard) => store.getJson<Candidate[]>(shard)))).flat();
        const unlabelled = await loadList<string>(store, inputs.unlabelled);
        const counts = sentenceCounts(rows, inputs.share);
        const found = candidateSentences({
          rows,
          mentions: [...listed, ...invented],
          written,
          unlabelled,
          counts,
          seed,
        });
        const tagger = (await trainer.load(judge, members)) as Tagger;
        const shares = await releasing(tagger, () => tagger.shares(found.sentences, job.progress));
        const { kept, dropped: doubted } = labelSentences(found.sentences, shares, tagSetOf(rows));

        const dropped = [...found.dropped, ...doubted];
        const [swapped, real] = [
          kept.filter(({ source }) => source).length,
          kept.filter(({ origin }) => origin !== 'lambada').length,
        ];
        const reasons = Array.from(
          groupBy(dropped, ({ reason }) => reason),
          ([reason, { length }]) => `${length} ${reason}`,
        );
        const notes = [
          `The generator made up ${counted(invented.length, 'name')}. ${counted(swapped, 'sentence')} are yours with other mentions.`,
          `It wrote ${counted(written.length, 'sentence')}, of which ${kept.length - swapped - real} were kept.`,
          ...(real > 0 ? [`${counted(real, 'unlabelled text')} were tagged.`] : []),
          ...(reasons.length > 0 ? [`Dropped: ${reasons.join(', ')}.`] : []),
        ];
        return saveAdded(store, kept, { notes }, dropped);
      });
    },
  };
}
