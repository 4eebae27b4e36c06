import { range, sum } from '../base/collections.js';
import type { Job, Progress } from '../base/job.js';
import type { Example, Text } from '../data/example.js';
import { tokensOf } from '../data/tokens.js';
import type { Tokenizer } from '../nn/pretrained/tokenizer.js';
import { loadTensors, saveTensors } from '../nn/safetensors.js';
import { addTo, floats, rowsOf, zeros, type Floats } from '../nn/values.js';
import type { TaskName } from '../spec/names.js';
import type { ModelSpec } from '../spec/run-spec.js';
import type { Network } from './network.js';
import type { Pretrained } from './pretrained.js';

/** What a model can answer. One of the two may be empty. */
export interface Vocabulary {
  labels: string[];
  /** The BIO tags, and last the CRF's boundary. */
  tags: string[];
}

/** A model's scores for some texts, from which the task's heads make predictions. */
export interface Outputs extends Vocabulary {
  scores: {
    /** `[texts, labels]` */
    logits?: Floats;
    /** `[tokens, tags]`, for the tokens of all the texts in order. */
    emissions?: Floats;
    /** `[tags, tags]` */
    transitions?: Floats;
    /** `[texts]`: how near each text is to the nearest class. */
    closeness?: Floats;
  };
  /** `[texts, width]`: the encoder's unit vectors. */
  vectors?: Floats;
  /** Of its encoder, if it has one. */
  width?: number;
}

export interface Model extends Vocabulary {
  read(texts: readonly Text[], progress?: Progress): Promise<Outputs>;
  /** Frees the native memory. */
  release(): Promise<void>;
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
  seed: number;
}

/** `Settings` are the values of the entry's own options. */
export interface ModelCode<Settings = object> {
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

/** The outputs for some of the texts. */
export function outputsFor(
  { labels, tags, scores }: Outputs,
  texts: readonly Text[],
  isKept: (text: number) => boolean,
): Outputs {
  const { logits, closeness, emissions, transitions } = scores;
  const kept = range(texts.length).filter(isKept);
  const ownerOfToken = emissions ? texts.flatMap(({ text, tokens }, i) => tokensOf({ text, tokens }).map(() => i)) : [];
  return {
    labels,
    tags,
    scores: {
      logits: logits && rowsOf(logits, kept),
      closeness: closeness && floats(kept.map((i) => closeness.data[i])),
      emissions:
        emissions &&
        rowsOf(
          emissions,
          range(ownerOfToken.length).filter((token) => isKept(ownerOfToken[token])),
        ),
      transitions,
    },
  };
}

/** How much each member of a blend counts. The weights sum to 1. */
export function memberWeights({ members = [] }: ModelSpec, widths: readonly (number | undefined)[]): number[] {
  const weights = widths.map((width, i) => members[i]?.weight ?? width ?? 1);
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

/** The weighted mean of each score over the members that have it, which multiplies their probabilities. */
export function blendOutputs(model: ModelSpec, members: readonly Outputs[]): Outputs {
  if (members.length === 1) return members[0];
  const weights = memberWeights(
    model,
    members.map(({ width }) => width),
  );
  const scores: Record<string, Floats> = {};
  members.forEach((member, i) => {
    for (const [name, { data, shape }] of Object.entries(member.scores)) {
      const isLacking = members.some((other) => !(name in other.scores));
      const total = isLacking ? sum(weights.filter((_, k) => name in members[k].scores)) : 1;
      scores[name] ??= zeros(shape);
      addTo(
        scores[name].data,
        data.map((score) => (weights[i] / total) * score),
      );
    }
  });
  return { labels: members[0].labels, tags: members[0].tags, scores };
}
