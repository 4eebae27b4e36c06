import { RULES } from '../augmenters/rules/index.js';
import { argmax } from '../base/collections.js';
import type { Progress } from '../base/job.js';
import type { Example, Tagged } from '../data/example.js';
import { withStandIns } from '../data/personal-data.js';
import { seenInTrain } from '../data/splits.js';
import { score, type Prediction } from '../evaluation/scores.js';
import { cacheLocator, Learners } from '../models/learners.js';
import { releasing } from '../nn/program.js';
import { rowOf } from '../nn/values.js';
import { MODELS } from '../spec/models.js';
import { membersOf, type BlobId, type Training } from '../spec/run-spec.js';
import type { Workbench } from './workbench.js';

/** `f1` leaves out the rows that occur in train. */
export type Evaluation = { predictions: BlobId; f1: number };

const partsOf = (training: Training): Training[] => membersOf(training.model).map((model) => ({ ...training, model }));

/** The steps that train and apply models, which several activities take. */
export class Trainer {
  private readonly learners: Learners;

  constructor(private readonly bench: Workbench) {
    this.learners = new Learners(cacheLocator(bench.models));
  }

  /** The blob of each of the model's members. */
  async train(training: Training): Promise<BlobId[]> {
    const { store, steps } = this.bench;
    const members: BlobId[] = [];
    for (const part of partsOf(training)) {
      const { model } = await steps.once('train', part, async (job) => {
        const rows = await store.getJson<Example[]>(part.train);
        const lesson = { rows, added: await this.additions(part, rows), seed: part.seed ?? 0 };
        return { model: await store.put(await this.learners.train(part.model, lesson, job)) };
      });
      members.push(model);
    }
    return members;
  }

  async load({ model }: Training, members: BlobId[]) {
    return this.learners.load(model, await Promise.all(members.map((id) => this.bench.store.get(id))));
  }

  async predict(training: Training, members: BlobId[], rows: Example[], progress: Progress): Promise<Prediction[]> {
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
    const trial = { training, rows: held };
    const stored = await steps.find<Evaluation>('evaluate', trial);
    if (stored) return stored;
    announce('training');
    const members = await this.train(training);
    announce('evaluating');
    return steps.once<Evaluation>('evaluate', trial, async (job) => {
      const rows = await store.getJson<Example[]>(held);
      const predicted = await this.predict(training, members, rows, job.progress);
      const seen = seenInTrain(await store.getJson<Example[]>(training.train), rows);
      const unseen = (_: unknown, i: number) => !seen[i];
      const { f1 } = score(MODELS[training.model.name].task, rows.filter(unseen), predicted.filter(unseen));
      return { predictions: await store.putJson(predicted), f1 };
    });
  }

  async discard(training: Training): Promise<void> {
    for (const part of partsOf(training)) await this.bench.steps.forget('train', part);
  }

  private async additions({ added, rule, seed }: Training, rows: Example[]): Promise<(epoch: number) => Example[]> {
    if (rule) {
      const sources = withStandIns(rows) as Tagged[];
      return (epoch) => RULES[rule.name](sources, { p: rule.p, copies: rule.copies, seed, epoch }).added;
    }
    const fixed = added ? await this.bench.store.getJson<Example[]>(added) : [];
    return () => fixed;
  }
}
