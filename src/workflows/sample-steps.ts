import type { ComputeActivities } from '../activities/compute.js';
import type { SampleInput } from '../activities/control.js';
import { MODELS } from '../spec/models.js';
import type { ModelSpec, Training } from '../spec/run-spec.js';
import type { Place } from '../spec/steps.js';

export type Compute = {
  [Name in keyof ComputeActivities]: (
    inputs: Parameters<ComputeActivities[Name]>[0],
    place: Place,
  ) => ReturnType<ComputeActivities[Name]>;
};

type Result<Name extends keyof Compute> = ReturnType<Compute[Name]>;

/** The steps on one sample. It knows nothing of Temporal, so that a dry run can walk the same path. */
export class SampleSteps {
  readonly spec;
  readonly sample;
  private readonly taken = new Map<string, unknown>();
  private readonly spare = new Map<string, Training>();

  constructor(
    private readonly compute: Compute,
    readonly input: SampleInput,
  ) {
    this.spec = input.spec;
    this.sample = input.sample;
  }

  /** Cells that need the same step share one call of it, and so also its failure. */
  take<Name extends keyof Compute>(
    name: Name,
    inputs: Parameters<Compute[Name]>[0],
    title: string,
    part?: Place['part'],
  ): Result<Name> {
    const key = JSON.stringify([name, inputs]);
    const place: Place = { run: this.input.run, engine: this.spec.engine, sample: this.input.title, title, part };
    if (!this.taken.has(key)) this.taken.set(key, this.compute[name](inputs, place));
    return this.taken.get(key) as Result<Name>;
  }

  /** Makes each step look for its result again. */
  forgetTaken(): void {
    this.taken.clear();
  }

  training({ name, encoder, vectors, members }: ModelSpec, extra: Pick<Training, 'added' | 'rule'> = {}): Training {
    const { train, seed, fold } = this.sample;
    const training = {
      model: { name, encoder, vectors, members },
      train,
      ...(MODELS[name].seeded && { seed }),
      ...extra,
    };
    if (fold !== undefined) this.discardLater(training);
    return training;
  }

  discardLater(training: Training): void {
    this.spare.set(JSON.stringify(training), training);
  }

  /** Deletes the models that nothing needs any more. */
  async tidyUp(): Promise<void> {
    const trainings = [...this.spare.values()];
    this.spare.clear();
    if (trainings.length > 0) await this.take('discardModels', trainings, 'tidying up');
  }
}
