import { epochMix } from '../augmenters/entities/counts.js';
import { argmax } from '../base/collections.js';
import type { Progress } from '../base/job.js';
import type { Example } from '../data/example.js';
import { seenInTrain } from '../data/splits.js';
import { score, type Prediction } from '../evaluation/scores.js';
import { cacheLocator, Learners } from '../models/learners.js';
import { releasing } from '../nn/program.js';
import { rowOf } from '../nn/values.js';
import { MODELS } from '../spec/models.js';
import { membersOf, type BlobId, type Training } from '../spec/run-spec.js';
import { loadRule } from './stored-rows.js';
import type { Workbench } from './workbench.js';

/** `f1` leaves out the rows that occur in train. */
export type Evaluation = { predictions: BlobId; f1: number; losses?: BlobId };

/** A trained model, or one member of an ensemble. */
export type Member = { model: BlobId; losses?: BlobId };

const partsOf = (training: Training): Training[] => membersOf(training.model).map((model) => ({ ...training, model }));

/** The steps that train and apply models, which several activities take. */
export class Trainer {
  private readonly learners: Learners;

  constructor(private readonly bench: Workbench) {
    this.learners = new Learners(cacheLocator(bench.models));
  }

  async train(training: Training): Promise<Member[]> {
    const { store, steps } = this.bench;
    const members: Member[] = [];
    for (const part of partsOf(training)) {
      const member = await steps.once('train', part, async (job) => {
        const rows = await store.getJson<Example[]>(part.train);
        const lesson = { rows, added: await this.additions(part, rows.length), seed: part.seed ?? 0 };
        return { model: await store.put(await this.learners.train(part.model, lesson, job)) };
      });
      members.push(member);
    }
    return members;
  }

  async load({ model }: Training, members: Member[]) {
    return this.learners.load(model, await Promise.all(members.map((each) => this.bench.store.get(each.model))));
  }

  async predict(training: Training, members: Member[], rows: Example[], progress: Progress): Promise<Prediction[]> {
    return releasing(await this.load(training, members), async (model) => {
      if ('tag' in model) return model.tag(rows, { progress });
      const shares = await model.probabilities(
        rows.map(({ text }) => text),
        progress,
      );
      return rows.map((_, i) => model.labels[argmax(rowOf(shares, i))]);
    });
  }

  /** An evaluation is known by the training, not by the model's bytes, so it outlives a model that is deleted. */
  async evaluate(training: Training, held: BlobId): Promise<Evaluation> {
    const { store, steps, announce } = this.bench;
    const train = () => {
      announce('training');
      return this.train(training);
    };
    return steps.onceAfter('evaluate', { training, rows: held }, train, async (job, members) => {
      announce('evaluating');
      const rows = await store.getJson<Example[]>(held);
      const predicted = await this.predict(training, members, rows, job.progress);
      const seen = seenInTrain(await store.getJson<Example[]>(training.train), rows);
      const unseen = (_: unknown, i: number) => !seen[i];
      const { f1 } = score(MODELS[training.model.name].task, rows.filter(unseen), predicted.filter(unseen));
      return { predictions: await store.putJson(predicted), f1, losses: members[0].losses };
    });
  }

  async discard(training: Training): Promise<void> {
    for (const part of partsOf(training)) await this.bench.steps.forgetModel(part);
  }

  private async additions(
    { train, added, rule, seed = 0 }: Training,
    own: number,
  ): Promise<(epoch: number) => Example[]> {
    const { store } = this.bench;
    const fixed = added ? await store.getJson<Example[]>(added) : [];
    if (!rule) return () => fixed;
    const draw = await loadRule(store, train, rule, seed);
    const byRule = (epoch: number) => draw(epoch).added;
    return added ? epochMix(own, fixed, byRule, seed) : byRule;
  }
}
