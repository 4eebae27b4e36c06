// LAMBADA (Anaby-Tavor et al. 2020) as durable steps.
import type { Recipe } from '../spec/augmenters.js';
import type { Augmentation, BlobId, ModelSpec } from '../spec/run-spec.js';
import type { SampleSteps } from './sample-steps.js';

/** In the paper the judge is `model` itself. `lambada` has a stronger one, and adds the label names as rows. */
export async function lambada(steps: SampleSteps, recipe: Recipe, model: ModelSpec): Promise<Augmentation> {
  const { compute, spec } = steps;
  const { train, seed } = steps.sample;
  const { generator, epochs, perClass, judge: encoder } = spec.lambada!;
  const named = { train, names: spec.names };

  // 1. Train the judge.
  const ours = recipe === 'lambada';
  const besides = ours ? (await compute.nameRows(named, steps.place('naming the classes'))).added : undefined;
  const judgeSpec: ModelSpec = ours ? { name: 'prototype', encoder } : model;
  const judge = {
    spec: judgeSpec,
    model: await steps.train(steps.training(judgeSpec, { added: besides }), 'the judge'),
  };

  // 2. Fine-tune the language model.
  const { adapters } = await compute.fineTune(
    { ...named, generator, epochs, seed },
    steps.place('fine-tuning the generator'),
  );

  // 3. Over-generate.
  const plan = await compute.planGeneration({ train, recipe, perClass }, steps.place('planning'));
  const shards: BlobId[] = [];
  for (let shard = 0; shard < plan.shards; shard++) {
    const place = steps.place('generating', [shard, plan.shards]);
    shards.push((await compute.generate({ generator, adapters, orders: plan.orders, shard, seed }, place)).candidates);
  }

  // 4. Filter.
  return compute.filter({ recipe, train, shards, wanted: plan.wanted, judge, besides, seed }, steps.place('filtering'));
}
