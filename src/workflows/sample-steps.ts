import type { Evaluation } from '../activities/training.js';
import { MODELS } from '../spec/models.js';
import type { BlobId, ModelSpec, RunSpec, Sample, Training } from '../spec/run-spec.js';
import type { Place } from '../spec/steps.js';
import { computeActivities } from './compute.js';

export interface SampleInput {
  run: string;
  /** Tells this sample from the run's others, as in `seed 2, fold 1`. */
  label: string;
  spec: Omit<RunSpec, 'samples'>;
  sample: Sample;
}

/** Training and evaluation on one sample, which every augmenter shares. */
export class SampleSteps {
  readonly compute = computeActivities();
  readonly spec;
  readonly sample;
  private readonly trained: Training[] = [];

  constructor(private readonly input: SampleInput) {
    this.spec = input.spec;
    this.sample = input.sample;
  }

  place(title: string, part?: Place['part']): Place {
    const { run, label } = this.input;
    return { run, title: label ? `${label}: ${title}` : title, part };
  }

  training(model: ModelSpec, extra: Pick<Training, 'added' | 'rule'> = {}): Training {
    const { train, seed } = this.sample;
    return { model, train, ...(MODELS[model.name].seeded && { seed }), ...extra };
  }

  async train(training: Training, title: string): Promise<BlobId> {
    this.trained.push(training);
    return (await this.compute.train(training, this.place(`training ${title}`))).model;
  }

  /** Trains only if the evaluation is not stored already. */
  async evaluate(training: Training, rows: BlobId, title: string): Promise<Evaluation> {
    const place = this.place(`evaluating ${title}`);
    const stored = await this.compute.findEvaluation({ training, rows }, place);
    return stored ?? this.compute.evaluate({ training, rows, model: await this.train(training, title) }, place);
  }

  /** Deletes the models trained so far. Their evaluations stay. */
  async discardModels(which: (training: Training) => boolean = () => true): Promise<void> {
    for (const training of new Set(this.trained.filter(which))) {
      await this.compute.discardModel(training, this.place('tidying up'));
    }
  }
}
