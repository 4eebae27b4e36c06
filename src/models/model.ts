import type { Job } from '../base/job.js';
import type { Example, Mention } from '../data/example.js';
import { TASKS } from '../data/tasks/index.js';
import type { HeadName, TaskName } from '../data/tasks/task.js';
import type { Outputs, Scorer } from '../inference/outputs.js';
import type { Tokenizer } from '../nn/pretrained/tokenizer.js';
import { loadTensors, saveTensors } from '../nn/safetensors.js';
import type { Network } from './network.js';
import type { Pretrained } from './pretrained.js';
import type { ModelSpec } from './spec.js';

export interface Model extends Scorer {
  /** An export makes its ONNX files from this. */
  network?: Network;
  /** Of a model that has its own, and needs no encoder. */
  tokenizer?: Tokenizer;
}

export interface TrainingData {
  task: TaskName;
  /** The user's rows. They alone set the number of steps. */
  rows: readonly Example[];
  /** The rows to add in an epoch. */
  added: (epoch: number) => readonly Example[];
  /** What the user lists for a type of entity. */
  regexes?: readonly Mention[];
  names?: readonly Mention[];
  seed: number;
  /** The model only scores and calibrates the one that will ship, so it may train for fewer steps. */
  brief?: true;
}

/** `Settings` are the values of the entry's own options. */
export interface ModelCode<Settings = object> {
  /** It counts terms, so it can afford to read far into a long text. */
  lexical?: true;
  /** Returns the bytes that `load` takes. */
  train(spec: ModelSpec & Settings, data: TrainingData, pretrained: Pretrained, job: Job): Promise<Uint8Array>;
  load(spec: ModelSpec & Settings, saved: Uint8Array, pretrained: Pretrained): Promise<Model>;
  /** Bytes that give the same answers, if the saved ones hold words of the rows. */
  forExport?(saved: Uint8Array): Uint8Array;
}

export function saveOutputs({ scores, vectors, ...info }: Outputs): Uint8Array {
  return saveTensors(new Map(Object.entries({ ...scores, ...(vectors && { vectors }) })), info);
}

export function loadOutputs(bytes: Uint8Array): Outputs {
  const { tensors, info } = loadTensors<Omit<Outputs, 'scores'>>(bytes);
  const { vectors, ...scores } = Object.fromEntries(tensors);
  return { ...info, scores, vectors };
}

/** A model that is trained in another way for each kind of answer, and loaded in one. */
export function byHead(trainers: Partial<Record<HeadName, ModelCode['train']>>, load: ModelCode['load']): ModelCode {
  return { train: (spec, data, ...rest) => trainers[TASKS[data.task].heads[0]]!(spec, data, ...rest), load };
}
