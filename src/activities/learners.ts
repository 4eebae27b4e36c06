// Each model by name: how it trains, and how a saved one predicts.
import { argmax } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { hashFiles } from '../base/hash.js';
import type { Job } from '../base/job.js';
import type { Example, Labelled, Tagged } from '../data/example.js';
import type { Prediction } from '../evaluation/scores.js';
import type { Classifier, Trained } from '../models/classifiers/classifier.js';
import { loadEmbedding, trainEmbedding } from '../models/classifiers/embedding.js';
import { loadPrototype, trainPrototype } from '../models/classifiers/prototype.js';
import { loadSvm, trainSvm } from '../models/classifiers/svm.js';
import { SentenceEncoder } from '../models/sentence-encoder.js';
import { bertNetwork } from '../models/taggers/bert-network.js';
import { bilstmNetwork } from '../models/taggers/bilstm-network.js';
import { tag, trainTagger } from '../models/taggers/crf-tagger.js';
import type { Network } from '../models/taggers/network.js';
import { gloveVectors, tableVectors } from '../models/taggers/word-vectors.js';
import { Bert } from '../nn/architectures/bert.js';
import type { ModelCache } from '../nn/pretrained/model-cache.js';
import { rowOf } from '../nn/values.js';
import type { ModelName } from '../spec/models.js';
import type { ModelSpec } from '../spec/run-spec.js';
import { Slot } from './workbench.js';

interface Lesson {
  rows: Example[];
  /** The rows to add in an epoch. Classifiers take those of epoch 0 throughout. */
  added: (epoch: number) => Example[];
  seed: number;
}

export interface Learner {
  train(model: ModelSpec, lesson: Lesson, job: Job): Promise<Uint8Array>;
  predict(model: ModelSpec, saved: Uint8Array, rows: Example[], job: Job): Promise<Prediction[]>;
  /** Only classifiers can judge generated rows. */
  load?(model: ModelSpec, saved: Uint8Array): Promise<Classifier>;
}

function classifier(
  train: (model: ModelSpec, rows: Labelled[], seed: number, job: Job) => Promise<Trained>,
  load: NonNullable<Learner['load']>,
): Learner {
  return {
    load,
    train: async (model, { rows, added, seed }, job) =>
      (await train(model, rows.concat(added(0)) as Labelled[], seed, job)).save(),
    async predict(model, saved, rows, job) {
      const loaded = await load(model, saved);
      const probabilities = await loaded.probabilities(
        rows.map(({ text }) => text),
        job.progress,
      );
      return rows.map((_, i) => loaded.labels[argmax(rowOf(probabilities, i))]);
    },
  };
}

function tagger(network: (model: ModelSpec) => Promise<Network>): Learner {
  return {
    train: async (model, { rows, added, seed }, job) =>
      trainTagger(
        await network(model),
        { rows: rows as Tagged[], added: (epoch) => added(epoch) as Tagged[], seed },
        job,
      ),
    predict: async (model, saved, rows, job) => tag(await network(model), saved, rows, job),
  };
}

export function createLearners(models: ModelCache): Record<ModelName, Learner> {
  const slot = new Slot<SentenceEncoder>();
  const folderOf = ({ encoder }: ModelSpec) => models.fetch(encoder!, 'encoder');
  const encoderOf = (model: ModelSpec) =>
    slot.get(model.encoder, async () => SentenceEncoder.load(await folderOf(model)));
  const vectorsOf = async (model: ModelSpec) => {
    if (!model.vectors) return tableVectors(new Bert(await folderOf(model)));
    const { name, revision } = model.vectors;
    if ((await hashFiles([name])) === revision) return gloveVectors(name);
    throw new InputError(`${name} has changed since this run began. Start the run again.`);
  };
  return {
    svm: classifier(
      (_, rows, __, job) => Promise.resolve(trainSvm(rows, job)),
      (_, saved) => Promise.resolve(loadSvm(saved)),
    ),
    embedding: classifier(
      async (model, rows, _, job) => trainEmbedding(rows, await encoderOf(model), job),
      async (model, saved) => loadEmbedding(saved, await encoderOf(model)),
    ),
    prototype: classifier(
      async (model, rows, seed, job) => trainPrototype(rows, await encoderOf(model), seed, job),
      async (model, saved) => loadPrototype(saved, await encoderOf(model)),
    ),
    'bilstm-crf': tagger(async (model) => bilstmNetwork(await vectorsOf(model))),
    'bert-crf': tagger(async (model) => bertNetwork(new Bert(await folderOf(model)))),
  };
}
