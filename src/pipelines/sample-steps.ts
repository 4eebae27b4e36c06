import pMap from 'p-map';
import type { Logits } from '../augmenters/entry.js';
import type { Additions } from '../augmenters/spec.js';
import type { BlobId } from '../base/hash.js';
import { FAILURES, type Step, type StepInfo } from '../base/step.js';
import { MODELS } from '../models/index.js';
import { membersOf, type ModelSpec, type Trained } from '../models/spec.js';
import type { Runner, SampleInput } from './runner.js';
import type { Sample } from './spec.js';
import * as core from './steps/core.js';
import type { Anchors } from './steps/trust-steps.js';

/** How often some work starts over because an artifact went missing under it. Only the lost steps are computed again. */
const MOST_RESTARTS = 2;

/** A member as its steps know it: by its settings and its entry's version, and not by its place in a grid or a blend. */
function memberOf({ variant, weight, closenessWeight, withoutRules, ...model }: ModelSpec & { variant?: unknown }) {
  return { model, version: MODELS[model.name].version };
}

/** The steps on one sample. */
export class SampleSteps {
  readonly spec;
  readonly sample;

  /** `concurrency` is how many independent steps may be under way at once. */
  constructor(
    private readonly runner: Runner,
    private readonly input: SampleInput,
    private readonly concurrency: number,
    /** The samples of one piece of work share it. Nothing needs the `temporary` blobs once that work is done. */
    private readonly state = { temporary: new Set<BlobId>(), recompute: false },
  ) {
    this.spec = input.spec;
    this.sample = input.sample;
  }

  /** The steps on another sample of the same data set. */
  on(sample: Sample): SampleSteps {
    const title = [this.input.title, sample.fold && `fold ${sample.fold}`].filter(Boolean).join(', ');
    return new SampleSteps(this.runner, { ...this.input, sample, title }, this.concurrency, this.state);
  }

  /** True for the sample that trains the final model, and for its folds. */
  get isFinal(): boolean {
    return this.sample.shots === this.spec.final?.shots && this.sample.seed === this.spec.final.seed;
  }

  /** `subject` ends the step's title. */
  step<Inputs, Result>(step: Step<Inputs, Result>, inputs: NoInfer<Inputs>, subject = '', part?: StepInfo['part']) {
    const title = [this.input.title, `${step.title} ${subject}`.trim()].filter(Boolean).join(': ');
    const { recompute } = this.state;
    return this.runner.step(step, inputs, { run: this.input.run, engine: this.spec.engine, title, part, recompute });
  }

  each<Inputs, Result>(step: Step<Inputs, Result>, all: NoInfer<Inputs>[]): Promise<Result[]> {
    return pMap(all, (inputs, i) => this.step(step, inputs, '', [i, all.length]), { concurrency: this.concurrency });
  }

  /** Does some work, and again if a blob has gone. Each step then checks its stored result. */
  async restarting<T>(work: () => Promise<T>): Promise<T> {
    for (let restarts = 0; ; restarts++) {
      this.state.recompute = restarts > 0;
      try {
        return await work();
      } catch (error) {
        if (this.runner.failureOf(error)?.type !== FAILURES.missingBlob || restarts === MOST_RESTARTS) throw error;
      }
    }
  }

  async train(model: ModelSpec, additions: Additions, subject: string, rows = this.sample.train): Promise<Trained> {
    const members = await this.eachMember(model, (member) => {
      const seed = MODELS[member.name].seeded && this.sample.seed;
      const inputs = {
        ...memberOf(member),
        task: this.spec.task,
        train: rows,
        seed,
        brief: this.sample.brief,
        regexes: this.spec.regexes,
        names: this.spec.mentions,
        ...additions,
        ...(member.withoutRules && { rule: undefined }),
      };
      return this.step(core.train, inputs, subject);
    });
    const trained = { model, members: members.map(({ saved }) => saved), losses: members[0].losses };
    if (this.sample.fold !== undefined && rows === this.sample.train) this.discardLater(trained);
    return trained;
  }

  async placeAnchors(trained: Trained, anchors: Anchors): Promise<Trained> {
    const members = await this.eachMember(trained.model, async (member, i) => {
      const inputs = { ...memberOf(member), saved: trained.members[i], ...anchors };
      return (await this.step(core.placeAnchors, inputs)).saved;
    });
    return { ...trained, members };
  }

  async infer(
    { model, members }: Trained,
    texts: BlobId,
    subject: string,
    extras?: { vectors: true },
  ): Promise<Logits> {
    const outputs = await this.eachMember(model, async (member, i) => {
      const inputs = { ...memberOf(member), saved: members[i], texts, ...extras };
      return (await this.step(core.infer, inputs, subject)).outputs;
    });
    if (!this.isFinal) for (const id of outputs) this.state.temporary.add(id);
    return { model: { name: model.name, members: model.members }, outputs };
  }

  /** The blob of a model's predictions for the rows of another. */
  async predict(trained: Trained, texts: BlobId, subject: string): Promise<BlobId> {
    const logits = await this.infer(trained, texts, subject);
    return (await this.step(core.predict, { task: this.spec.task, logits, texts }, subject)).predictions;
  }

  discardLater({ members }: Trained): void {
    for (const id of members) this.state.temporary.add(id);
  }

  async discard(): Promise<void> {
    if (this.state.temporary.size > 0) await this.runner.records.discard([...this.state.temporary]);
  }

  private eachMember<T>(model: ModelSpec, work: (member: ModelSpec, position: number) => Promise<T>): Promise<T[]> {
    return pMap(membersOf(model), work, { concurrency: this.concurrency });
  }
}
