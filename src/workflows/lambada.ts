// LAMBADA (Anaby-Tavor et al. 2020) as durable steps, and the paper's two controls that share its filter.
import { countingOf, DEFAULT_RULE_SETTINGS, type Recipe } from '../spec/augmenters.js';
import type { ModelRef } from '../spec/pretrained.js';
import type { Augmentation, AugmenterSpec, BlobId, ModelSpec } from '../spec/run-spec.js';
import type { SampleSteps } from './sample-steps.js';

export function nameRows(steps: SampleSteps): Promise<Augmentation> {
  return steps.take('nameRows', { train: steps.sample.train, names: steps.spec.names }, 'naming the classes');
}

/** By name, as the results of a dry run have no fields to spread. */
const withLosses = ({ added, account, dropped }: Augmentation, losses?: BlobId) => ({
  added,
  account,
  dropped,
  losses,
});

/** Fine-tunes the language model, or shows it examples if it is behind an endpoint, and over-generates in shards. */
async function overGenerate(
  steps: SampleSteps,
  { generator, epochs }: AugmenterSpec,
  plan: { orders: BlobId; shards: number },
) {
  if (!generator) return { shards: [] };
  const { train, seed } = steps.sample;
  const named = { train, names: steps.spec.names };
  const shards: BlobId[] = [];
  let losses: BlobId | undefined;
  for (let shard = 0; shard < plan.shards; shard++) {
    const [order, part] = [{ orders: plan.orders, shard, seed }, [shard, plan.shards] as [number, number]];
    if ('url' in generator) {
      shards.push(
        (await steps.take('ask', { ...named, ...order, endpoint: generator }, 'generating', part)).candidates,
      );
    } else {
      const { adapters, ...tuned } = await steps.take(
        'fineTune',
        { ...named, generator, epochs, seed },
        'fine-tuning the generator',
      );
      losses = tuned.losses;
      shards.push((await steps.take('generate', { ...order, generator, adapters }, 'generating', part)).candidates);
    }
  }
  return { shards, losses };
}

/** In the paper the judge is `model` itself. `lambada` has a stronger one, and adds the label names as rows. */
export async function lambada(steps: SampleSteps, augmenter: AugmenterSpec, model: ModelSpec): Promise<Augmentation> {
  const { train, seed, unlabelled } = steps.sample;
  const { perClass, share } = augmenter;
  const recipe = augmenter.name as Recipe | 'unlabelled-data';

  const judge = augmenter.judge
    ? steps.training(augmenter.judge, { added: (await nameRows(steps)).added })
    : steps.training(model);
  const plan = await steps.take('planGeneration', { train, recipe: countingOf(recipe), perClass, share }, 'planning');
  const { shards, losses } = await overGenerate(steps, augmenter, plan);
  const readsUnlabelled = recipe === 'unlabelled-data' || (recipe === 'lambada' && steps.spec.ownUnlabelled);
  const inputs = {
    recipe,
    shards,
    unlabelled: readsUnlabelled ? unlabelled : undefined,
    wanted: plan.wanted,
    judge,
    seed,
  };
  return withLosses(await steps.take('filter', inputs, recipe), losses);
}

/** The generator makes up names for known sentences, and writes whole ones. A stronger tagger then labels them all. */
export async function lambadaForEntities(steps: SampleSteps, augmenter: AugmenterSpec): Promise<Augmentation> {
  const [{ train, seed, unlabelled }, { mentions: listed }, { share }] = [steps.sample, steps.spec, augmenter];
  const naming = { train, listed, generator: augmenter.generator as ModelRef, seed };
  const invented = (await steps.take('listMentions', naming, 'making up names')).mentions;
  const plan = await steps.take('planSentences', { train, share }, 'planning');
  const { shards, losses } = await overGenerate(steps, augmenter, plan);
  const judge = steps.training(augmenter.judge!, { rule: { name: 'all', ...DEFAULT_RULE_SETTINGS, mentions: listed } });
  const inputs = { judge, listed, invented, shards, unlabelled, share, seed };
  return withLosses(await steps.take('filterSentences', inputs, 'lambada'), losses);
}
