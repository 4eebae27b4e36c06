import type { Account } from '../augmenters/account.js';
import { labelNameRows, labelNames } from '../augmenters/label-names.js';
import { shardsOf, wantedCounts, type PerClass } from '../augmenters/lambada/counts.js';
import { filterCandidates, shortfallNote } from '../augmenters/lambada/filter.js';
import { fineTune } from '../augmenters/lambada/fine-tune.js';
import { loadGenerator, type Candidate, type Generator, type Order } from '../augmenters/lambada/generate.js';
import { promptsFor } from '../augmenters/lambada/prompts.js';
import { RULES } from '../augmenters/rules/index.js';
import type { Example, Labelled, Tagged } from '../data/example.js';
import { withStandIns } from '../data/personal-data.js';
import { labelsIn } from '../models/classifiers/classifier.js';
import { openLanguageModel } from '../nn/architectures/open-language-model.js';
import type { Recipe } from '../spec/augmenters.js';
import type { ModelName } from '../spec/models.js';
import type { ModelRef } from '../spec/pretrained.js';
import type { BlobId, ModelSpec, Training } from '../spec/run-spec.js';
import type { Learner } from './learners.js';
import { Slot, type Workbench } from './workbench.js';

export interface Named {
  train: BlobId;
  names: BlobId;
}

export interface Filtering {
  recipe: Recipe;
  train: BlobId;
  shards: BlobId[];
  wanted: BlobId;
  judge: { spec: ModelSpec; model: BlobId };
  /** Rows to add besides the generated ones. */
  besides?: BlobId;
  seed: number;
}

export function augmentingActivities(
  { store, steps, models, progress }: Workbench,
  learners: Record<ModelName, Learner>,
) {
  const generators = new Slot<Generator>();
  const languageModel = async (ref: ModelRef) => openLanguageModel(await models.fetch(ref, 'generator'));
  const save = async (added: Example[], account: Omit<Account, 'added'>) => ({
    added: await store.putJson(added),
    account: await store.putJson({ added: added.length, ...account }),
  });
  async function loadNamed(inputs: Named) {
    const rows = await store.getJson<Labelled[]>(inputs.train);
    const given = new Map(await store.getJson<[string, string][]>(inputs.names));
    return { rows, names: labelNames(labelsIn(rows), given) };
  }

  return {
    nameRows: (inputs: Named) =>
      steps.once('nameRows', inputs, progress, async () => {
        const { rows, names } = await loadNamed(inputs);
        return save(labelNameRows(names, rows), { notes: [] });
      }),

    applyRule: (inputs: { train: BlobId; rule: NonNullable<Training['rule']>; seed: number }) =>
      steps.once('applyRule', inputs, progress, async () => {
        const { name, ...settings } = inputs.rule;
        const sources = withStandIns(await store.getJson<Example[]>(inputs.train)) as Tagged[];
        const { added, shortfall, reason } = RULES[name](sources, { ...settings, seed: inputs.seed });
        return save(added, { notes: shortfall > 0 ? [`${shortfall} fewer sentences than wanted: ${reason}`] : [] });
      }),

    fineTune: (inputs: Named & { generator: ModelRef; epochs?: number; seed: number }) =>
      steps.once('fineTune', inputs, progress, async (job) => {
        await generators.clear();
        const { rows, names } = await loadNamed(inputs);
        const { epochs, seed } = inputs;
        const settings = {
          rows: withStandIns(rows) as Labelled[],
          prompts: promptsFor(labelsIn(rows), names),
          epochs,
          seed,
        };
        return { adapters: await store.put(await fineTune(await languageModel(inputs.generator), settings, job)) };
      }),

    planGeneration: (inputs: { train: BlobId; recipe: Recipe; perClass?: number | BlobId }) =>
      steps.once('planGeneration', inputs, progress, async () => {
        const perClass =
          typeof inputs.perClass === 'string' ? await store.getJson<PerClass>(inputs.perClass) : inputs.perClass;
        const wanted = wantedCounts(await store.getJson<Labelled[]>(inputs.train), inputs.recipe, perClass);
        const shards = shardsOf(wanted, inputs.recipe);
        return { wanted: await store.putJson([...wanted]), orders: await store.putJson(shards), shards: shards.length };
      }),

    generate: (inputs: { generator: ModelRef; adapters: BlobId; orders: BlobId; shard: number; seed: number }) =>
      steps.once('generate', inputs, progress, async (job) => {
        const orders = (await store.getJson<Order[][]>(inputs.orders))[inputs.shard];
        const generator = await generators.get([inputs.generator, inputs.adapters], async () =>
          loadGenerator(await languageModel(inputs.generator), await store.get(inputs.adapters)),
        );
        return { candidates: await store.putJson(await generator.generate(orders, inputs.seed, job.progress)) };
      }),

    filter: (inputs: Filtering) =>
      steps.once('filter', inputs, progress, async (job) => {
        await generators.clear();
        const { recipe, judge, seed } = inputs;
        const shards: Candidate[][] = [];
        for (const shard of inputs.shards) shards.push(await store.getJson<Candidate[]>(shard));
        const besides = inputs.besides ? await store.getJson<Example[]>(inputs.besides) : [];
        const { kept, classes } = await filterCandidates(
          {
            recipe,
            candidates: shards.flat(),
            rows: withStandIns(await store.getJson<Example[]>(inputs.train)).concat(besides),
            judge: await learners[judge.spec.name].load!(judge.spec, await store.get(judge.model)),
            wanted: new Map(await store.getJson<[string, number][]>(inputs.wanted)),
            seed,
          },
          job.progress,
        );
        // A class that wants no rows does not get its name either.
        const unwanted = new Set(classes.filter(({ wanted }) => wanted === 0).map(({ label }) => label));
        const names = besides.filter(({ label }) => !unwanted.has(label!));
        const notes = names.length > 0 ? [`${names.length} label names were added as rows too.`] : [];
        return save(names.concat(kept), { classes, notes: notes.concat(shortfallNote(classes)) });
      }),
  };
}
