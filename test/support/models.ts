import { UNTRACKED, type Job } from '../../src/base/job.js';
import { readSettings } from '../../src/base/settings.js';
import type { Example } from '../../src/data/example.js';
import { likeliest } from '../../src/inference/answers.js';
import { MODELS } from '../../src/models/index.js';
import { codeOf } from '../../src/models/load.js';
import type { Model, TrainingData } from '../../src/models/model.js';
import { Pretrained } from '../../src/models/pretrained.js';
import type { ModelName, ModelSpec } from '../../src/models/spec.js';
import type { NetworkRole } from '../../src/nn/pretrained/config.js';
import { ModelCache } from '../../src/nn/pretrained/model-cache.js';

/** The folder of a real pretrained model, downloaded to the user's cache if need be. */
export async function pretrained(name: string, role: NetworkRole): Promise<string> {
  const { cache, hub } = readSettings(process.env);
  const models = new ModelCache(cache, hub);
  return models.fetch(await models.pin(name, role), role);
}

/** Calls the code of models directly, on the encoder in a folder. */
export class Trainer {
  readonly pretrained = new Pretrained(({ name }) => Promise.resolve(name));

  constructor(private readonly encoder = '') {}

  spec(name: ModelName): ModelSpec {
    return { name, encoder: { name: this.encoder, revision: '', symbolNames: true } };
  }

  async train(name: ModelName, rows: readonly Example[], data: Partial<TrainingData> = {}, job: Job = UNTRACKED) {
    const whole = { task: MODELS[name].tasks[0], rows, added: () => [], seed: 1, ...data };
    return (await codeOf({ name })).train(this.spec(name), whole, this.pretrained, job);
  }

  async load(name: ModelName, saved: Uint8Array): Promise<Model> {
    return (await codeOf({ name })).load(this.spec(name), saved, this.pretrained);
  }

  async fit(...training: Parameters<Trainer['train']>): Promise<Model> {
    return this.load(training[0], await this.train(...training));
  }
}

/** The probability of each label for each text, the likeliest first. */
export async function classify(model: Model, texts: string[]): Promise<Map<string, number>[]> {
  const rows = texts.map((text) => ({ text }));
  const predictions = likeliest({ task: 'classification' }, await model.infer(rows), rows);
  return predictions.map(({ probabilities }) => new Map(Object.entries(probabilities!)));
}
