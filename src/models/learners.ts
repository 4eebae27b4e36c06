// Each model by name: how it trains, and how a saved one is loaded.
import type { Job } from '../base/job.js';
import { Slot } from '../base/slot.js';
import type { Example, Labelled, Tagged } from '../data/example.js';
import { Bert } from '../nn/architectures/bert.js';
import type { ModelCache } from '../nn/pretrained/model-cache.js';
import type { Precision } from '../spec/engine.js';
import type { ModelName } from '../spec/models.js';
import type { ModelRef } from '../spec/pretrained.js';
import { membersOf, type ModelSpec } from '../spec/run-spec.js';
import { trainBert } from './classifiers/bert.js';
import type { Classifier, Trained } from './classifiers/classifier.js';
import { trainEmbedding } from './classifiers/embedding.js';
import { loadEncoderClassifier, type EncoderClassifier } from './classifiers/encoder-classifier.js';
import { ensemble } from './classifiers/ensemble.js';
import { loadLstm, trainLstm } from './classifiers/lstm.js';
import { trainPrototype } from './classifiers/prototype.js';
import { loadSvm, trainSvm } from './classifiers/svm.js';
import { SentenceEncoder } from './sentence-encoder.js';
import { bertNetwork } from './taggers/bert-network.js';
import { bilstmNetwork } from './taggers/bilstm-network.js';
import { trainTagger } from './taggers/crf-tagger.js';
import type { Network } from './taggers/network.js';
import { loadTagger, type Tagger } from './taggers/tagger.js';
import { gloveVectors, tableVectors } from './taggers/word-vectors.js';

export interface Lesson {
  rows: Example[];
  /** The rows to add in an epoch. Classifiers take those of epoch 0 throughout. */
  added: (epoch: number) => Example[];
  seed: number;
}

/** Where a model's pretrained parts are on disk. */
export interface Locator {
  encoder(ref: ModelRef): Promise<string>;
  vectors(ref: ModelRef): Promise<string>;
}

export function cacheLocator(models: ModelCache): Locator {
  return { encoder: (ref) => models.fetch(ref, 'encoder'), vectors: (ref) => models.vectors(ref) };
}

interface Learner {
  train(model: ModelSpec, lesson: Lesson, job: Job): Promise<Uint8Array>;
  load(model: ModelSpec, saved: Uint8Array): Promise<Classifier | Tagger>;
}

type Source<Part> = (model: ModelSpec) => Promise<Part>;

/** `partOf` loads what the classifier is built on. */
function classifier<Part>(
  partOf: Source<Part>,
  train: (rows: Labelled[], part: Part, seed: number, job: Job) => Trained | Promise<Trained>,
  load: (saved: Uint8Array, part: Part) => Classifier,
): Learner {
  return {
    train: async (model, { rows, added, seed }, job) =>
      (await train(rows.concat(added(0)) as Labelled[], await partOf(model), seed, job)).save(),
    load: async (model, saved) => load(saved, await partOf(model)),
  };
}

function tagger(networkOf: Source<Network>): Learner {
  return {
    train: async (model, { rows, added, seed }, job) =>
      trainTagger(
        await networkOf(model),
        { rows: rows as Tagged[], added: (epoch) => added(epoch) as Tagged[], seed },
        job,
      ),
    load: async (model, saved) => loadTagger(await networkOf(model), saved),
  };
}

export class Learners {
  /** An ensemble takes turns with two. */
  private readonly encoders = new Slot<SentenceEncoder>(2);
  private readonly recurrent = new Slot<Network>();
  private readonly byName: Record<Exclude<ModelName, 'ensemble'>, Learner>;

  /** `precision` is that of encoders when they read. */
  constructor(locator: Locator, precision?: Precision) {
    const bertOf = async ({ encoder }: ModelSpec) => new Bert(await locator.encoder(encoder!));
    const encoderOf = ({ encoder }: ModelSpec) =>
      this.encoders.get(encoder, async () => SentenceEncoder.open(await locator.encoder(encoder!), precision));
    const bilstmOf = (model: ModelSpec) =>
      this.recurrent.get(model.vectors ?? model.encoder, async () =>
        bilstmNetwork(
          model.vectors ? await gloveVectors(await locator.vectors(model.vectors)) : tableVectors(await bertOf(model)),
        ),
      );
    this.byName = {
      svm: classifier(
        () => Promise.resolve(),
        (rows, _, __, job) => trainSvm(rows, job),
        loadSvm,
      ),
      embedding: classifier(
        encoderOf,
        (rows, encoder, _, job) => trainEmbedding(rows, encoder, job),
        loadEncoderClassifier,
      ),
      prototype: classifier(encoderOf, trainPrototype, loadEncoderClassifier),
      bert: classifier(encoderOf, trainBert, loadEncoderClassifier),
      lstm: classifier(bilstmOf, trainLstm, loadLstm),
      'bilstm-crf': tagger(bilstmOf),
      'bert-crf': tagger(async (model) => bertNetwork(await bertOf(model), precision)),
    };
  }

  /** Of an ensemble, each member is trained by itself. */
  train(member: ModelSpec, lesson: Lesson, job: Job): Promise<Uint8Array> {
    return this.learnerOf(member).train(member, lesson, job);
  }

  /** `saved` has the bytes of each member. */
  async loadMembers(model: ModelSpec, saved: readonly Uint8Array[]): Promise<(Classifier | Tagger)[]> {
    const members = [];
    for (const [i, member] of membersOf(model).entries())
      members.push(await this.learnerOf(member).load(member, saved[i]));
    return members;
  }

  async load(model: ModelSpec, saved: readonly Uint8Array[]): Promise<Classifier | Tagger> {
    const members = await this.loadMembers(model, saved);
    return model.members ? ensemble(members as EncoderClassifier[]) : members[0];
  }

  release(): Promise<void> {
    return this.encoders.clear();
  }

  private learnerOf({ name }: ModelSpec): Learner {
    return this.byName[name as keyof typeof this.byName];
  }
}
