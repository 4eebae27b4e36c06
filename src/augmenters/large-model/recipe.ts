// `lambada` with a writer that knows more than the teacher: an endpoint, or a file of what a large model wrote. The
// writer gives the labels and mentions itself, and its rows train as the user's own do.
import { sum } from '../../base/collections.js';
import type { BlobId } from '../../base/hash.js';
import type { Endpoint } from '../../base/pretrained.js';
import type { Example } from '../../data/example.js';
import type { ModelSpec } from '../../models/spec.js';
import type { Augmented, AugmenterContext, Estimate } from '../entry.js';
import { tokensIn, type PerClass } from '../lambada/counts.js';
import { labelTexts } from '../llm-labeller/entry.js';
import { SELF_TRAINING_STEPS, selfTrain } from '../self-training/entry.js';
import type { Additions } from '../spec.js';
import { writeCandidates, type GeneratorFile } from '../writers/index.js';
import { ordersFor, tokensPerRow, wantsNearMisses, writingUse } from './counts.js';
import { filterWritten, screenWritten } from './steps.js';

export const LARGE_MODEL_STEPS = [screenWritten, filterWritten, ...SELF_TRAINING_STEPS];

export const isLarge = (generator?: object): generator is Endpoint | GeneratorFile =>
  generator !== undefined && ('url' in generator || 'file' in generator);

interface Settings {
  generator: Endpoint | GeneratorFile;
  perClass?: number | BlobId;
  share?: number;
  judge: ModelSpec;
  judgeEndpoint?: Endpoint;
}

/** `baseline` is what the teacher learns from beside the user's rows, so that it is the model without new rows. */
export async function learnFromLargeModel(
  context: AugmenterContext,
  settings: Settings,
  baseline: Additions,
  names?: BlobId,
): Promise<Augmented> {
  const { step, train, sample, spec } = context;
  const { generator, perClass, share } = settings;
  const { shards, use } = await writeCandidates(context, { generator, perClass, share });
  const { valid, rejected, nearMisses } = await step(screenWritten, { train: sample.train, names, shards });
  const teacher = await train(settings.judge, baseline);
  const {
    texts,
    use: labelling,
    ...labelled
  } = await labelTexts(context, teacher, valid, settings.judgeEndpoint, { vectors: true });
  const { added, account, dropped } = await step(filterWritten, {
    task: spec.task,
    valid: texts,
    rejected,
    names,
    perClass,
    ...labelled,
  });
  const taught = spec.ownUnlabelled && (await selfTrain(context, settings, { added }, account));
  return { added, account, ...taught, dropped, nearMisses, use: [...use, ...labelling, ...(taught?.use ?? [])] };
}

export function largeModelCost(
  { generator, share }: Pick<Settings, 'generator' | 'share'>,
  rows: readonly Example[],
  perClass?: PerClass,
  unlabelled: readonly string[] = [],
): Estimate {
  const orders = ordersFor(rows, perClass, share);
  const tokens = sum(orders.map(({ count }) => count)) * tokensPerRow(rows);
  const pool = tokensIn(unlabelled.map((text) => ({ text })));
  return {
    seconds: 0,
    added: pool,
    trusted: tokens,
    judged: tokens + pool,
    writing: 'url' in generator ? writingUse(orders, rows, wantsNearMisses(rows)) : undefined,
  };
}
