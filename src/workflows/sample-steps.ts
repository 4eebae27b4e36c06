import pMap from 'p-map';
import type { SampleInput } from '../activities/control.js';
import type { Reading } from '../augmenters/entry.js';
import { MODELS } from '../models/index.js';
import { membersOf, type Additions, type BlobId, type ModelSpec, type Sample, type Trained } from '../spec/run-spec.js';
import type { ActivityInfo, Step } from '../spec/step.js';
import * as core from '../steps/core.js';

/** Finds a step's result, or computes it. */
export type Execute = <Inputs, Result>(
  step: Step<Inputs, Result>,
  inputs: Inputs,
  info: ActivityInfo,
) => Promise<Result>;

/** A member as its steps know it: by its settings and its entry's version, and not by its place in a grid or a blend. */
function memberOf({ variant, weight, ...model }: ModelSpec & { variant?: unknown }) {
  return { model, version: MODELS[model.name].version };
}

/** The steps on one sample. It knows nothing of Temporal, so that a dry run can walk the same path. */
export class SampleSteps {
  readonly spec;
  readonly sample;

  private readonly taken = new Map<string, unknown>();
  private mending = false;

  /** `width` is how many independent steps may be under way at once. */
  constructor(
    private readonly execute: Execute,
    readonly input: SampleInput,
    private readonly width = 1,
    /** The blobs that nothing will need once the sample is done. */
    readonly spare = new Set<BlobId>(),
  ) {
    this.spec = input.spec;
    this.sample = input.sample;
  }

  /** The steps on another sample of the same data set. */
  on(sample: Sample): SampleSteps {
    const other = new SampleSteps(this.execute, { ...this.input, sample }, this.width, this.spare);
    other.mend(this.mending);
    return other;
  }

  /** Whether the sample, or a fold of it, is the one that the model which is handed over trains on. */
  get isFinal(): boolean {
    return this.sample.shots === this.spec.final?.shots && this.sample.seed === this.spec.final.seed;
  }

  /** Cells that need the same step share one call of it, and so also its failure. `subject` ends its title. */
  take<Inputs, Result>(step: Step<Inputs, Result>, inputs: NoInfer<Inputs>, subject = '', part?: ActivityInfo['part']) {
    const key = JSON.stringify([step.name, inputs]);
    const title = [this.input.title, `${step.title} ${subject}`.trim()].filter(Boolean).join(': ');
    const info = { run: this.input.run, engine: this.spec.engine, title, part, mending: this.mending };
    if (!this.taken.has(key)) this.taken.set(key, this.execute(step, inputs, info));
    return this.taken.get(key) as Promise<Result>;
  }

  takeEach<Inputs, Result>(step: Step<Inputs, Result>, all: NoInfer<Inputs>[]): Promise<Result[]> {
    return pMap(all, (inputs, i) => this.take(step, inputs, '', [i, all.length]), { concurrency: this.width });
  }

  /** While `mending`, each step looks for its result again, and checks it. */
  mend(mending: boolean): void {
    if (mending) this.taken.clear();
    this.mending = mending;
  }

  async train(model: ModelSpec, additions: Additions, subject: string, rows = this.sample.train): Promise<Trained> {
    const members = [];
    for (const member of membersOf(model)) {
      const seed = MODELS[member.name].seeded && this.sample.seed;
      const inputs = { ...memberOf(member), task: this.spec.task, train: rows, seed, ...additions };
      members.push(await this.take(core.train, inputs, subject));
    }
    const trained = { model, members: members.map(({ saved }) => saved), losses: members[0].losses };
    if (this.sample.fold !== undefined && rows === this.sample.train) this.discardLater(trained);
    return trained;
  }

  async read(
    { model, members }: Trained,
    texts: BlobId,
    subject: string,
    extras?: { vectors: true },
  ): Promise<Reading> {
    const outputs: BlobId[] = [];
    for (const [i, member] of membersOf(model).entries()) {
      outputs.push(
        (await this.take(core.read, { ...memberOf(member), saved: members[i], texts, ...extras }, subject)).outputs,
      );
    }
    if (!this.isFinal) for (const id of outputs) this.spare.add(id);
    return { model: { name: model.name, members: model.members }, outputs };
  }

  /** The blob of a model's predictions for the rows of another. */
  async predict(trained: Trained, texts: BlobId, subject: string): Promise<BlobId> {
    const reading = await this.read(trained, texts, subject);
    return (await this.take(core.predict, { task: this.spec.task, reading, texts }, subject)).predictions;
  }

  discardLater({ members }: Trained): void {
    for (const id of members) this.spare.add(id);
  }
}
