import { shortfallNote } from '../augmenters/account.js';
import { inlineLesson } from '../augmenters/entities/inline-tags.js';
import { askForRows } from '../augmenters/lambada/ask.js';
import { chatWith } from '../augmenters/lambada/chat.js';
import { candidateCount, shardsOf } from '../augmenters/lambada/counts.js';
import { filterCandidates, type Filter } from '../augmenters/lambada/filter.js';
import { fineTune } from '../augmenters/lambada/fine-tune.js';
import { loadGenerator, type Candidate, type Generator, type Order } from '../augmenters/lambada/generate.js';
import { promptsFor } from '../augmenters/lambada/prompts.js';
import { hashOf } from '../base/hash.js';
import { Slot } from '../base/slot.js';
import type { Example, Tagged } from '../data/example.js';
import { labelsIn, type Classifier } from '../models/classifiers/classifier.js';
import { openLanguageModel } from '../nn/architectures/open-language-model.js';
import { releasing } from '../nn/program.js';
import { loadTensors, saveTensors } from '../nn/safetensors.js';
import type { Floats } from '../nn/values.js';
import { countingOf } from '../spec/augmenters.js';
import type { Endpoint, ModelRef } from '../spec/pretrained.js';
import type { Augmentation, BlobId, Training } from '../spec/run-spec.js';
import { loadList, loadNamed, loadSources, loadWanted, saveAdded, type Counted, type Named } from './stored-rows.js';
import type { Member, Trainer } from './trainer.js';
import type { Workbench } from './workbench.js';

export interface Shard {
  orders: BlobId;
  shard: number;
  seed: number;
}

export interface Filtering {
  recipe: Filter;
  shards: BlobId[];
  unlabelled?: BlobId;
  wanted: BlobId;
  /** Its own added rows, the label names, are added beside the kept ones. */
  judge: Training;
  seed: number;
}

export function lambadaActivities({ store, steps, models, settings, announce }: Workbench, trainer: Trainer) {
  const generators = new Slot<Generator>();
  const languageModel = async (ref: ModelRef) => openLanguageModel(await models.fetch(ref, 'generator'));
  const ordersOf = async ({ orders, shard }: Shard) => (await store.getJson<Order[][]>(orders))[shard];

  /** What the generator learns: each class's rows after its name, or sentences with their tags inline. */
  async function lessonOf(inputs: Named) {
    const sources = await loadSources<Example>(store, inputs.train);
    if (sources[0].label === undefined) return inlineLesson(sources as Tagged[]);
    const { rows, names } = await loadNamed(store, inputs);
    return { rows, prompts: promptsFor(labelsIn(rows), names) };
  }

  /** A step of its own, since recipes that differ only in what they keep have the same judge and texts. */
  async function judged(judge: Training, members: Member[], texts: readonly string[]): Promise<Floats> {
    const { probabilities } = await steps.once('judge', { judge, texts: hashOf(texts) }, async (job) => {
      const loaded = (await trainer.load(judge, members)) as Classifier;
      const shares = await releasing(loaded, () => loaded.probabilities(texts, job.progress));
      return { probabilities: await store.put(saveTensors(new Map([['shares', shares]]), null)) };
    });
    return loadTensors(await store.get(probabilities)).tensors.get('shares')!;
  }

  return {
    fineTune: (inputs: Named & { generator: ModelRef; epochs?: number; seed: number }) =>
      steps.once('fineTune', inputs, async (job) => {
        await generators.clear();
        const tuning = { ...(await lessonOf(inputs)), epochs: inputs.epochs, seed: inputs.seed };
        return { adapters: await store.put(await fineTune(await languageModel(inputs.generator), tuning, job)) };
      }),

    planGeneration: (inputs: Counted) =>
      steps.once('planGeneration', inputs, async () => {
        const wanted = await loadWanted(store, inputs);
        const shards = shardsOf(wanted, inputs.recipe);
        return { wanted: await store.putJson([...wanted]), orders: await store.putJson(shards), shards: shards.length };
      }),

    generate: (inputs: Shard & { generator: ModelRef; adapters: BlobId }) =>
      steps.once('generate', inputs, async (job) => {
        const generator = await generators.get([inputs.generator, inputs.adapters], async () =>
          loadGenerator(await languageModel(inputs.generator), await store.get(inputs.adapters)),
        );
        return {
          candidates: await store.putJson(await generator.generate(await ordersOf(inputs), inputs.seed, job.progress)),
        };
      }),

    ask: (inputs: Shard & Named & { endpoint: Endpoint }) =>
      steps.once('ask', inputs, async (job) => {
        const asking = { ...(await loadNamed(store, inputs)), orders: await ordersOf(inputs), seed: inputs.seed };
        return {
          candidates: await store.putJson(
            await askForRows(chatWith(inputs.endpoint, settings.generatorKey), asking, job),
          ),
        };
      }),

    filter(inputs: Filtering): Promise<Augmentation> {
      const { recipe, judge, seed } = inputs;
      const trainJudge = async () => {
        await generators.clear();
        announce('training the judge for');
        return trainer.train(judge);
      };
      return steps.onceAfter('filter', inputs, trainJudge, async (_, members) => {
        announce('filtering for');
        const shards: Candidate[][] = [];
        for (const shard of inputs.shards) shards.push(await store.getJson<Candidate[]>(shard));
        const rows = await loadSources(store, judge.train);
        const besides = await loadList<Example>(store, judge.added);
        const wanted = new Map(await store.getJson<[string, number][]>(inputs.wanted));
        const unlabelled = await loadList<string>(store, inputs.unlabelled);
        const { kept, classes, dropped } = await filterCandidates({
          recipe,
          candidates: shards.flat(),
          // As many real texts are judged as would be generated.
          unlabelled: unlabelled.slice(0, candidateCount(wanted, countingOf(recipe))),
          rows: [...rows, ...besides],
          judge: { labels: labelsIn(rows), probabilities: (texts) => judged(judge, members, texts) },
          wanted,
          seed,
        });
        // A class that wants no rows does not get its name either.
        const unwanted = new Set(classes.filter((each) => each.wanted === 0).map(({ label }) => label));
        const names = besides.filter(({ label }) => !unwanted.has(label!));
        const notes = names.length > 0 ? [`${names.length} label names were added as rows too.`] : [];
        return saveAdded(store, names.concat(kept), { classes, notes: notes.concat(shortfallNote(classes)) }, dropped);
      });
    },
  };
}
