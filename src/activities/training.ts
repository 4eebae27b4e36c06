import { RULES } from '../augmenters/rules/index.js';
import type { Example, Tagged } from '../data/example.js';
import { withStandIns } from '../data/personal-data.js';
import { seenInTrain } from '../data/splits.js';
import { score } from '../evaluation/scores.js';
import { MODELS, type ModelName } from '../spec/models.js';
import type { BlobId, Training } from '../spec/run-spec.js';
import type { Learner } from './learners.js';
import type { Workbench } from './workbench.js';

/** An evaluation is known by the training, not by the model's bytes, so it outlives a model that is deleted. */
export interface Trial {
  training: Training;
  rows: BlobId;
}

/** `f1` leaves out the rows that occur in train. */
export type Evaluation = { predictions: BlobId; f1: number };

export function trainingActivities({ store, steps, progress }: Workbench, learners: Record<ModelName, Learner>) {
  async function additions({ added, rule, seed }: Training, rows: Example[]): Promise<(epoch: number) => Example[]> {
    if (rule) {
      const sources = withStandIns(rows) as Tagged[];
      return (epoch) => RULES[rule.name](sources, { p: rule.p, copies: rule.copies, seed, epoch }).added;
    }
    const fixed = added ? await store.getJson<Example[]>(added) : [];
    return () => fixed;
  }

  return {
    train: (training: Training) =>
      steps.once('train', training, progress, async (job) => {
        const { model, seed = 0 } = training;
        const rows = await store.getJson<Example[]>(training.train);
        const saved = await learners[model.name].train(
          model,
          { rows, added: await additions(training, rows), seed },
          job,
        );
        return { model: await store.put(saved) };
      }),

    findEvaluation: async (trial: Trial) => (await steps.find<Evaluation>('evaluate', trial)) ?? null,

    evaluate: ({ model: saved, ...trial }: Trial & { model: BlobId }) =>
      steps.once<Evaluation>('evaluate', trial, progress, async (job) => {
        const { model, train } = trial.training;
        const rows = await store.getJson<Example[]>(trial.rows);
        const predicted = await learners[model.name].predict(model, await store.get(saved), rows, job);
        const seen = seenInTrain(await store.getJson<Example[]>(train), rows);
        const unseen = (_: unknown, i: number) => !seen[i];
        const { f1 } = score(MODELS[model.name].task, rows.filter(unseen), predicted.filter(unseen));
        return { predictions: await store.putJson(predicted), f1 };
      }),

    discardModel: (training: Training) => steps.forget('train', training),
  };
}
